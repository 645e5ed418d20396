"""Two ways to have a signal's handler called again and again. Each gives a function to stop it."""

import _thread
import signal
import sys
import threading
from collections.abc import Callable
from functools import cache
from types import FrameType

Handler = Callable[[int, FrameType | None], None]
Alarm = Callable[[Handler], Callable[[], None]]
PERIOD = 0.01  # seconds; runaway code can allocate 35 MB in that time
BORROWED = signal.SIGFPE  # Windows has no spare signal, and Python never raises this one
_is_on, _ringing = threading.Event(), threading.Lock()


def cpu_alarm(handler: Handler) -> Callable[[], None]:
    """It counts the system's time too, which is most of the time of code that fills memory."""
    assert sys.platform != "win32"
    outer = signal.signal(signal.SIGPROF, handler)
    timer = signal.setitimer(signal.ITIMER_PROF, PERIOD, PERIOD)

    def stop() -> None:
        # A signal may still be pending. By default it would kill the process, and with SIG_IGN
        # Python would print a complaint.
        signal.signal(signal.SIGPROF, outer if callable(outer) else lambda *_: None)
        signal.setitimer(signal.ITIMER_PROF, *timer)

    return stop


def thread_alarm(handler: Handler) -> Callable[[], None]:
    """For Windows, which has no timer signals. A thread asks Python to run the handler."""
    _start_the_thread()
    outer, was_on = signal.signal(BORROWED, handler), _is_on.is_set()
    _is_on.set()

    def stop() -> None:
        with _ringing:  # so that no signal is pending when its handler has gone
            if not was_on:
                _is_on.clear()
        signal.signal(BORROWED, outer or signal.SIG_DFL)

    return stop


@cache
def _start_the_thread() -> None:
    """One thread for good, because a verdict may run hundreds of short simulations."""

    def ring() -> None:
        pause = threading.Event()  # `time.sleep` may be the simulation's
        while _is_on.wait():
            pause.wait(PERIOD)
            with _ringing:
                if _is_on.is_set():
                    _thread.interrupt_main(BORROWED)

    threading.Thread(target=ring, name="pact-lesson guard", daemon=True).start()
