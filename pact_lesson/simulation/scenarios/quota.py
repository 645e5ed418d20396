"""The three usual ways for a service to count "so many calls in a period"."""

import math
from abc import ABC, abstractmethod

from ..runs.run import TOLERANCE


class Quota(ABC):
    def __init__(self, calls: int, per: float) -> None:
        self.calls, self.per = calls, per
        self.counted: list[tuple[float, float, float]] = []  # see Window.counted

    @abstractmethod
    def admit(self, now: float) -> tuple[float, float]:
        """Count a call if there is room.

        Returns the seconds until there is room (0 if admitted), and when the window began.
        """

    def _full(self, now: float) -> bool:
        return len(self.counted) >= self.calls and self.counted[-self.calls][1] > now + TOLERANCE


class SlidingWindow(Quota):
    """At most `calls` in any one period."""

    def admit(self, now: float) -> tuple[float, float]:
        if self._full(now):
            oldest, forgotten, _ = self.counted[-self.calls]
            return forgotten - now, oldest
        self.counted.append((now, now + self.per, now - self.per))
        return 0, now - self.per


class FixedWindow(Quota):
    """At most `calls` from one multiple of the period to the next."""

    def admit(self, now: float) -> tuple[float, float]:
        start = math.floor((now + TOLERANCE) / self.per) * self.per
        if self._full(now):
            return start + self.per - now, start
        self.counted.append((now, start + self.per, start))
        return 0, start


class TokenBucket(Quota):
    """A bucket of `calls` tokens that refills evenly, at `calls` in a period."""

    def admit(self, now: float) -> tuple[float, float]:
        _, full_at, last_full = self.counted[-1] if self.counted else (now, now, now)
        if full_at <= now:
            full_at = last_full = now
        full_at += self.per / self.calls
        if full_at - now > self.per + TOLERANCE:
            return full_at - now - self.per, last_full
        self.counted.append((now, full_at, last_full))
        return 0, last_full


WINDOWS: dict[str, type[Quota]] = {
    "sliding": SlidingWindow,
    "fixed": FixedWindow,
    "token-bucket": TokenBucket,
}
