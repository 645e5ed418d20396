"""The user's own code on the virtual clock, recorded one step at a time."""

from .record import record_steps
from .steps import Step, Steps

__all__ = ["Step", "Steps", "record_steps"]
