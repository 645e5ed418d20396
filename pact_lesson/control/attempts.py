"""One task's way through a pool: the pause, the rate, the timeout, and round again."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext

from .arguments import T, Task, positive
from .crew import NeverCalled
from .rate import Rate
from .retry import Retry, retry_after


class Attempts:
    """How one pool calls its tasks. The workers share it, so one reply can pause them all."""

    def __init__(self, rate: Rate | None, retry: Retry | None, timeout: float | None) -> None:
        if not isinstance(rate, Rate | None):
            raise TypeError(f"rate must be a Rate, such as Rate(10), not {rate!r}")
        if not isinstance(retry, Retry | None):
            raise TypeError(f"retry must be a Retry, such as Retry(TimeoutError), not {retry!r}")
        self._rate = rate
        self._retry = retry
        self._timeout = None if timeout is None else positive("timeout", timeout)
        self._paused_until = float("-inf")
        # While this holds, a worker can call its task directly, which costs far less.
        self.plain = rate is None and retry is None and timeout is None

    async def run(self, task: Task[T], stopped: Callable[[], bool]) -> T:
        retry, failures, called = self._retry, 0, False

        def call() -> Awaitable[T]:
            nonlocal called
            called = True
            return task()

        while True:
            try:
                return await self._once(call, stopped)
            except asyncio.CancelledError:
                if called:
                    raise
                raise NeverCalled from None
            except Exception as error:
                failures += 1
                if not retry or not isinstance(error, retry.on):
                    raise
                if failures == retry.attempts or stopped():
                    raise
                self.heed(error)
            await asyncio.sleep(retry.delay(failures))

    def heed(self, error: BaseException) -> None:
        """Pause every worker, if the error asks for that."""
        if seconds := retry_after(error):
            until = asyncio.get_running_loop().time() + seconds
            self._paused_until = max(self._paused_until, until)
            self.plain = False

    async def _once(self, task: Task[T], stopped: Callable[[], bool]) -> T:
        now = asyncio.get_running_loop().time
        while True:
            if now() < self._paused_until:
                await asyncio.sleep(self._paused_until - now())
            async with self._rate.slot() if self._rate else nullcontext() as slot:
                # Much can happen while we queue for a slot, so look again.
                if now() >= self._paused_until and not stopped():
                    return await self._in_time(task)
                if slot:
                    slot.unused()
            if stopped():
                raise asyncio.CancelledError

    async def _in_time(self, task: Task[T]) -> T:
        try:
            async with asyncio.timeout(self._timeout) as limit:
                return await task()
        except TimeoutError as error:
            if limit.expired():
                raise TimeoutError(f"No reply within {self._timeout} s") from error
            raise
