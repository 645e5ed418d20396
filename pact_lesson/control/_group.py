"""The rules for stopping, which every strategy shares: who stops whom, and which error wins."""

import asyncio
from collections.abc import Awaitable, Callable, Sized
from typing import Self

from ._activity import Activity, Pause
from .errors import add_note, described


class Worker:
    """One asyncio.Task of a group. Without an activity, its call is open from start to end."""

    task: asyncio.Task[None]
    activity: Activity | None = None
    reads_source = False  # it only fetches tasks, so it never counts as having a call open
    stopped = cancelled = False

    def stop(self, cancel_call: bool) -> None:
        """Let no call start, and cancel the task as soon as it has none open."""
        has_call = True
        if activity := self.activity:
            activity.stopping = activity.stopping or activity.loop.create_future()
            # Check again on the loop's next turn, so that cancelling can't hide a call's error.
            activity.on_change = lambda: activity.loop.call_soon(self.stop, False)
            has_call = activity.parts > 0 and not activity.idle and not self.reads_source
        # Only once: a second cancellation would cut a task's cleanup short.
        if not self.cancelled and (cancel_call or not has_call):
            self.task.cancel()
            self.let_waiters_go()

    def let_waiters_go(self) -> None:
        self.cancelled = True
        if self.activity and self.activity.stopping:
            self.activity.stopping.cancel()


class Group:
    """Workers that stop together, and never outlive their `async with` block.

    Unlike a TaskGroup, it stops in the very step in which a task fails, raises that task's
    own exception, and never cancels the code inside the block. With `fail_fast`, an error
    cancels the open calls too; without, they finish first. A pool's group has a `pause`, and
    follows the activities of its workers.
    """

    def __init__(self, fail_fast: bool, pause: Pause | None = None) -> None:
        self.fail_fast = fail_fast
        self.stopping = False  # no call may start
        self.news = asyncio.Event()
        self._workers: dict[asyncio.Task[None], Worker] = {}
        self.before_raising: Callable[[BaseException], None] = lambda error: None
        self.pause = pause
        self._errors: list[BaseException] = []

    def start(
        self, work: Callable[..., Awaitable[None]], *args: object, reads_source: bool = False
    ) -> None:
        if not self.stopping:
            worker = Worker()
            if self.pause:
                worker.activity = Activity(asyncio.get_running_loop())
                worker.activity.pause, worker.reads_source = self.pause, reads_source
            worker.task = asyncio.create_task(self._watch(worker, work, *args))
            self._workers[worker.task] = worker

    def stop(self, cancel_calls: bool) -> None:
        """Start no more calls, and end every worker that has none open."""
        self.stopping = True
        for worker in self._workers.values():
            if not worker.stopped:
                worker.stopped = True
                worker.task.add_done_callback(self._leave)  # _watch won't run if cancelled early
            worker.stop(cancel_calls)

    def fail(self, error: BaseException) -> None:
        """Stop, and raise this error at the end."""
        self._errors.append(error)
        if not self.stopping:
            self.stop(cancel_calls=self.fail_fast)

    async def wait(self, until: Sized = ()) -> None:
        """Wait until the workers have ended, or there is something in `until`."""
        while self._workers and not until:
            self.news.clear()
            await self.news.wait()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, leaving: BaseException | None, _: object) -> None:
        if leaving is not None and not isinstance(leaving, GeneratorExit):
            self._errors.insert(0, leaving)
        self.stop(cancel_calls=True)
        while self._workers:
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

    async def _watch(
        self, worker: Worker, work: Callable[..., Awaitable[None]], *args: object
    ) -> None:
        if worker.activity:
            worker.activity.host()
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
        self._leave(worker.task)

    def _leave(self, task: asyncio.Task[None]) -> None:
        if (worker := self._workers.pop(task, None)) and worker.activity:
            worker.activity.ended = True
            worker.let_waiters_go()
        if not self._workers:
            self.news.set()


def _rank(error: BaseException) -> int:
    return 2 if isinstance(error, Exception) else isinstance(error, asyncio.CancelledError)


def stray(who: str, cancellation: asyncio.CancelledError) -> RuntimeError:
    error = RuntimeError(f"{who} was cancelled, but not by the strategy or its caller")
    error.__cause__ = cancellation
    return error
