"""Sees the slip that an `except Exception` would hide, such as a misspelt name."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ...simulation.blame import is_theirs
from ...simulation.clock.tracing import Listener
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

    def hear(frame: FrameType, event: str, details: Any) -> bool:
        is_slip = event == "exception" and isinstance(details[1], SLIPS)
        if is_slip and not loop.errors and source.in_frames([(frame, frame.f_lineno)]):
            loop.errors.append(details[1])
        return is_theirs(frame.f_code.co_filename)

    listener = Listener(hear)
    try:
        yield
    finally:
        listener.stop()
