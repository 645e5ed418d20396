"""A pool's options. Each is a function that runs one task, wrapped around the next."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import Protocol

from ._window import Pause
from .arguments import T, Task, call, positive
from .replies import retry_after
from .retry import MAX_WAIT, Retry, with_retries


class Limiter(Protocol):
    """What `rate=` takes: a Rate, Rates, a LearnedRate, or an adapter of your own."""

    def slot(self) -> AbstractAsyncContextManager[object]: ...


async def with_timeout(task: Task[T], seconds: float) -> T:
    try:
        async with asyncio.timeout(seconds) as limit:
            return await call(task)
    except TimeoutError as error:
        if limit.expired():
            raise TimeoutError(f"No reply within {seconds} s") from error
        raise


async def with_rate(task: Task[T], rate: Limiter | None, pause: Pause) -> T:
    now = asyncio.get_running_loop().time
    while True:
        if now() < pause.until:
            await asyncio.sleep(pause.until - now())
        async with rate.slot() if rate is not None else nullcontext():
            if now() >= pause.until:  # one may have begun while we waited
                return await task()


class Wrappers:
    def __init__(self, rate: Limiter | None, retry: Retry | None, timeout: float | None) -> None:
        if rate is not None and (isinstance(rate, type) or not hasattr(rate, "slot")):
            raise TypeError(f"rate must have a slot(), as Rate(10) has, and {rate!r} doesn't")
        if not isinstance(retry, Retry | None):
            raise TypeError(f"retry must be a Retry, such as Retry(TimeoutError), not {retry!r}")
        self._rate, self._retry = rate, retry
        self._pause = Pause()  # for a rate that has no pause() of its own
        self._timeout = None if timeout is None else positive("timeout", timeout)
        self.max_wait = retry.max_wait if retry else MAX_WAIT

    def timed(self, task: Task[T]) -> Task[T]:
        return partial(with_timeout, task, self._timeout) if self._timeout else task

    def limited(self, task: Task[T]) -> Task[T]:
        if self._rate is not None or self._retry or self._pause.until:
            task = partial(with_rate, task, self._rate, self._pause)
        return partial(with_retries, task, self._retry) if self._retry else task

    def pause_if_asked(self, error: Exception) -> None:
        if 0 < (seconds := retry_after(error)) <= self.max_wait:
            # The other workers would be refused too.
            getattr(self._rate, "pause", self._pause.extend)(seconds)
