"""Which errors to try again, and how long to wait first."""

import asyncio
import inspect
import logging
import random
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from .arguments import not_negative, whole
from .errors import Misuse, Paused, with_causes
from .replies import is_permanent_refusal, retry_after

Errors = type[Exception] | tuple[type[Exception], ...] | Callable[[Any], bool]
log = logging.getLogger(__package__)
LONGEST_BACKOFF = 60.0
MAX_WAIT = 3600.0
_DICE = random.SystemRandom()  # forked processes must not all draw the same jitter


@dataclass(frozen=True, repr=False)
class Retry:
    """Call a task up to `attempts` times in all, while it raises an error that `on` names.

    `on` is a class, a tuple of them, or a function of the error. It has no default, because only
    you know which calls are safe to repeat. A wait of over `max_wait` is not slept: the call fails.
    """

    on: Errors
    _: KW_ONLY
    attempts: int = 3
    backoff: float = 0.1
    max_wait: float = MAX_WAIT

    def __post_init__(self) -> None:
        error_test("on", self.on)
        whole("attempts", self.attempts)
        not_negative("backoff", self.backoff)
        not_negative("max_wait", self.max_wait)

    def covers(self, error: Exception) -> bool:
        if isinstance(error, Misuse) or not error_test("on", self.on)(error):
            return False
        return retry_after(error) <= self.max_wait and not is_permanent_refusal(error)

    def delay(self, failures: int) -> float:
        """`backoff`, doubled for each further failure, times a random 0.5 to 1.5."""
        doubled = self.backoff * 2.0 ** min(failures - 1, 100)  # capped to avoid overflow
        # A simulation's loop has a seeded generator, so that runs are reproducible.
        dice: random.Random = getattr(asyncio.get_running_loop(), "random", _DICE)
        return min(doubled, max(self.backoff, LONGEST_BACKOFF)) * dice.uniform(0.5, 1.5)

    def __repr__(self) -> str:
        on = name_of(self.on)
        max_wait = "" if self.max_wait == MAX_WAIT else f", max_wait={self.max_wait}"
        return f"Retry({on}, attempts={self.attempts}, backoff={self.backoff}{max_wait})"


def why_fatal(error: Exception, max_wait: float) -> str | None:
    """Why this error of one task leaves no point in going on with the others, if it does."""
    causes = with_causes(error)
    if any(isinstance(each, Misuse) for each in causes):
        return "the library was used in a way that can't work"
    if (wait := retry_after(error)) > max_wait or any(isinstance(each, Paused) for each in causes):
        return f"the service wants no calls for {wait:,.0f} s, which is more than max_wait"
    return None


def error_test(name: str, on: Errors) -> Callable[[Exception], bool]:
    """Check `on`, and give it as a function."""
    kinds = on if isinstance(on, tuple) else (on,)
    if kinds and all(isinstance(kind, type) and issubclass(kind, Exception) for kind in kinds):
        return lambda error: isinstance(error, kinds)  # type: ignore[arg-type]
    if isinstance(on, type) or not callable(on) or inspect.iscoroutinefunction(on):
        raise TypeError(
            f"{name} must be an Exception class, a tuple of them, or an ordinary function of the "
            f"error, not {on!r}"
        )

    def test(error: Exception) -> bool:
        try:
            return bool(on(error))
        except Exception as trouble:  # an error in `on` must not hide the task's error
            if not isinstance(trouble, AttributeError):  # normal: not all errors have .status
                log.warning("%s raised %r when asked about %r", name_of(on), trouble, error)
            return False

    return test


def name_of(on: Errors) -> str:
    if isinstance(on, tuple):
        return name_of(on[0]) if len(on) == 1 else f"({', '.join(map(name_of, on))})"
    return getattr(on, "__name__", repr(on))
