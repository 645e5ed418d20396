"""Checks an attendee's function by what it does, and says what is wrong with it."""

from .check import Verdict, check
from .own import exercise

__all__ = ["Verdict", "check", "exercise"]
