"""One call, as a pool makes it: within a rate, with a timeout, and with retries."""

import asyncio
import logging
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Protocol

from ._activity import Activity
from .arguments import T, Task, call, positive
from .replies import retry_after
from .retry import Retry

log = logging.getLogger(__package__)


class Limiter(Protocol):
    """What `rate=` takes: a Rate, Rates, a LearnedRate, or an adapter of your own."""

    def slot(self) -> AbstractAsyncContextManager[object]: ...


async def with_limits(
    task: Task[T],
    *,
    rate: Limiter | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
) -> T:
    """Call `task`. Each attempt waits for a slot of `rate`, and then has `timeout` seconds."""
    check_limits(rate, retry, timeout)
    loop, failures = asyncio.get_running_loop(), 0
    while True:
        try:
            with Activity(loop) as attempt:
                if retry:
                    attempt.max_wait = retry.max_wait
                if rate is not None or attempt.obstacle():
                    attempt.first_try = not failures
                    return await _in_a_slot(attempt, task, rate, timeout)
                return await (call(task) if timeout is None else _timed(attempt, task, timeout))
        except Exception as error:
            failures += 1
            if not retry or failures >= retry.attempts or not retry.covers(error):
                raise
            if any(each.stopping for each in attempt.outwards()):
                raise  # there will be no retry, so this error is how the call ended
            delay = max(retry.delay(failures), retry_after(error))
            log.info("Attempt %d failed with %r. Backing off for %.2f s", failures, error, delay)
        with Activity(loop) as backoff:
            backoff.start_waiting()
            await asyncio.sleep(delay)


async def _in_a_slot(
    attempt: Activity, task: Task[T], rate: Limiter | None, timeout: float | None
) -> T:
    attempt.pausers = [rate.pause] if hasattr(rate, "pause") else ()  # type: ignore[union-attr]
    attempt.start_waiting()
    while True:
        await attempt.hold_back()
        async with nullcontext() if rate is None else rate.slot():
            if not attempt.obstacle():  # the job may have paused or stopped during the wait
                attempt.stop_waiting()
                try:
                    return await (call(task) if timeout is None else _timed(attempt, task, timeout))
                except Exception as error:
                    attempt.obey(error)  # pause now: leaving a custom slot may be slow
                    raise


async def _timed(attempt: Activity, task: Task[T], seconds: float) -> T:
    """A timeout whose clock stands still while the task only waits, for a slot or a retry."""
    now, left = attempt.loop.time, seconds

    def stop_or_start_the_clock() -> None:
        nonlocal left
        if not limit.expired():
            if (deadline := limit.when()) is not None:
                left = deadline - now()
            limit.reschedule(None if attempt.idle else now() + left)

    try:
        async with asyncio.timeout(seconds) as limit:
            attempt.on_change = stop_or_start_the_clock
            return await call(task)
    except TimeoutError as error:
        if limit.expired():
            raise TimeoutError(f"No reply within {seconds} s") from error
        raise
    finally:
        attempt.on_change = None


def check_limits(rate: Limiter | None, retry: Retry | None, timeout: float | None) -> None:
    if rate is not None and (isinstance(rate, type) or not hasattr(rate, "slot")):
        raise TypeError(f"rate must have a slot(), as Rate(10) has, and {rate!r} doesn't")
    if retry is not None and not isinstance(retry, Retry):
        raise TypeError(f"retry must be a Retry, such as Retry(TimeoutError), not {retry!r}")
    if timeout is not None:
        positive("timeout", timeout)
