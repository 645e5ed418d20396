"""Which errors to try again, and how long to wait first."""

import asyncio
import logging
import random
import time
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from .arguments import T, Task, not_negative, whole
from .errors import Misuse

log = logging.getLogger(__package__)
LONGEST_BACKOFF = 60.0
MAX_WAIT = 3600.0
_DICE = random.SystemRandom()  # forked processes must not all draw the same jitter


@dataclass(frozen=True, repr=False)
class Retry:
    """Call a task up to `attempts` times in all, while it raises one of `on`.

    `on` has no default, because only you know which calls are safe to repeat. A service that
    asks for a wait of more than `max_wait` seconds stops the job.
    """

    on: type[Exception] | tuple[type[Exception], ...]
    _: KW_ONLY
    attempts: int = 3
    backoff: float = 0.1
    max_wait: float = MAX_WAIT

    def __post_init__(self) -> None:
        if not self._kinds or not all(
            isinstance(kind, type) and issubclass(kind, Exception) for kind in self._kinds
        ):
            raise TypeError(f"on must be an Exception class or a tuple of them, not {self.on!r}")
        whole("attempts", self.attempts)
        not_negative("backoff", self.backoff)
        not_negative("max_wait", self.max_wait)

    def delay(self, failures: int) -> float:
        """`backoff`, doubled for each further failure, times a random 0.5 to 1.5."""
        doubled = self.backoff * 2.0 ** min(failures - 1, 100)  # floats overflow
        # A simulation's loop brings seeded dice, so that a run repeats.
        dice: random.Random = getattr(asyncio.get_running_loop(), "random", _DICE)
        return min(doubled, max(self.backoff, LONGEST_BACKOFF)) * dice.uniform(0.5, 1.5)

    @property
    def _kinds(self) -> tuple[type[Exception], ...]:
        return self.on if isinstance(self.on, tuple) else (self.on,)

    def __repr__(self) -> str:
        names = ", ".join(kind.__name__ for kind in self._kinds)
        on = names if len(self._kinds) == 1 else f"({names})"
        max_wait = "" if self.max_wait == MAX_WAIT else f", max_wait={self.max_wait}"
        return f"Retry({on}, attempts={self.attempts}, backoff={self.backoff}{max_wait})"


async def with_retries(task: Task[T], retry: Retry) -> T:
    for failures in range(1, int(retry.attempts)):
        try:
            return await task()
        except retry.on as error:
            if hopeless(error, retry.max_wait):
                raise
            delay = retry.delay(failures)
            log.info("Attempt %d failed with %r. Backing off for %.2f s", failures, error, delay)
        await asyncio.sleep(delay)
    return await task()  # the last attempt: its error is the caller's


def hopeless(error: Exception, max_wait: float) -> bool:
    """Whether this error leaves no point in going on, with its task or with any other."""
    return isinstance(error, Misuse) or retry_after(error) > max_wait


def retry_after(error: BaseException) -> float:
    """The seconds for which the service asked to be left alone, or 0."""
    value = getattr(error, "retry_after", None)
    for reply in (error, getattr(error, "response", None)):  # aiohttp; httpx and requests
        headers: Any = getattr(reply, "headers", None)
        if value is None and hasattr(headers, "items"):
            value = {str(k).lower(): text for k, text in headers.items()}.get("retry-after")
    if value is None:
        return 0
    if isinstance(value, timedelta):
        return value.total_seconds()
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value)
    with suppress(ValueError):
        return float(text)
    with suppress(ValueError, OverflowError):
        date = value if isinstance(value, datetime) else parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    return 0
