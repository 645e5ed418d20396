"""Runs a virtual loop on this thread, and restores the thread's state afterwards."""

import asyncio
import itertools
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from functools import partial
from types import FrameType
from typing import Any, NoReturn

from ...control.arguments import T, positive
from ..errors import Endless
from ..inspection.files import is_outside_us_and_python
from ..inspection.functions import unwrapped
from ..internals import STEP, running_loop, set_running_loop_aside, silence_destroyed_warning
from .guard import Guard
from .loop import VirtualLoop, count_progress
from .printing import OutputLimiter
from .ticks import on_main_thread, start_ticks
from .time_module import follow
from .tracing import stop_listeners

ADVICE = "Look for a loop that never ends, a missing `await`, or a retry without a limit."


class Interrupted(BaseException):
    """Thrown into code that never awaits. Not an Exception, so `except Exception` lets it by."""


class _InterruptHandler(partial[None]): ...


def run_virtual(coroutine: Awaitable[T], *, patience: float = 20) -> T:
    """Run ordinary asyncio code on a clock that starts at 0 and never waits.

    Raises Deadlock if it can't go on, and Endless after `patience` seconds of work that
    gets nowhere, or when that work has filled too much memory.
    """
    if not isinstance(coroutine, Awaitable):
        raise TypeError(
            f"run_virtual needs a coroutine, as in run_virtual(main()), not {coroutine!r}"
        )
    loop = VirtualLoop()
    guard = Guard(positive("patience", patience), lambda: loop.progress)
    with OutputLimiter():
        return run_on(loop, partial(loop.finish, coroutine), guard, coroutine)


def run_on(loop: VirtualLoop, body: Callable[[], T], guard: Guard, code: object) -> T:
    """Call `body` with `loop` as the running loop. Then cancel what is left, and close it.

    `code` is the user's function or coroutine, whose module may have `from time import sleep`.
    """
    stops: list[BaseException] = []
    overdue = itertools.count()

    def tick(frame: FrameType) -> None:
        if not loop.is_running():  # a simulation inside this one has the thread
            return
        if loop.fatal is None and (objection := guard.objection()):
            when = f"{loop.time():,.1f} s on the virtual clock"
            loop.abort(Endless(f"This looks endless: at {when}, {objection}. {ADVICE}"))
        elif loop.fatal is not None and loop.step and _in_step(frame):
            # The step is stuck. Interrupt it in the user's code if possible, which is safest.
            waited = next(overdue)
            if is_outside_us_and_python(frame.f_code.co_filename) or waited >= 3:
                raise Interrupted

    def on_stop_button(usual: Callable[..., object], *args: object) -> None:
        # Defer Ctrl-C to the end of the step: raised inside asyncio, it could corrupt the loop.
        try:
            usual(*args)
        except KeyboardInterrupt as stop:
            stops.append(stop)
            if len(stops) > 1 and loop.step:  # the step is blocked, on input() perhaps
                raise
            loop.abort(stop)

    try:
        with ExitStack() as undo:
            if on_main_thread() and callable(usual := signal.getsignal(signal.SIGINT)):
                undo.callback(signal.signal, signal.SIGINT, usual)
                if isinstance(usual, _InterruptHandler):  # installed by an enclosing simulation
                    usual = usual.args[0]
                signal.signal(signal.SIGINT, _InterruptHandler(on_stop_button, usual))
            undo.callback(loop.close)
            _become_the_running_loop(loop, undo)
            undo.callback(follow(_globals_of(code)))
            undo.callback(stop_listeners, since=sys.gettrace())
            undo.callback(start_ticks(tick))
            try:
                return body()
            finally:
                # A new, short guard, so that a task that ignores cancellation can't hang cleanup.
                left = asyncio.all_tasks(loop)
                guard, loop.fatal = Guard(1, lambda: None, len(left)), None
                with suppress(Endless):
                    _cancel_everything(loop, left)
    finally:
        if stops:
            _raise_as_asyncio_run_does(stops[0], loop.main)


def _raise_as_asyncio_run_does(stop: BaseException, main: asyncio.Future[Any] | None) -> NoReturn:
    """Raise `stop` with the main task's CancelledError as `__context__`, for `results_so_far`."""
    try:
        if main and main.cancelled():
            main.result()
    except asyncio.CancelledError:
        raise stop from None
    raise stop from None


def _in_step(frame: FrameType | None) -> bool:
    frame = frame and frame.f_back
    while frame and frame.f_code is not STEP:
        if frame.f_code is VirtualLoop.spin.__code__:
            return False
        frame = frame.f_back
    return frame is not None


def _become_the_running_loop(loop: VirtualLoop, undo: ExitStack) -> None:
    # In a notebook, the kernel's loop and its task are set aside for the duration. Staying
    # on the caller's thread is what lets the stop button through.
    undo.callback(count_progress, running_loop())
    set_running_loop_aside(loop, undo)
    undo.callback(sys.set_asyncgen_hooks, *sys.get_asyncgen_hooks())
    sys.set_asyncgen_hooks(*loop.generator_hooks)


def _cancel_everything(loop: VirtualLoop, left: set[asyncio.Task[Any]]) -> None:
    if left or loop.ready or loop.generators:
        # The main task first, so that a pool hears of it before its workers are cancelled.
        for task in sorted(left, key=lambda task: task is not loop.main):
            task.cancel()
            silence_destroyed_warning(task)
        loop.spin(asyncio.gather(*left, return_exceptions=True).done)
        loop.spin(loop.create_task(loop.shutdown_asyncgens()).done)


def _globals_of(code: object) -> dict[str, Any]:
    frame = getattr(code := unwrapped(code), "cr_frame", None)
    return frame.f_globals if frame else getattr(code, "__globals__", {})
