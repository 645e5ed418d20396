"""Makes garbage collection rare during a run.

A run keeps nearly every object it makes, so frequent collections would double its time.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# New objects between collections. Low enough that garbage won't trip the guard's memory limit.
OBJECTS, OBJECTS_FOR_EACH_TASK = 100_000, 8

# Shared by all threads, so that whichever block ends last puts back what the first one found.
_thresholds: list[tuple[int, int, int]] = []


@contextmanager
def collecting_rarely(tasks: int = 0) -> Iterator[None]:
    _thresholds.append(gc.get_threshold())
    try:
        gc.set_threshold(OBJECTS + tasks * OBJECTS_FOR_EACH_TASK)
        yield
    finally:
        gc.set_threshold(*_thresholds.pop())


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
