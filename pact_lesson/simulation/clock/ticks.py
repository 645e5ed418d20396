"""A callback, now and then, in the middle of code that never pauses. No thread is needed."""

import dis
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

Tick = Callable[[FrameType], None]
PERIOD = 0.01  # seconds of processor time, in which a hoard can grow by 25 MB
LINES = 5000
JUMPS = 500
MONITORING: Any = getattr(sys, "monitoring", None)  # since Python 3.12
TOOL = 4  # an id in sys.monitoring that debuggers and profilers leave free
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])  # `while True: pass` has no new lines


def start_ticks(tick: Tick) -> Callable[[], None]:
    """Call `tick` on this thread until the returned function is called. It may raise."""
    if sys.platform == "emscripten" and MONITORING:
        return by_monitoring(tick)
    if hasattr(signal, "ITIMER_VIRTUAL") and sys.platform != "emscripten" and on_main_thread():
        return by_timer(tick)
    return by_tracing(tick)


def on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def by_timer(tick: Tick) -> Callable[[], None]:
    """Costs nothing, but only the main thread gets signals, and not on every system."""
    tracing: list[Callable[[], None]] = []

    def on_timer(_: int, frame: FrameType | None) -> None:
        assert frame is not None
        # A slow tick must not be interrupted by the next.
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        try:
            tick(frame)
        except BaseException:
            # A bare `except:` could swallow every one of these, so follow up line by line.
            if not tracing:
                tracing.append(by_tracing(tick))
            for caller, _line in traceback.walk_stack(frame):
                caller.f_trace = caller.f_trace or sys.gettrace()  # type: ignore[assignment]
            raise
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, PERIOD, PERIOD)

    handler = signal.signal(signal.SIGVTALRM, on_timer)
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, PERIOD, PERIOD)

    def stop() -> None:
        # A last tick may be on its way, and by default it would end the process.
        signal.signal(signal.SIGVTALRM, handler or signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        for stop_tracing in tracing:
            stop_tracing()

    return stop


def by_monitoring(tick: Tick) -> Callable[[], None]:
    """Hears only of the turns of loops, so it costs less than tracing. For a single thread."""
    jump, jumps = MONITORING.events.JUMP, 0

    def on_jump(_: object, source: int, target: int) -> object:
        nonlocal jumps
        if target > source:
            return MONITORING.DISABLE
        jumps += 1
        if jumps >= JUMPS:
            tick(sys._getframe(1))  # if it raises, so does each later turn: `except:` may hide it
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
    outer, lines, stopped = sys.gettrace(), 0, False
    if outer is not None and getattr(outer, "__module__", None) != __name__:
        return lambda: None  # a debugger has it

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal lines
        lines += 1
        if event == "call" and _JUMP_TO_ITSELF in frame.f_code.co_code:
            frame.f_trace_opcodes = True
        if lines >= LINES and not stopped:
            try:
                tick(frame)
            except BaseException:
                frame.f_trace = Again(frame)  # type: ignore[assignment]
                raise  # and at every line from now on, since `except:` may swallow it
            lines = 0
        return None if stopped else trace

    class Again:
        """Python stops tracing when a tracer raises. It then drops this, which starts it again."""

        def __init__(self, frame: FrameType) -> None:
            self.frame = frame

        def __del__(self) -> None:
            sys.settrace(trace)
            self.frame.f_trace = trace

    def stop() -> None:
        nonlocal stopped
        stopped = True
        if sys.gettrace() is trace:  # unless breakpoint() has taken over
            sys.settrace(outer)

    sys.settrace(trace)
    return stop
