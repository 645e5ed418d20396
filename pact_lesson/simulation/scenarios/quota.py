"""The three usual ways for a service to count "so many calls a second"."""

import math
from abc import ABC, abstractmethod

from ..runs.run import TOLERANCE


class Quota(ABC):
    def __init__(self, calls: int) -> None:
        self.calls = calls
        self.counted: list[tuple[float, float, float]] = []  # as in a Run's Window

    @abstractmethod
    def admit(self, now: float) -> tuple[float, float]:
        """Count a call if there is room.

        Gives 0 or else the seconds until there is room, and the time since which calls count.
        """

    def _full(self, now: float) -> bool:
        return len(self.counted) >= self.calls and self.counted[-self.calls][1] > now + TOLERANCE


class SlidingWindow(Quota):
    """At most `calls` in any one second."""

    def admit(self, now: float) -> tuple[float, float]:
        if self._full(now):
            oldest, forgotten, _ = self.counted[-self.calls]
            return forgotten - now, oldest
        self.counted.append((now, now + 1, now - 1))
        return 0, now - 1


class FixedWindow(Quota):
    """At most `calls` between one whole second and the next."""

    def admit(self, now: float) -> tuple[float, float]:
        second = math.floor(now + TOLERANCE)
        if self._full(now):
            return second + 1 - now, second
        self.counted.append((now, second + 1, second))
        return 0, second


class TokenBucket(Quota):
    """A bucket of `calls` tokens that refills evenly, at `calls` a second."""

    def admit(self, now: float) -> tuple[float, float]:
        _, full_at, last_full = self.counted[-1] if self.counted else (now, now, now)
        if full_at <= now:
            full_at = last_full = now
        full_at += 1 / self.calls
        if full_at - now > 1 + TOLERANCE:
            return full_at - now - 1, last_full
        self.counted.append((now, full_at, last_full))
        return 0, last_full


WINDOWS: dict[str, type[Quota]] = {
    "sliding": SlidingWindow,
    "fixed": FixedWindow,
    "token-bucket": TokenBucket,
}
