"""Lending this thread to a virtual loop, and getting it back as it was, whatever happens."""

import asyncio
import itertools
import signal
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from functools import partial
from types import FrameType
from typing import Any

from ...control.arguments import T, positive
from ..blame import is_theirs
from ..errors import Endless
from .guard import Guard
from .loop import VirtualLoop, count_progress
from .ticks import on_main_thread, start_ticks
from .time_module import follow

ADVICE = "Look for a loop that never ends, a missing `await`, or a retry without a limit."


class Interrupted(BaseException):
    """Thrown into code that never awaits. Not an Exception, so `except Exception` lets it by."""


class _Handler(partial[None]): ...


def run_virtual(coroutine: Awaitable[T], *, patience: float = 8) -> T:
    """Run ordinary asyncio code on a clock that starts at 0 and never waits.

    Raises Deadlock if it can't go on, and Endless after `patience` seconds of work in a `while`
    loop that gets nowhere.
    """
    if not isinstance(coroutine, Awaitable):
        raise TypeError(
            f"run_virtual needs a coroutine, as in run_virtual(main()), not {coroutine!r}"
        )
    loop = VirtualLoop()
    guard = Guard(positive("patience", patience), lambda: loop.progress)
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
        if loop.fatal is None and (objection := guard.objection(frame)):
            when = f"{loop.time():,.1f} s on the virtual clock"
            loop.abort(Endless(f"This looks endless: at {when}, {objection}. {ADVICE}"))
        elif loop.fatal is not None and loop.step and _in_step(frame):
            # It isn't coming back to the loop. Their own line makes the cleanest place to stop.
            waited = next(overdue)
            if is_theirs(frame.f_code.co_filename) or waited >= 3:
                raise Interrupted

    def on_stop_button(usual: Callable[..., object], *args: object) -> None:
        # Raised in the middle of asyncio's bookkeeping or ours, it would leave a mess.
        try:
            usual(*args)
        except KeyboardInterrupt as stop:
            stops.append(stop)
            if len(stops) > 1 and loop.step:  # the step is blocked, on input() perhaps
                raise
            loop.abort(stop)

    undo = ExitStack()
    try:
        if on_main_thread() and callable(usual := signal.getsignal(signal.SIGINT)):
            undo.callback(signal.signal, signal.SIGINT, usual)
            if isinstance(usual, _Handler):  # of a simulation around this one
                usual = usual.args[0]
            signal.signal(signal.SIGINT, _Handler(on_stop_button, usual))
        undo.callback(loop.close)
        _become_the_running_loop(loop, undo)
        undo.callback(follow(vars(time)))
        undo.callback(follow(_globals_of(code)))
        undo.callback(start_ticks(tick))
        try:
            return body()
        finally:
            # Code that swallows its cancellation must not hang us here instead.
            left = asyncio.all_tasks(loop)
            guard, loop.fatal = Guard(1, lambda: None, len(left)), None
            with suppress(Endless):
                _cancel_everything(loop, left)
    finally:
        undo.close()
        if stops:
            raise stops[0] from None


def _in_step(frame: FrameType | None) -> bool:
    frame = frame and frame.f_back
    while frame and frame.f_code is not asyncio.Handle._run.__code__:
        if frame.f_code is VirtualLoop.spin.__code__:
            return False
        frame = frame.f_back
    return frame is not None


def _become_the_running_loop(loop: Any, undo: ExitStack) -> None:
    # In a notebook, the kernel's loop and its task are set aside for the duration. Staying
    # on the caller's thread is what lets the stop button through.
    outer = asyncio._get_running_loop()
    if outer and (task := asyncio.current_task(outer)):
        asyncio._leave_task(outer, task)
        undo.callback(asyncio._enter_task, outer, task)
    undo.callback(count_progress, outer)
    undo.callback(asyncio._set_running_loop, outer)
    asyncio._set_running_loop(loop)
    undo.callback(sys.set_asyncgen_hooks, *sys.get_asyncgen_hooks())
    sys.set_asyncgen_hooks(loop._asyncgen_firstiter_hook, loop._asyncgen_finalizer_hook)


def _cancel_everything(loop: Any, left: set[asyncio.Task[Any]]) -> None:
    if left or loop._ready or loop._asyncgens:
        for task in left:
            task.cancel()
            task._log_destroy_pending = False  # type: ignore[attr-defined]  # if it refuses
        loop.spin(asyncio.gather(*left, return_exceptions=True).done)
        loop.spin(loop.create_task(loop.shutdown_asyncgens()).done)


def _globals_of(code: object) -> dict[str, Any]:
    while inner := getattr(code, "func", None) or getattr(code, "__wrapped__", None):
        code = inner
    frame = getattr(code, "cr_frame", None)
    return frame.f_globals if frame else getattr(code, "__globals__", {})
