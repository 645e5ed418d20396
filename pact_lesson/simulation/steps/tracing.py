"""Following the user's lines as they run, for one turn."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ..clock import ticks
from .listing import is_shown

MOST_EVENTS = 2000  # in one turn. The rest runs at full speed, where the guard can stop it


@contextmanager
def tracing(tell: Callable[[FrameType, str], None]) -> Iterator[None]:
    """Call `tell` at each "call", "line" and "return" in the user's own functions."""
    outer: Any = sys.gettrace()
    # Where there are no signals the guard traces too, and has to hear of every call.
    guard = outer if getattr(outer, "__module__", None) == ticks.__name__ else None
    events = 0

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal events
        guarded = guard(frame, event, argument) if guard and event == "call" else None
        if not is_shown(frame.f_code.co_filename):
            return guarded
        events += 1
        if events <= MOST_EVENTS:
            tell(frame, event)
            return trace
        sys.settrace(outer)
        for caller, _ in traceback.walk_stack(frame):
            if caller.f_trace is trace:
                caller.f_trace = guard
        return guard

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(outer)
