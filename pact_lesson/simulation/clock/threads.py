"""Runs the functions that a simulation hands to threads. Their sleeps take virtual time."""

import asyncio
import concurrent.futures
import inspect
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

from ..internals import inside, package_of
from .time_module import SECOND, StartTimes, this_thread

GRACE = 1  # real seconds to wait for a thread with the simulation paused, to keep runs repeatable


def awaits_its_own_thread(loop: asyncio.AbstractEventLoop) -> bool:
    """Whether a task waits inside a library that has a thread of its own, such as aiosqlite."""
    packages = set(map(package_of, threading.enumerate())) - {"asyncio", "threading"}
    for task in asyncio.all_tasks(loop):
        innermost: Any = task.get_coro()
        while awaited := getattr(innermost, "cr_await", None):
            if not (coroutines := [awaited] if inspect.iscoroutine(awaited) else inside(awaited)):
                break
            innermost = coroutines[0]
        frame = getattr(innermost, "cr_frame", None)
        if frame and frame.f_globals.get("__name__", "").partition(".")[0] in packages:
            return True
    return False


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
