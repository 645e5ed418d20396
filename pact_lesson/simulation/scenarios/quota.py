"""The three usual ways for a service to count "so many calls a second"."""

import math
from collections import deque
from typing import Protocol

from ..runs.run import TOLERANCE


class Quota(Protocol):
    def __init__(self, calls: int) -> None: ...

    def admit(self, now: float) -> float:
        """Count a call and return 0, or refuse it and return the seconds until there is room."""


class SlidingWindow:
    """At most `calls` in any one second."""

    def __init__(self, calls: int) -> None:
        self._calls = calls
        self._times: deque[float] = deque()

    def admit(self, now: float) -> float:
        while self._times and now - self._times[0] >= 1 - TOLERANCE:
            self._times.popleft()
        if len(self._times) >= self._calls:
            return self._times[0] + 1 - now
        self._times.append(now)
        return 0


class FixedWindow:
    """At most `calls` between one whole second and the next."""

    def __init__(self, calls: int) -> None:
        self._calls = calls
        self._second = self._used = 0

    def admit(self, now: float) -> float:
        second = math.floor(now + TOLERANCE)
        if second != self._second:
            self._second, self._used = second, 0
        if self._used >= self._calls:
            return second + 1 - now
        self._used += 1
        return 0


class TokenBucket:
    """A bucket of `calls` tokens that refills evenly, at `calls` a second."""

    def __init__(self, calls: int) -> None:
        self._step = 1 / calls
        self._full_at = -math.inf

    def admit(self, now: float) -> float:
        full_at = max(self._full_at, now) + self._step
        if full_at - now > 1 + TOLERANCE:
            return full_at - now - 1
        self._full_at = full_at
        return 0


WINDOWS: dict[str, type[Quota]] = {
    "sliding": SlidingWindow,
    "fixed": FixedWindow,
    "token-bucket": TokenBucket,
}
