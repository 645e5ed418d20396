"""The rules for stopping, which every strategy shares: who stops whom, and which error wins."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sized
from math import inf
from typing import Any, Self

from ._context import in_own_context
from .arguments import T, Task, call
from .errors import Unfinished
from .retry import hopeless
from .wrappers import Wrappers


class Group:
    """Workers that stop together, and never outlive their `async with` block.

    Unlike a TaskGroup, it stops in the very step in which a task fails, raises that task's
    own exception, and never cancels the code inside the block.
    """

    def __init__(
        self, fail_fast: bool, results: Mapping[int, Any] | None, wrappers: Wrappers | None = None
    ) -> None:
        self.fail_fast = fail_fast
        self.stopping = False  # no call may start
        self.unfinished: dict[int, Task[Any]] = {}  # taken from the source, with no outcome yet
        self.news = asyncio.Event()
        self._results, self._wrappers = results, wrappers
        self._workers: dict[asyncio.Task[None], bool] = {}  # and whether each has been cancelled
        self._calling: set[object] = set()  # the workers that have a call open
        self._begun: set[int] = set()  # the tasks that were called and have not ended
        self._finished = 0
        self._errors: list[BaseException] = []
        self._culprit: tuple[int, Exception] | None = None

    def start(self, work: Callable[..., Awaitable[None]], *args: object) -> None:
        if not self.stopping:
            self._workers[asyncio.create_task(self._watch(work, *args))] = False

    async def run(self, index: int, task: Task[T]) -> T:
        """Return the task's result or raise its error, having stopped the job if that is due."""
        worker, wrappers = asyncio.current_task(), self._wrappers
        assert worker is not None

        async def attempt() -> T:
            self._calling.add(worker)
            self._begun.add(index)
            try:
                return await call(wrappers.timed(task) if wrappers else task)
            except Exception as error:
                self._calling.remove(worker)
                if wrappers:
                    wrappers.pause_if_asked(error)
                if self.stopping:
                    worker.cancel()  # so that there is no retry
                raise

        try:
            # Without wrappers it is a batch, in which each task has an asyncio.Task to itself.
            value = await (in_own_context(wrappers.limited(attempt)) if wrappers else attempt())
        except asyncio.CancelledError as cancellation:
            if self.stopping:
                raise
            worker.uncancel()
            raise self._failed(index, _stray(f"Task {index}", cancellation)) from cancellation
        except Exception as error:
            self._failed(index, error)
            raise
        finally:
            self._calling.discard(worker)
        self._finished += 1
        self._begun.remove(index)
        self.unfinished.pop(index, None)
        return value

    def stop(self, cancel_calls: bool) -> None:
        """Start no more calls, and end every worker that isn't in one."""
        self.stopping = True
        for worker, cancelled in self._workers.items():
            # Only once: a second cancellation would cut a task's cleanup short.
            if not cancelled and (cancel_calls or worker not in self._calling):
                self._workers[worker] = worker.cancel()
                worker.add_done_callback(self._leave)  # in case it hasn't had its first step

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
            except asyncio.CancelledError as cancellation:  # it must wait for the workers too
                self._errors.append(cancellation)
        self.raise_error()

    def raise_error(self) -> None:
        """Raise Ctrl-C, or else a cancellation, or else the first error, and note the others."""
        if not self._errors:
            return
        (error, *others), self._errors = sorted(self._errors, key=_rank), []
        notes = [f"Also raised, while stopping: {other!r}" for other in others]
        if self._culprit and self._culprit[1] is error:
            tally = (
                f"Of the others, {self._finished} finished and {len(self._begun)} were cancelled."
            )
            notes.insert(0, f"Task {self._culprit[0]} failed (counting from 0). {tally}")
            self._culprit = None
        if notes:  # by way of vars(), because a frozen exception refuses add_note
            vars(error).setdefault("__notes__", []).extend(notes)
        if self._results is None:
            raise error
        vars(error)["_results_so_far"] = results = _in_order(self._results, self._begun)
        has_results = any(result is not error for result in self._results.values())
        if has_results and isinstance(error, Exception) and not self.fail_fast:
            raise Unfinished(f"{error!r} stopped the job", results) from error
        raise error

    def _failed(self, index: int, error: Exception) -> Exception:
        self._begun.discard(index)
        if not self.fail_fast:
            self.unfinished.pop(index, None)  # its error is its outcome
        if self.fail_fast or hopeless(error, self._wrappers.max_wait if self._wrappers else inf):
            self._errors.append(error)
            if not self.stopping:
                self._culprit = index, error
                self.stop(cancel_calls=self.fail_fast)
        return error

    async def _watch(self, work: Callable[..., Awaitable[None]], *args: object) -> None:
        try:
            await work(*args)
        except GeneratorExit:  # the loop is gone, so there is nobody left to tell
            raise
        except asyncio.CancelledError as cancellation:
            if not self.stopping:
                self._errors.append(_stray("A worker or the source", cancellation))
                self.stop(cancel_calls=self.fail_fast)
        except BaseException as error:  # the source's error, or Ctrl-C
            self._errors.append(error)
            if not isinstance(error, Exception) or (self.fail_fast and not self.stopping):
                self.stop(cancel_calls=True)
        self._leave(asyncio.current_task())

    def _leave(self, worker: Any) -> None:
        self._workers.pop(worker, None)
        if not self._workers:
            self.news.set()


def _rank(error: BaseException) -> int:
    return 2 if isinstance(error, Exception) else isinstance(error, asyncio.CancelledError)


def _in_order(results: Mapping[int, Any], begun: set[int]) -> list[Any]:
    cancelled, never = Unfinished("Cancelled, and may have happened"), Unfinished("Never started")
    indexes = range(max([-1, *results, *begun]) + 1)
    return [results.get(index, cancelled if index in begun else never) for index in indexes]


def _stray(who: str, cancellation: asyncio.CancelledError) -> RuntimeError:
    error = RuntimeError(f"{who} was cancelled, but not by the strategy or its caller")
    error.__cause__ = cancellation
    return error
