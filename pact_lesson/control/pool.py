"""A pool of workers, with its results as a list (`pool`) or as they finish (`stream`)."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Generic, Literal, NamedTuple, overload

from .arguments import T
from .attempts import Attempts
from .crew import Crew
from .rate import Rate
from .retry import Retry
from .workers import Tasks, Workers


@overload
async def pool(
    tasks: Tasks[T],
    concurrency: int,
    *,
    rate: Rate | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
    fail_fast: Literal[True] = True,
) -> list[T]: ...
@overload
async def pool(
    tasks: Tasks[T],
    concurrency: int,
    *,
    rate: Rate | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
    fail_fast: bool,
) -> list[T | Exception]: ...
async def pool(
    tasks: Tasks[T],
    concurrency: int,
    *,
    rate: Rate | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
    fail_fast: bool = True,
) -> list[Any]:
    """Keep up to `concurrency` tasks running, and return the results in the tasks' order.

    Each attempt takes a slot of `rate`, and then has `timeout` seconds. Failures that
    `retry` doesn't cure are raised or collected, as in `pact`.
    """
    workers = Workers(tasks, concurrency, Attempts(rate, retry, timeout), fail_fast)
    results: dict[int, object] = {}

    def keep(index: int, value: T | None, error: Exception | None) -> None:
        results[index] = value if error is None else error

    async with workers.running(keep) as crew:
        await crew.over
    crew.raise_error()
    return [results[index] for index in range(len(results))]


class Outcome(NamedTuple, Generic[T]):
    """How the task at position `index` ended: with a `value`, or with an `error`."""

    index: int  # type: ignore[assignment]  # hides tuple.index, which nobody needs here
    value: T | None
    error: Exception | None


def stream(
    tasks: Tasks[T],
    concurrency: int,
    *,
    rate: Rate | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
    fail_fast: bool = True,
) -> AbstractAsyncContextManager[AsyncIterator[Outcome[T]]]:
    """Like `pool`, but gives each outcome as it comes, and waits for a slow reader.

        async with stream(tasks, 25) as outcomes:
            async for outcome in outcomes: ...

    Leaving the block stops the work.
    """
    workers = Workers(tasks, concurrency, Attempts(rate, retry, timeout), fail_fast)
    return _Outcomes(workers).open()


class _Outcomes(Generic[T]):
    _crew: Crew

    def __init__(self, workers: Workers[T]) -> None:
        self._workers = workers
        self._unread: deque[Outcome[T]] = deque()
        self._news = asyncio.Event()
        # Backpressure: taking a task uses up room, and only the reader gives it back.
        self._room = asyncio.Semaphore(2 * workers.count)

    @asynccontextmanager
    async def open(self) -> AsyncIterator["_Outcomes[T]"]:
        async with self._workers.running(self._deliver, self._room) as self._crew:
            self._crew.over.add_done_callback(lambda _: self._news.set())
            yield self

    def _deliver(self, index: int, value: T | None, error: Exception | None) -> None:
        self._unread.append(Outcome(index, value, error))
        self._news.set()

    def __aiter__(self) -> "_Outcomes[T]":
        return self

    async def __anext__(self) -> Outcome[T]:
        while not self._unread and not self._crew.over.done():
            self._news.clear()
            await self._news.wait()
        if not self._unread:
            await self._crew.join()  # a task may yet finish while it is being cancelled
        if not self._unread or self._crew.interrupted:
            try:
                self._crew.raise_error()
            except StopAsyncIteration as error:  # `async for` would take it for success
                raise RuntimeError("A task raised StopAsyncIteration") from error
            raise StopAsyncIteration
        self._room.release()
        return self._unread.popleft()
