"""Which of the user's lines a task, an error or a coroutine has reached."""

import inspect
import traceback
from collections.abc import Iterable, Iterator
from itertools import takewhile
from types import FrameType
from typing import Any

from .. import internals
from .files import is_users_file
from .source import Place


def in_frames(frames: Iterable[tuple[FrameType, int]]) -> list[Place]:
    generated = ("<string>", "__init__")  # by a dataclass
    return [
        Place(frame.f_code.co_filename, line or 0)
        for frame, line in frames
        if is_users_file(frame.f_code.co_filename)
        and (frame.f_code.co_filename, frame.f_code.co_name) != generated
    ]


def in_traceback(error: BaseException) -> list[Place]:
    return in_frames(traceback.walk_tb(error.__traceback__))


def origin(coroutine: Any) -> list[Place]:
    """The attendee's line that made the coroutine, directly or one call down. May be empty."""
    return [
        Place(name, line)
        for name, line, _ in (coroutine.cr_origin or ())[:2]
        if is_users_file(name)
    ][:1]


def running() -> list[Place]:
    """The user's lines that are running in this step of the loop, from the outermost."""
    frames = frames_of_this_step(internals.frame_at(1))
    is_in_a_step = frames and frames[-1].f_back is not None
    return in_frames((frame, frame.f_lineno) for frame in reversed(frames)) if is_in_a_step else []


def frames_of_this_step(innermost: FrameType) -> list[FrameType]:
    """That frame and its callers, as far as the event loop."""
    stack = (frame for frame, _ in traceback.walk_stack(innermost))
    return list(takewhile(lambda frame: frame.f_code is not internals.STEP, stack))


def frames_of(coroutine: object) -> Iterator[FrameType]:
    """The coroutine's frame, then the frame of what it awaits, and so on."""
    for kind, awaited in (("cr", "cr_await"), ("gi", "gi_yieldfrom"), ("ag", "ag_await")):
        if frame := getattr(coroutine, f"{kind}_frame", None):
            yield frame
            yield from frames_of(getattr(coroutine, awaited) or _driven_by(frame))
            return
    for inner in internals.inside(coroutine):
        yield from frames_of(inner)


def _driven_by(frame: FrameType) -> object:
    """The coroutine that this generator advances without `await`, as this package's pool does."""
    values = frame.f_locals.values() if frame.f_code.co_flags & inspect.CO_GENERATOR else ()
    return next((each for each in values if inspect.iscoroutine(each)), None)
