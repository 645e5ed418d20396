"""Runs the functions that a simulation hands to threads. Their sleeps take virtual time."""

import concurrent.futures
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from types import FrameType
from typing import Any

from ..internals import package_of
from .time_module import SECOND, StartTimes, this_thread

GRACE = 1  # real seconds to wait for a thread with the simulation paused, to keep runs repeatable


def has_its_own_thread(frame: FrameType) -> bool:
    """Whether this frame's library also runs on another thread, as aiosqlite does."""
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    is_known = package in ("asyncio", "pact_lesson")
    return not is_known and package in map(package_of, threading.enumerate())


class ThreadClock:
    """The clock of a function on a thread. It advances only in `time.sleep`."""

    def __init__(self, began: StartTimes, now: int) -> None:
        self.began, self.now = began, now
        self.is_virtual = True

    def __bool__(self) -> bool:
        return self.is_virtual

    def read(self) -> int:
        return self.now

    def block(self, seconds: float) -> None:
        if not seconds >= 0:
            raise ValueError("sleep length must be non-negative")
        self.now += round(seconds * SECOND)

    def call(self, function: Callable[[], Any]) -> Any:
        this_thread.clock = self
        try:
            return function()
        finally:
            this_thread.clock = None

    def run(self, executor: Executor | None, function: Callable[[], Any]) -> Future[Any]:
        """Run `function`, waiting up to GRACE. If it takes longer, it moves to the real clock."""
        if sys.platform == "emscripten":  # a browser has one thread
            work: Future[Any] = Future()
            try:
                work.set_result(self.call(function))
            except Exception as error:
                work.set_exception(error)
            return work
        chosen = executor or ThreadPoolExecutor(1)
        work = chosen.submit(self.call, function)
        if executor is None:
            chosen.shutdown(wait=False)
        self.is_virtual = bool(concurrent.futures.wait([work], GRACE).done)
        return work
