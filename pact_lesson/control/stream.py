"""A pool that hands over each outcome as it comes, and waits for a slow reader."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, NamedTuple, Self

from ._activity import Pause
from ._context import in_own_context
from ._group import Group
from ._jobs import Jobs, Tasks
from ._tally import Tally
from .arguments import T, Task
from .limits import Limiter, check_limits, with_limits
from .retry import Retry, hopeless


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
    check_limits(rate, retry, timeout)
    group = Group(fail_fast, Pause())
    return Outcomes(
        group,
        Jobs(tasks, concurrency, group),
        Tally(group, None, failures_in_a_row),
        lambda task: with_limits(task, rate=rate, retry=retry, timeout=timeout),
    )


class Outcomes(Generic[T]):
    """A stream's outcomes. A task whose outcome you haven't read is in `unread` or `unfinished`."""

    def __init__(
        self,
        group: Group,
        jobs: Jobs[T],
        tally: Tally,
        call: Callable[[Task[T]], Awaitable[T]],
    ) -> None:
        self._group, self._jobs, self._tally, self._call = group, jobs, tally, call
        self._unread: deque[Outcome[T]] = deque()
        self._held_back: deque[asyncio.Event] = deque()
        self._opened = False
        self.unfinished: dict[int, Task[T]] = {}
        jobs.taken = self.unfinished

    @property
    def unread(self) -> list[Outcome[T]]:
        return list(self._unread)

    def stop(self) -> None:
        """Start no more calls. Those that are open go on, and their outcomes still come."""
        self._group.stop(cancel_calls=False)

    async def _run(self, index: int, task: Task[T]) -> None:
        tally, fail_fast = self._tally, self._group.fail_fast
        try:
            value = await self._call(task)
            tally.succeeded()
            self._unread.append(Outcome(index, value, None, self.unfinished.pop(index)))
        except BaseException as raised:
            error = tally.failed(index, raised)
            if not fail_fast:
                self._unread.append(Outcome(index, None, error, self.unfinished.pop(index)))
            if fail_fast or hopeless(error) or tally.too_many_failures():
                tally.give_up(index, error)

    async def _worker(self) -> None:
        async for index, task in self._jobs:
            await in_own_context(self._run(index, task))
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
