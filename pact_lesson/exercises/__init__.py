"""Checks an attendee's function by what it does, and says what is wrong with it."""

from ..course.outbox import send_soon
from ..course.store import attendee_store
from .check import check
from .exercise import exercise
from .project.check import check_job
from .requirements import be_refused_at_most, finish_within, wait_before_a_retry
from .solutions import ours, solution, yours
from .verdict import Verdict

send_soon(attendee_store())  # an earlier kernel may have left reports for the room

__all__ = [
    "Verdict", "be_refused_at_most", "check", "check_job", "exercise", "finish_within", "ours",
    "solution", "wait_before_a_retry", "yours",
]  # fmt: skip
