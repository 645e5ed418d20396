"""Checks an attendee's function by what it does, and says what is wrong with it."""

from .check import check
from .exercise import exercise
from .project.stages import check_job
from .verdict import Verdict

__all__ = ["Verdict", "check", "check_job", "exercise"]
