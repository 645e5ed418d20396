"""A pool's options. Each is a function that runs one task, wrapped around the next."""

import asyncio
from functools import partial

from .arguments import T, Task, call, positive
from .rate import Pause, Rate
from .retry import MAX_WAIT, Retry, retry_after, with_retries


async def with_timeout(task: Task[T], seconds: float) -> T:
    try:
        async with asyncio.timeout(seconds) as limit:
            return await call(task)
    except TimeoutError as error:
        if limit.expired():
            raise TimeoutError(f"No reply within {seconds} s") from error
        raise


async def with_rate(task: Task[T], rate: Rate | Pause) -> T:
    async with rate.slot():
        return await task()


class Wrappers:
    def __init__(self, rate: Rate | None, retry: Retry | None, timeout: float | None) -> None:
        if not isinstance(rate, Rate | None):
            raise TypeError(f"rate must be a Rate, such as Rate(10), not {rate!r}")
        if not isinstance(retry, Retry | None):
            raise TypeError(f"retry must be a Retry, such as Retry(TimeoutError), not {retry!r}")
        self._rate, self._retry = rate or Pause(), retry
        self._timeout = None if timeout is None else positive("timeout", timeout)
        self.max_wait = retry.max_wait if retry else MAX_WAIT

    def timed(self, task: Task[T]) -> Task[T]:
        return partial(with_timeout, task, self._timeout) if self._timeout else task

    def limited(self, task: Task[T]) -> Task[T]:
        if self._retry or isinstance(self._rate, Rate) or self._rate.until:
            task = partial(with_rate, task, self._rate)
        return partial(with_retries, task, self._retry) if self._retry else task

    def pause_if_asked(self, error: Exception) -> None:
        if 0 < (seconds := retry_after(error)) <= self.max_wait:
            self._rate.pause(seconds)  # the other workers would be refused too
