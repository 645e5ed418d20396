"""The three usual ways for a service to count "so many calls in a period"."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from typing import ClassVar

from ..runs.recorder import Call
from ..runs.run import TOLERANCE, QuotaWindow


class Quota(ABC):
    kind: ClassVar[str]

    def __init__(self, calls: int, per: float) -> None:
        self.calls, self.per = calls, per
        self.counted: list[tuple[float, float, float]] = []  # see QuotaWindow.counted
        self.arrivals: list[float] = []  # of the refused calls too

    def admit(self, now: float, call: Call | None = None) -> float:
        """Count a call and return 0 if there is room. Otherwise return the seconds until there is.

        `call` is told why it was refused. Another client's call has no record.
        """
        self.arrivals.append(now)
        wait, since = self._count(now)
        if call and wait:
            earlier = bisect_left(self.arrivals, since - TOLERANCE)
            call.over_quota = len(self.arrivals) - earlier, since
        return wait

    def window(self) -> QuotaWindow:
        return QuotaWindow(self.kind, self.calls, self.per, tuple(self.counted))

    @abstractmethod
    def _count(self, now: float) -> tuple[float, float]:
        """Returns the seconds until there is room (0 if counted), and when the window began."""

    def _full(self, now: float) -> bool:
        return len(self.counted) >= self.calls and self.counted[-self.calls][1] > now + TOLERANCE


class SlidingWindow(Quota):
    """At most `calls` in any one period."""

    kind = "sliding"

    def _count(self, now: float) -> tuple[float, float]:
        if self._full(now):
            oldest, forgotten, _ = self.counted[-self.calls]
            return forgotten - now, oldest
        self.counted.append((now, now + self.per, now - self.per))
        return 0, now - self.per


class FixedWindow(Quota):
    """At most `calls` from one multiple of the period to the next."""

    kind = "fixed"

    def _count(self, now: float) -> tuple[float, float]:
        start = math.floor((now + TOLERANCE) / self.per) * self.per
        if self._full(now):
            return start + self.per - now, start
        self.counted.append((now, start + self.per, start))
        return 0, start


class TokenBucket(Quota):
    """A bucket of `calls` tokens that refills evenly, at `calls` in a period."""

    kind = "token-bucket"

    def _count(self, now: float) -> tuple[float, float]:
        _, full_at, last_full = self.counted[-1] if self.counted else (now, now, now)
        if full_at <= now:
            full_at = last_full = now
        full_at += self.per / self.calls
        if full_at - now > self.per + TOLERANCE:
            return full_at - now - self.per, last_full
        self.counted.append((now, full_at, last_full))
        return 0, last_full


WINDOWS: dict[str, type[Quota]] = {
    each.kind: each for each in (SlidingWindow, FixedWindow, TokenBucket)
}
