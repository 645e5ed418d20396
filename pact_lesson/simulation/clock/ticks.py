"""Calls a function periodically, even inside code that never awaits, without a thread."""

import signal
import sys
import threading
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..internals import frame_at, jumps_to_itself
from .tracing import Listener

Tick = Callable[[FrameType], None]
PERIOD = 0.01  # seconds of processor time; runaway code can allocate 35 MB in that time
LINES = 5000
JUMPS = 500
MONITORING: Any = getattr(sys, "monitoring", None)  # since Python 3.12
TOOL = 4  # an id in sys.monitoring that debuggers and profilers leave free


def start_ticks(tick: Tick) -> Callable[[], None]:
    """Call `tick` on this thread until the returned function is called. It may raise."""
    if sys.platform == "emscripten" and MONITORING:
        return by_monitoring(tick)
    if hasattr(signal, "ITIMER_PROF") and sys.platform != "emscripten" and on_main_thread():
        return by_timer(tick)
    return by_tracing(tick)


def on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def by_timer(tick: Tick) -> Callable[[], None]:
    """Tick on a timer signal. Cheapest, but only for the main thread, and not on every system."""
    tracing: list[Listener] = []

    def on_timer(_: int, frame: FrameType | None) -> None:
        assert frame is not None
        # A slow tick must not be interrupted by the next.
        signal.setitimer(signal.ITIMER_PROF, 0)
        try:
            tick(frame)
        except BaseException:
            # A bare `except:` could swallow this error, so from now on also raise by tracing.
            if not tracing:
                tracing.append(_listen(tick))
                for caller, _line in traceback.walk_stack(frame):
                    tracing[0].join(caller)
            raise
        finally:
            signal.setitimer(signal.ITIMER_PROF, PERIOD, PERIOD)

    # This timer counts the system's time too, which is most of the time of code that fills memory.
    handler = signal.signal(signal.SIGPROF, on_timer)
    timer = signal.setitimer(signal.ITIMER_PROF, PERIOD, PERIOD)

    def stop() -> None:
        # A signal may still be pending. By default it would kill the process, and with SIG_IGN
        # Python would print a complaint.
        signal.signal(signal.SIGPROF, handler if callable(handler) else lambda *_: None)
        signal.setitimer(signal.ITIMER_PROF, *timer)
        for listener in tracing:
            listener.stop()

    return stop


def by_monitoring(tick: Tick) -> Callable[[], None]:
    """Tick every JUMPS loop iterations. Cheaper than tracing, but for a single thread only."""
    jump, jumps = MONITORING.events.JUMP, 0

    def on_jump(_: object, source: int, target: int) -> object:
        nonlocal jumps
        if target > source:
            return MONITORING.DISABLE
        jumps += 1
        if jumps >= JUMPS:
            tick(frame_at(1))  # on a raise, `jumps` stays high: retry in case it is swallowed
            jumps = 0
        return None

    if MONITORING.get_tool(TOOL) is None:
        MONITORING.use_tool_id(TOOL, "pact-lesson")
    outer = MONITORING.register_callback(TOOL, jump, on_jump)
    MONITORING.set_events(TOOL, jump)

    def stop() -> None:
        MONITORING.register_callback(TOOL, jump, outer)
        MONITORING.set_events(TOOL, jump if outer else 0)

    return stop


def by_tracing(tick: Tick) -> Callable[[], None]:
    """Works anywhere, and makes the code a few times slower."""
    return _listen(tick).stop


def _listen(tick: Tick) -> Listener:
    lines = 0

    def hear(frame: FrameType, event: str, _: object) -> bool:
        nonlocal lines
        lines += 1
        if event == "call" and jumps_to_itself(frame.f_code):
            frame.f_trace_opcodes = True
        if lines >= LINES and event in ("line", "opcode"):
            tick(frame)  # on a raise, `lines` stays high: retry in case it is swallowed
            lines = 0
        return True

    return Listener(hear)
