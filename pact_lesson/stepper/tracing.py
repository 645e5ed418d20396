"""Following the user's lines as they run, for one turn."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ..simulation.clock.tracing import Listener
from ..simulation.inspection.files import is_users_file

MOST_EVENTS = 2000  # in one turn. The rest runs at full speed, where the guard can stop it


@contextmanager
def tracing(tell: Callable[[FrameType, str, Any], None]) -> Iterator[None]:
    """Call `tell` at each event of the tracer in the user's own functions."""
    events = 0

    def hear(frame: FrameType, event: str, details: Any) -> bool:
        nonlocal events
        if not is_users_file(frame.f_code.co_filename):
            return False
        tell(frame, event, details)
        if (events := events + 1) == MOST_EVENTS:
            listener.stop()
        return True

    listener = Listener(hear)
    try:
        yield
    finally:
        listener.stop()
