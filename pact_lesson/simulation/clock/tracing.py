"""Line tracing that can run alongside a debugger, a coverage tool or another Listener."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

Hear = Callable[[FrameType, str, Any], object]


class Listener:
    """Calls `hear` as `sys.settrace` would, and passes every event on to the tracer before it.

    `hear` says at each "call" whether it wants that frame's other events. It may raise at a line.
    """

    def __init__(self, hear: Hear) -> None:
        self._hear: Hear | None = hear
        self._outer: Any = sys.gettrace()
        sys.settrace(self)

    def __call__(self, frame: FrameType, event: str, argument: object) -> Any:
        outer = self._outer and self._pass_on(self._outer, frame, event, argument)
        wanted = self._hear and self._hear(frame, event, argument)
        return self._in_frame(outer) if wanted else outer

    def join(self, frame: FrameType) -> None:
        """Listen also to a frame that is running already."""
        frame.f_trace = self._in_frame(frame.f_trace)

    def stop(self) -> None:
        self._hear, tracer = None, sys.gettrace()
        while isinstance(tracer, Listener) and tracer._hear is None:  # they may stop in any order
            sys.settrace(tracer := tracer._outer)

    def _in_frame(self, outer: Any) -> Any:
        def trace(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal outer
            # Only a listener asks for opcodes, and coverage can't take them.
            if outer and (event != "opcode" or isinstance(self._outer, Listener)):
                outer = self._pass_on(outer, frame, event, argument) or outer
            if self._hear is None:
                return outer
            try:
                self._hear(frame, event, argument)
            except BaseException:
                frame.f_trace = _Restart(frame, trace)  # type: ignore[assignment]
                raise
            return trace

        return trace

    def _pass_on(self, tracer: Any, frame: FrameType, event: str, argument: object) -> Any:
        first = sys.gettrace()
        answer = tracer(frame, event, argument)
        # Coverage puts itself back in first place, and a debugger removes itself at "continue".
        if (changed := sys.gettrace()) is not first and self._hear:
            self._outer = changed
            sys.settrace(first)
        return answer


def stop_listeners(since: object) -> None:
    """Stop the listeners added after the tracer `since`. Interrupted code may leave some on."""
    while (tracer := sys.gettrace()) is not since and isinstance(tracer, Listener):
        tracer.stop()


class _Restart:
    """Turns tracing back on after a tracer raises, which makes Python turn it off.

    Python also clears the frame's `f_trace` then. Storing this object there before the raise
    makes `__del__` run at that moment and restore the tracers.
    """

    def __init__(self, frame: FrameType, trace: Any) -> None:
        self._frame, self._trace, self._tracer = frame, trace, sys.gettrace()

    def __del__(self) -> None:
        sys.settrace(self._tracer)
        self._frame.f_trace = self._trace
