"""All that reaches into the private parts of asyncio and CPython, each with its reason.

A new Python may change any of them, so check this file first when upgrading.
"""

import asyncio
import dis
import gc
import inspect
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from operator import attrgetter
from types import CodeType, FrameType
from typing import Any

_asyncio: Any = asyncio

# The public get_running_loop raises when there is none, which is too slow for time.time().
running_loop: Callable[[], Any] = _asyncio._get_running_loop
# The caller's frame, to see whose code has called. `inspect` has this only for the current one.
frame_at: Callable[[int], FrameType] = sys._getframe

# A loop of our own has to run the callbacks that asyncio gives it.
run_callback: Callable[[asyncio.Handle], None] = _asyncio.Handle._run
is_cancelled: Callable[[asyncio.Handle], bool] = attrgetter("_cancelled")  # quicker than the method
callback_of: Callable[[asyncio.Handle], Any] = attrgetter("_callback")
arguments_of: Callable[[asyncio.Handle], tuple[Any, ...] | None] = attrgetter("_args")
STEP: CodeType = _asyncio.Handle._run.__code__  # its frame marks where a step's stack begins

# The stepper shows what a task awaits and whether a cancellation is pending. Both are private.
awaited_by: Callable[[asyncio.Task[Any]], Any] = attrgetter("_fut_waiter")
will_be_cancelled: Callable[[asyncio.Task[Any]], bool] = attrgetter("_must_cancel")
# Calling exception() would count as having seen the error.
error_of: Callable[[asyncio.Future[Any]], BaseException | None] = attrgetter("_exception")
error_is_unseen: Callable[[asyncio.Future[Any]], bool] = attrgetter("_log_traceback")
# A semaphore says whether it has a free slot, but not how many.
free_slots: Callable[[asyncio.Semaphore], int] = attrgetter("_value")
# The functions in which a task waits inside `as_completed`, `wait` and a `wait_for` that timed out.
IN_AS_COMPLETED = ("as_completed.<locals>._wait_for_one", "_AsCompletedIterator._wait_for_one")
IN_WAIT, IN_ENDING_WAIT_FOR = "_wait", "_cancel_and_wait"


class LoopBase(asyncio.BaseEventLoop):
    """The private hooks that asyncio expects of a loop, for one without a selector."""

    _nest_patched = True  # tells nest-asyncio to leave this class alone
    __del__: Any = object  # nothing to free, and a finalizer in Python would swallow a Ctrl-C

    def __init__(self) -> None:
        super().__init__()
        private: Any = self
        self.ready: deque[asyncio.Handle] = private._ready  # call_soon_threadsafe adds to it
        self.generators: set[Any] = private._asyncgens  # the async ones that are not closed
        self._clock_resolution = 0  # a Rate pads its waits by this, and this clock is exact

    @property
    def generator_hooks(self: Any) -> tuple[Any, Any]:
        """With these, the loop hears of each async generator, so that it can close it."""
        return self._asyncgen_firstiter_hook, self._asyncgen_finalizer_hook

    def _write_to_self(self) -> None:
        """There is no selector to wake."""

    def _make_subprocess_transport(self, *args: Any, **options: Any) -> Any:
        return self.sock_connect(*args)  # refused, just as a socket is


def set_running_loop_aside(loop: asyncio.AbstractEventLoop | None, undo: ExitStack) -> None:
    """Make `loop` the running one. asyncio has no public way to set a notebook's loop aside."""
    outer = running_loop()
    if outer and (task := asyncio.current_task(outer)):
        _asyncio._leave_task(outer, task)
        undo.callback(_asyncio._enter_task, outer, task)
    undo.callback(_asyncio._set_running_loop, outer)
    _asyncio._set_running_loop(loop)


def silence_destroyed_warning(task: Any) -> None:
    """Stop asyncio from logging "Task was destroyed" later, under another notebook cell."""
    task._log_destroy_pending = False


def task_of(handle: asyncio.Handle) -> object:
    """The task that this callback gives a turn to, if it isn't asyncio's bookkeeping."""
    owner = getattr(callback := callback_of(handle), "__self__", None)
    is_turn = getattr(callback, "__name__", "_step").endswith(("_step", "_wakeup"))
    return owner if is_turn and asyncio.isfuture(owner) else None


def is_time_limit(timer: asyncio.Handle, task: object, future: object) -> bool:
    """Whether this timer is a timeout on the task, or on its wait for the future."""
    owner: Any = getattr(callback := callback_of(timer), "__self__", None)
    if isinstance(owner, _asyncio.Timeout):
        return owner._task is task
    is_limit = getattr(callback, "__name__", "") in ("_release_waiter", "_on_timeout")
    return is_limit and any(given is future for given in arguments_of(timer) or ())


def is_gather(future: object) -> bool:
    """Checks for an attribute, because the class of gather's future is private."""
    return hasattr(future, "_children")


def given_to_gather(frame: FrameType) -> Any:
    """The arguments, if this frame is gather's. Its errors don't say what it was given."""
    return frame.f_locals["coros_or_futures"] if frame.f_code is asyncio.gather.__code__ else ()


def closes_a_generator(task: asyncio.Task[Any]) -> bool:
    """Whether the task runs an async generator's `aclose()`, whose class has no public name."""
    return type(task.get_coro()).__name__ == "async_generator_athrow"


def inside(awaitable: object) -> list[Any]:
    """The coroutine or async generator wrapped by what `async for` or `__await__` awaits.

    No attribute exposes it, so ask the garbage collector what the wrapper refers to.
    """
    first = gc.get_referents(awaitable)[:1]
    return [each for each in first if inspect.isasyncgen(each) or inspect.iscoroutine(each)]


def package_of(thread: threading.Thread) -> str:
    """Whose code the thread runs. Its target has no public name."""
    function = getattr(thread, "_target", None) or thread.run
    return str(getattr(function, "__module__", "")).partition(".")[0]


def is_unwinding(frame: FrameType) -> bool:
    """At the first line of a `finally` block, whether an error has led there.

    Python compiles the block twice, and the copy for errors follows this instruction.
    """
    return frame.f_code.co_code[frame.f_lasti - 2] == dis.opmap["PUSH_EXC_INFO"]


def jumps_to_itself(code: CodeType) -> bool:
    """`while True: pass` starts no new line, so a tracer hears of it only by its opcodes."""
    return bytes([dis.opmap["JUMP_BACKWARD"], 1]) in code.co_code


@contextmanager
def never_awaited(tell: Callable[[Any], None]) -> Iterator[None]:
    """Pass never-awaited coroutines to `tell` instead of warning, if their origin was tracked.

    This replaces a private hook, because the warning itself has only the coroutine's name.
    """
    module: Any = warnings
    usual = module._warn_unawaited_coroutine
    module._warn_unawaited_coroutine = lambda made: tell(made) if made.cr_origin else usual(made)
    try:
        yield
    finally:
        module._warn_unawaited_coroutine = usual
