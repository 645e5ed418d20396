"""A pool that hands over each outcome as it comes, and waits for a slow reader."""

import asyncio
from collections import deque
from typing import Generic, NamedTuple, Self

from ._group import Group
from ._jobs import Jobs, Tasks
from .arguments import T, Task
from .retry import Retry
from .wrappers import Limiter, Wrappers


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
) -> "Outcomes[T]":
    """Like `pool`, for `async with stream(tasks, 25) as outcomes: async for outcome in ...`."""
    group = Group(fail_fast, None, Wrappers(rate, retry, timeout))
    return Outcomes(Jobs(tasks, concurrency, group), group)


class Outcomes(Generic[T]):
    """Each task that was taken from the source is read, or in `unread`, or in `unfinished`."""

    def __init__(self, jobs: Jobs[T], group: Group) -> None:
        self._jobs, self._group = jobs, group
        self._unread: deque[Outcome[T]] = deque()
        self._held_back: deque[asyncio.Event] = deque()
        self._opened = False
        self.unfinished: dict[int, Task[T]] = group.unfinished

    @property
    def unread(self) -> list[Outcome[T]]:
        return list(self._unread)

    def stop(self) -> None:
        """Start no more calls. Those that are open go on, and their outcomes still come."""
        self._group.stop(cancel_calls=False)

    async def _worker(self) -> None:
        async for index, task in self._jobs:
            try:
                self._unread.append(Outcome(index, await self._group.run(index, task), None, task))
            except Exception as error:
                if not self._group.fail_fast:
                    self._unread.append(Outcome(index, None, error, task))
            self._group.news.set()
            # Backpressure: when the reader is behind, wait until it has taken an outcome.
            if len(self._unread) >= self._jobs.concurrency and not self._group.stopping:
                self._held_back.append(turn := asyncio.Event())
                await turn.wait()

    async def __anext__(self) -> Outcome[T]:
        if not self._opened:
            raise TypeError("Open a stream first: `async with stream(...) as outcomes:`")
        await self._group.wait(until=self._unread)
        if not self._unread:
            try:
                self._group.raise_error()
            except StopAsyncIteration as error:  # `async for` would take it for success
                raise RuntimeError("A task raised StopAsyncIteration") from error
            raise StopAsyncIteration
        if self._held_back:
            self._held_back.popleft().set()
        return self._unread.popleft()

    def __aiter__(self) -> Self:
        return self

    async def __aenter__(self) -> Self:
        if self._opened:
            raise RuntimeError("A stream runs once. Call stream() again for the next job.")
        self._opened = True
        self._jobs.share(self._worker)
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._group.__aexit__(kind, error, traceback)
