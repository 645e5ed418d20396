"""Calls a function periodically, even inside code that never awaits."""

import math
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from time import perf_counter
from types import FrameType
from typing import Any

from ..internals import frame_at, jumps_to_itself
from .alarms import PERIOD, Alarm, cpu_alarm, thread_alarm
from .tracing import Listener

Tick = Callable[[FrameType], None]
LINES = 5000
JUMPS = 500
MONITORING: Any = getattr(sys, "monitoring", None)  # since Python 3.12
TOOL = 4  # an id in sys.monitoring that debuggers and profilers leave free


def start_ticks(tick: Tick) -> Callable[[], None]:
    """Call `tick` on this thread until the returned function is called. It may raise."""
    if sys.platform == "emscripten" and MONITORING:
        return by_monitoring(tick)
    if sys.platform != "emscripten" and on_main_thread():
        return by_signal(tick, cpu_alarm if hasattr(signal, "ITIMER_PROF") else thread_alarm)
    return by_tracing(tick)


def on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def by_signal(tick: Tick, alarm: Alarm) -> Callable[[], None]:
    """Tick in a signal's handler. That costs least, but works only on the main thread."""
    tracing: list[Listener] = []
    next_tick = 0.0

    def on_signal(_: int, frame: FrameType | None) -> None:
        nonlocal next_tick
        if frame is None or perf_counter() < next_tick:
            return
        next_tick = math.inf  # a slow tick must not be interrupted by the next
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
            next_tick = perf_counter() + PERIOD / 2

    stop_alarm = alarm(on_signal)

    def stop() -> None:
        stop_alarm()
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
