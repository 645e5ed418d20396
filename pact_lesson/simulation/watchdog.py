"""Ends a simulation that gets nowhere.

The stop button isn't enough: it can't reach the thread on which JupyterLab runs a
slider's callback.
"""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TICK = 0.25


class Interrupted(BaseException):
    """Thrown into code that never awaits. Not an Exception, so `except Exception` lets it by."""


@contextmanager
def watchdog(
    patience: float, progress: Callable[[], object], give_up: Callable[[], None]
) -> Iterator[None]:
    """Call `give_up` when `progress()` has not changed for `patience` real seconds.

    If the block still goes on, it isn't returning to the loop, so it is interrupted.
    """
    watched = ctypes.c_ulong(threading.get_ident())
    ended = threading.Event()

    def watch() -> None:
        # Counting ticks, not reading a clock, forgives a laptop that went to sleep.
        seen, stalled = progress(), 0.0
        while not ended.wait(TICK):
            latest = progress()
            stalled = stalled + TICK if latest == seen else 0
            seen = latest
            if stalled >= patience + 2 * TICK:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(watched, ctypes.py_object(Interrupted))
            elif stalled >= patience:
                give_up()

    thread = threading.Thread(target=watch, name="pact-lesson watchdog", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
