"""The rules for stopping, which every strategy shares: who stops whom, and which error wins."""

import asyncio
from collections.abc import Awaitable, Callable, Sized
from typing import Self, cast

from .errors import add_note, described


class Group:
    """Asyncio tasks that stop together, and never outlive their `async with` block.

    Unlike a TaskGroup, it stops in the very step in which a task fails, raises that task's
    own exception, and never cancels the code inside the block. With `fail_fast`, an error
    cancels the open calls too; without, they finish first.
    """

    def __init__(self, fail_fast: bool) -> None:
        self.fail_fast = fail_fast
        self.stopping = False  # no task may start
        self.news = asyncio.Event()
        self.before_raising: Callable[[BaseException], None] = lambda error: None
        self._running: dict[asyncio.Task[None], None] = {}  # a set that keeps its order
        self._cancelled: set[asyncio.Task[None]] = set()
        self._errors: list[BaseException] = []

    def start(
        self, work: Callable[..., Awaitable[None]], *args: object
    ) -> asyncio.Task[None] | None:
        if self.stopping:
            return None
        task = asyncio.create_task(self._watch(work, *args))
        if not task.done():  # an eager task may have ended already
            self._running[task] = None
        return task

    def stop(self, cancel_calls: bool) -> None:
        self.stopping = True
        if cancel_calls:
            for task in self._running:
                self.cancel(task)

    def cancel(self, task: asyncio.Task[None]) -> None:
        """Only once, since a second cancellation would cut a task's cleanup short."""
        if not self.was_cancelled(task):
            self._cancelled.add(task)
            task.add_done_callback(self._leave)  # `_watch` never runs if it has not begun yet
            task.cancel()

    def was_cancelled(self, task: asyncio.Task[None]) -> bool:
        return task in self._cancelled

    def fail(self, error: BaseException) -> None:
        """Stop, and raise this error at the end."""
        self._errors.append(error)
        if not self.stopping:
            self.stop(cancel_calls=self.fail_fast)

    async def wait(self, until: Sized = ()) -> None:
        """Wait until the tasks have ended, or there is something in `until`."""
        while self._running and not until:
            self.news.clear()
            await self.news.wait()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, leaving: BaseException | None, _: object) -> None:
        if leaving is not None and not isinstance(leaving, GeneratorExit):
            self._errors.insert(0, leaving)
        self.stop(cancel_calls=True)
        while self._running:
            try:
                await self.wait()
            except asyncio.CancelledError as cancellation:  # raised once the workers have ended
                self._errors.append(cancellation)
        self.raise_error()

    def raise_error(self) -> None:
        """Raise Ctrl-C, or else a cancellation, or else the first error, and note the others."""
        if self._errors:
            (error, *others), self._errors = sorted(self._errors, key=_rank), []
            try:
                self.before_raising(error)
            finally:
                for other in others:
                    add_note(error, f"Also raised, while stopping: {described(other)}")
            raise error

    async def _watch(self, work: Callable[..., Awaitable[None]], *args: object) -> None:
        try:
            await work(*args)
        except GeneratorExit:  # the loop is gone, so there is nobody left to tell
            raise
        except asyncio.CancelledError as cancellation:
            if not self.stopping:
                self.fail(stray("A worker or the source", cancellation))
        except BaseException as error:  # the source's error, or Ctrl-C
            self._errors.append(error)
            if not isinstance(error, Exception) or (self.fail_fast and not self.stopping):
                self.stop(cancel_calls=True)
        self._leave(cast(asyncio.Task[None], asyncio.current_task()))

    def _leave(self, task: asyncio.Task[None]) -> None:
        self._running.pop(task, None)
        if not self._running:
            self.news.set()


def _rank(error: BaseException) -> int:
    return 2 if isinstance(error, Exception) else isinstance(error, asyncio.CancelledError)


def stray(who: str, cancellation: asyncio.CancelledError) -> RuntimeError:
    error = RuntimeError(f"{who} was cancelled, but not by the strategy or its caller")
    error.__cause__ = cancellation
    return error
