"""A shop's HTTP API to practise on: one model, behind a transport and behind a real server."""

from .model import PracticeAPI
from .server import connect

__all__ = ["PracticeAPI", "connect"]
