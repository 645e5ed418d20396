"""Sees the slip that an `except Exception` would hide, such as a misspelt name."""

import ast
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ...simulation.blame import is_theirs
from ...simulation.clock import ticks
from .. import source
from .loop import WatchfulLoop

SLIPS = (TypeError, NameError, AttributeError)


def catches_everything(function: object) -> bool:
    return any(
        handler.type is None or source.last_name(handler.type) in ("Exception", "BaseException")
        for _, node in source.written(function)
        if isinstance(node, ast.Try)
        for handler in node.handlers
    )


@contextmanager
def noting_slips(loop: WatchfulLoop) -> Iterator[None]:
    """Add to `loop.errors` the first slip that passes through the attendee's code."""
    guard: Any = sys.gettrace()

    def step_aside() -> None:
        if sys.gettrace() is trace:
            sys.settrace(guard)

    def trace(frame: FrameType, event: str, details: Any) -> Any:
        is_slip = event == "exception" and isinstance(details[1], SLIPS)
        if is_slip and not loop.errors and source.in_frames([(frame, frame.f_lineno)]):
            loop.errors.append(details[1])
        if loop.errors or loop.fatal or loop.stuck:
            step_aside()
        tracer: Any = sys.gettrace()
        if tracer is not trace:  # the guard needs it to end the run
            frame.f_trace = tracer
            return tracer
        if guard:
            guard(frame, event, details)
        return trace if guard or is_theirs(frame.f_code.co_filename) else None

    if guard is None or getattr(guard, "__module__", "") == ticks.__name__:  # not a debugger
        sys.settrace(trace)
    try:
        yield
    finally:
        step_aside()
