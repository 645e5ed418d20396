"""A pool that hands over each outcome as it comes, and waits for a slow reader."""

import asyncio
from collections import deque
from collections.abc import Awaitable
from typing import Generic, NamedTuple, Self

from ._driver import Driver
from ._source import Tasks
from .arguments import T, Task
from .limits import Limiter, Limits
from .retry import Retry


class Outcome(NamedTuple, Generic[T]):
    """How `task`, at position `index`, ended: with a `value`, or with an `error`."""

    index: int  # type: ignore[assignment]  # hides tuple.index, which nobody needs here
    value: T | None
    error: Exception | None
    task: Task[T]


def stream(
    tasks: Tasks[T],
    concurrency: int,
    *,
    rate: Limiter | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
    fail_fast: bool = True,
    failures_in_a_row: int | None = None,
) -> "Outcomes[T]":
    """Like `pool`, for `async with stream(tasks, 25) as outcomes: async for outcome in ...`."""
    return Outcomes(tasks, concurrency, Limits(rate, retry, timeout), fail_fast, failures_in_a_row)


class Outcomes(Generic[T]):
    """A stream's outcomes. A task whose outcome you haven't read is in `unread` or `unfinished`."""

    def __init__(
        self,
        tasks: Tasks[T],
        concurrency: int,
        limits: Limits,
        fail_fast: bool,
        failures_in_a_row: int | None,
    ) -> None:
        self._driver = Driver(tasks, concurrency, limits, self._add, fail_fast, failures_in_a_row)
        self._unread: deque[Outcome[T]] = deque()
        self._held_back: deque[asyncio.Future[None]] = deque()
        self._opened = False
        self.unfinished: dict[int, Task[T]] = {}
        self._driver.source.taken = self.unfinished

    @property
    def unread(self) -> list[Outcome[T]]:
        return list(self._unread)

    def stop(self) -> None:
        """Start no more tasks. Those that have begun go on, and their outcomes still come."""
        self._driver.stop(cancel_calls=False)

    def _add(self, index: int, value: T, error: Exception | None) -> Awaitable[None] | None:
        driver = self._driver
        if error is None or not driver.fail_fast:
            self._unread.append(Outcome(index, value, error, self.unfinished.pop(index)))
            driver.news.set()
        if len(self._unread) < driver.concurrency:
            return None
        # Backpressure: the reader is behind, so the worker waits until it has taken an outcome.
        self._held_back.append(turn := asyncio.get_running_loop().create_future())
        return turn

    async def __anext__(self) -> Outcome[T]:
        if not self._opened:
            raise TypeError("Open a stream first: `async with stream(...) as outcomes:`")
        if not self._unread:
            await self._driver.wait(until=self._unread)
        if not self._unread:
            try:
                self._driver.raise_error()
            except StopAsyncIteration as error:  # `async for` would take it for success
                raise RuntimeError("A task raised StopAsyncIteration") from error
            raise StopAsyncIteration
        if self._held_back and not (turn := self._held_back.popleft()).cancelled():
            turn.set_result(None)
        return self._unread.popleft()

    def __aiter__(self) -> Self:
        return self

    async def __aenter__(self) -> Self:
        if self._opened:
            raise RuntimeError("A stream runs once. Call stream() again for the next job.")
        self._opened = True
        await self._driver.__aenter__()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._driver.__aexit__(kind, error, traceback)
