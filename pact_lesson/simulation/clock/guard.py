"""Tells endless code from a large job, a slow machine or a breakpoint.

The stop button isn't enough: it can't reach every slider's callback, nor the kernel in a browser.
"""

import dis
import sys
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType, FrameType

from ..blame import is_theirs

OBJECTS = 300_000  # new ones without progress: about 100 MB of coroutines
OBJECTS_FOR_EACH_TASK = 8
SECONDS_FOR_EACH_TASK = 2e-5
# A `for` loop usually has an end, so it gets this many times as long, and as much memory.
FOR_LOOP_TIME, FOR_LOOP_MEMORY = 8, 30
DEBUGGERS = ("bdb", "pydevd", "_pydevd_bundle")

# Time on the processor stands still at a breakpoint, and while other programs have their turn.
work_done = getattr(time, "thread_time", time.process_time)


class Guard:
    """Allows `patience` seconds of work between changes in `progress()`, and more for `size`."""

    def __init__(self, patience: float, progress: Callable[[], object], size: int = 0) -> None:
        self._seconds = patience + size * SECONDS_FOR_EACH_TASK
        self._objects = OBJECTS + size * OBJECTS_FOR_EACH_TASK
        self._progress = progress
        self._seen: object = progress()
        self._since = work_done()
        self._blocks: int | None = None
        self._slowness: float | None = None

    def objection(self, frame: FrameType) -> str | None:
        """Why the code that is running in `frame` looks endless, if it does."""
        if (latest := self._progress()) != self._seen:
            self._seen, self._since, self._blocks = latest, work_done(), None
            return None
        blocks = sys.getallocatedblocks()
        self._blocks = min(blocks, self._blocks or blocks)  # older garbage may have been freed
        seconds, objects = work_done() - self._since, blocks - self._blocks
        if seconds < self._seconds and objects < self._objects:
            return None
        frames = list(_stack(frame))
        if any(f.f_globals.get("__name__", "").startswith(DEBUGGERS) for f in frames):
            self._seen = self
            return None
        self._slowness = self._slowness or _slowness()
        open_ended = any(is_theirs(f.f_code.co_filename) and _may_never_end(f) for f in frames)
        if objects >= self._objects * (1 if open_ended else FOR_LOOP_MEMORY):
            return f"it had made {objects:,} objects without progress"
        if seconds >= self._seconds * self._slowness * (1 if open_ended else FOR_LOOP_TIME):
            return f"it had worked for {seconds:.1f} real seconds without progress"
        return None


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    """The frames inside the simulation."""
    while frame and frame.f_code.co_qualname != "VirtualLoop.spin":
        yield frame
        frame = frame.f_back


def _may_never_end(frame: FrameType) -> bool:
    code = frame.f_code
    if {"count", "cycle", "repeat"}.intersection(code.co_names):  # from itertools
        return True
    return any(start <= frame.f_lasti <= end for start, end in _while_loops(code))


@lru_cache(maxsize=64)
def _while_loops(code: CodeType) -> list[tuple[int, int]]:
    """Every jump backwards is a loop. Those of `for` and `await` can be told apart."""
    steps = list(dis.get_instructions(code))
    loops = []
    for jump in (step for step in steps if "BACKWARD" in step.opname):
        target = next(s for s in steps if s.offset >= jump.argval and s.opname != "EXTENDED_ARG")
        if target.opname not in ("FOR_ITER", "GET_ANEXT") and "NO_INTERRUPT" not in jump.opname:
            loops.append((jump.argval - 2, jump.offset + 2))
    return loops


def _slowness() -> float:
    """How many times slower than a modest laptop this processor is, and at least 1."""
    started = work_done()
    sum(range(1_000_000))
    return max(1, (work_done() - started) / 0.03)
