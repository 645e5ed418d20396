"""One call, as a pool makes it: within a rate, with a timeout, and with retries."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Protocol

from ._attempt import Attempt, innermost_attempt
from ._blame import own_frames
from ._worker import Worker
from .arguments import LARGEST, T, Task, call, positive
from .errors import OTHER_COPY, mixed_copies
from .rate import Slot
from .replies import retry_after
from .retry import MAX_WAIT, Retry

log = logging.getLogger(__package__)


class Limiter(Protocol):
    """What `rate=` takes: a Rate, Rates, a LearnedRate, or an adapter of your own."""

    def slot(self) -> AbstractAsyncContextManager[object]: ...


class Limits:
    """The three options of `with_limits`, checked."""

    def __init__(self, rate: Limiter | None, retry: Retry | None, timeout: float | None) -> None:
        if any(type(each).__module__.startswith(f"{OTHER_COPY}.") for each in (rate, retry)):
            raise mixed_copies()
        if rate is not None and (isinstance(rate, type) or not hasattr(rate, "slot")):
            raise TypeError(f"rate must be a limiter with a slot(), such as Rate(10), not {rate!r}")
        if retry is not None and not isinstance(retry, Retry):
            raise TypeError(f"retry must be a Retry, such as Retry(TimeoutError), not {retry!r}")
        if timeout is not None:
            positive("timeout", timeout)
        self.rate, self.retry, self.timeout = rate, retry, timeout
        self.max_wait = retry.max_wait if retry else MAX_WAIT


async def with_limits(
    task: Task[T],
    *,
    rate: Limiter | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
) -> T:
    """Call `task`. Each attempt waits for a slot of `rate`, and then has `timeout` seconds."""
    return await make_attempts(task, Limits(rate, retry, timeout))


async def make_attempts(task: Task[T], limits: Limits, worker: Worker | None = None) -> T:
    """Call `task` until it succeeds or may not be tried again. A pool passes its `worker`."""
    retry, failures, backoff = limits.retry, 0, 0.0
    while True:
        attempt = Attempt(retry.max_wait if retry else None, worker)
        if worker:
            worker.attempt = attempt
        try:
            with attempt:
                if backoff or limits.rate is not None or attempt.is_held_back():
                    return await _call_in_turn(attempt, task, limits, backoff)
                return await _call(attempt, task, limits.timeout)
        except Exception as error:
            failures += 1
            if not retry or failures >= retry.attempts or not retry.covers(error):
                raise
            if worker and worker.is_stopping:
                raise  # there will be no retry, so this error is how the task ended
            backoff = max(retry.delay(failures), retry_after(error))
            log.info("Attempt %d failed with %r. Backing off for %.2f s", failures, error, backoff)


async def _call_in_turn(attempt: Attempt, task: Task[T], limits: Limits, backoff: float) -> T:
    rate = limits.rate
    while True:
        await attempt.wait_for_the_pools(backoff)
        async with (slot := nullcontext() if rate is None else rate.slot()):
            if attempt.worker and attempt.worker.is_stopping:  # an adapter ignored the stop
                raise asyncio.CancelledError
            if not attempt.pause_left():  # a pool may have been paused during the wait
                if not isinstance(slot, Slot) and (pause := getattr(rate, "pause", None)):
                    attempt.slot = _SlotOfAnAdapter(rate, pause)
                attempt.begin_the_call()
                try:
                    return await _call(attempt, task, limits.timeout)
                except Exception as error:
                    # Pause the others now, since an adapter may be slow to leave its slot.
                    innermost_attempt().failed(error)
                    raise
        backoff = 0


def _call(attempt: Attempt, task: Task[T], timeout: float | None) -> Awaitable[T]:
    if attempt.worker:
        attempt.worker.has_called = True
    return call(task) if timeout is None else _call_with_timeout(attempt, task, timeout)


async def _call_with_timeout(attempt: Attempt, task: Task[T], seconds: float) -> T:
    """The clock stands still while some of the task's calls wait their turn and none is open."""
    now, left = asyncio.get_running_loop().time, seconds

    def stop_or_start_the_clock() -> None:
        nonlocal left
        deadline, only_waits = limit.when(), attempt.waiting and not attempt.open
        if deadline is not None and only_waits and not limit.expired():
            left = deadline - now()
            limit.reschedule(None)
        elif deadline is None and not only_waits:
            limit.reschedule(now() + left)

    try:
        async with asyncio.timeout(seconds) as limit:
            attempt.on_change = stop_or_start_the_clock
            return await call(task)
    except TimeoutError as error:
        if not limit.expired():
            raise
        # Name the line, since the task may have been waiting for a lock and not for a reply.
        message = f"Timed out after {seconds} s"
        for at in own_frames(error.__context__ or error)[-1:]:
            message += f", waiting in {at.name}, line {at.lineno}: {at.line}".removesuffix(": ")
        raise TimeoutError(message) from error
    finally:
        attempt.on_change = None


class _SlotOfAnAdapter:
    """A slot of a limiter that isn't ours, but has a `pause`."""

    def __init__(self, rate: object, pause: Callable[[float], object]) -> None:
        self.rates: tuple[Hashable, ...] = (id(rate),)
        self._pause = pause

    def apply_retry_after(self, seconds: float) -> None:
        self._pause(min(seconds, LARGEST))

    def failed_after_its_block(self, error: Exception) -> None:
        """An adapter has no way to hear of this."""
