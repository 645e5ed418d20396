"""Ends code that uses too much time or memory without getting anywhere.

The stop button isn't enough: it can't reach every slider's callback, nor the kernel in a browser.
"""

import time
from collections.abc import Callable

from . import memory

BYTES, BYTES_FOR_EACH_SECOND = 100e6, 40e6  # allowed growth: a base, plus per second of patience
SECONDS_FOR_EACH_TASK, BYTES_FOR_EACH_TASK = 2e-5, 2000

# Processor time, so that a pause at a breakpoint or a busy machine doesn't count as work.
work_done = getattr(time, "thread_time", time.process_time)


class Guard:
    """Allows `patience` seconds of work between changes in `progress()`, and more for `size`."""

    def __init__(self, patience: float, progress: Callable[[], object], size: int = 0) -> None:
        self._seconds = patience + size * SECONDS_FOR_EACH_TASK
        self._bytes = BYTES + patience * BYTES_FOR_EACH_SECOND + size * BYTES_FOR_EACH_TASK
        self._progress, self._memory_in_use = progress, memory.meter()
        self._seen: object = self  # equals no progress value, so the first check starts the count
        self._since = 0.0
        self._least_memory = 0
        self._slowness: float | None = None

    def objection(self) -> str | None:
        """Why the code that is running looks endless, if it does."""
        used = self._memory_in_use()
        if (latest := self._progress()) != self._seen:
            self._seen, self._since, self._least_memory = latest, work_done(), used
            return None
        self._least_memory = min(used, self._least_memory)  # garbage may have been freed
        if (grown := used - self._least_memory) >= self._bytes:
            return f"it had taken {grown / 1e6:,.0f} MB of memory without progress"
        if (seconds := work_done() - self._since) >= self._seconds:
            self._slowness = self._slowness or _slowness()
            if seconds >= self._seconds * self._slowness:
                return f"it had worked for {seconds:.1f} real seconds without progress"
        return None


def _slowness() -> float:
    """How many times slower than a modest laptop this processor is, and at least 1."""
    started = work_done()
    sum(range(1_000_000))
    return max(1, (work_done() - started) / 0.03)
