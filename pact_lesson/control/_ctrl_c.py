"""The first Ctrl-C lets open calls finish. The second goes to the usual signal handler."""

import asyncio
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

log = logging.getLogger(__package__)


class _Handler:
    """One for all the jobs that are running, since they may end in any order."""

    def __init__(self, usual: Any) -> None:
        self.usual = usual
        self.jobs: list[Callable[[], object]] = []

    def __call__(self, *_: object) -> None:
        signal.signal(signal.SIGINT, self.usual)
        for stop in self.jobs:
            stop()


@contextmanager
def at_ctrl_c(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` on the running loop, if Ctrl-C comes during the block."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or usual in (signal.SIG_IGN, None):
        yield  # not the main thread, or SIGINT is ignored or handled outside Python
        return

    def announce() -> None:
        log.warning("Stopping when the open calls have ended. Interrupt again to stop at once.")
        stop()

    handler = usual if isinstance(usual, _Handler) else _Handler(usual)
    original = handler.usual
    handler.jobs.append(job := partial(asyncio.get_running_loop().call_soon_threadsafe, announce))
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        handler.jobs.remove(job)
        if not handler.jobs and handler == signal.getsignal(signal.SIGINT):
            signal.signal(signal.SIGINT, original)
