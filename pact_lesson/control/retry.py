"""Which errors to try again, and how long to wait first."""

import asyncio
import math
import random
from dataclasses import KW_ONLY, dataclass
from numbers import Real

from .arguments import not_negative, whole

LONGEST_BACKOFF = 60.0
_DICE = random.SystemRandom()  # forked processes must not all draw the same jitter


@dataclass(frozen=True, repr=False)
class Retry:
    """Call a task up to `attempts` times in all, while it raises one of `on`.

    `on` has no default, because only you know which calls are safe to repeat.
    """

    on: type[Exception] | tuple[type[Exception], ...]
    _: KW_ONLY
    attempts: int = 3
    backoff: float = 0.1

    def __post_init__(self) -> None:
        if not self._kinds or not all(
            isinstance(kind, type) and issubclass(kind, Exception) for kind in self._kinds
        ):
            raise TypeError(f"on must be an Exception class or a tuple of them, not {self.on!r}")
        whole("attempts", self.attempts)
        not_negative("backoff", self.backoff)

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
        return f"Retry({on}, attempts={self.attempts}, backoff={self.backoff})"


def retry_after(error: BaseException) -> float:
    """The seconds for which the service asked to be left alone, or 0."""
    seconds = getattr(error, "retry_after", None)
    if isinstance(seconds, Real) and not isinstance(seconds, bool) and math.isfinite(seconds):
        return max(float(seconds), 0)
    return 0
