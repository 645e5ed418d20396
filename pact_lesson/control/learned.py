"""A rate that finds the quota from refusals, and follows it when it changes."""

import math
from bisect import bisect_left, insort

from ._window import Share, Window, Windows
from .arguments import positive
from .rate import Slot
from .retry import Errors, error_test, name_of

START = 12  # calls a period, to begin with
MARGIN = 0.975  # after a refusal, slow to this fraction of the rate that got through
FIRST_STEP = 0.0005  # the fraction by which the rate then grows in the first period
BOLDER = 1.4  # that growth is multiplied by this in each period without a refusal
LONGEST_REFUSAL = 30  # seconds; a refusal slower than this (or `per`, if longer) is ignored
STRAY_SHARE = 0.15  # up to this fraction of calls may be "strays": refused for other reasons
BURST = 2.5  # this many refusals beyond STRAY_SHARE mean that the rate is too high
IN_VAIN = 0.8  # if rare refusals persist below this fraction of the peak rate, they are strays
STEP_PAST_STRAYS = 0.03


class LearnedRate:
    """Spaces calls evenly, at as many in `per` seconds as the service turns out to accept.

    `on` says which errors are refusals, as in Retry. They still reach you, so retry them.
    """

    def __init__(self, on: Errors, per: float = 1.0) -> None:
        self._on, self._is_refusal, self._per = on, error_test("on", on), positive("per", per)
        self._windows: Windows[Learner] = Windows()

    @property
    def calls(self) -> float:
        """The estimate of the quota."""
        return self._windows.latest.calls if self._windows.latest else START

    def slot(self) -> Slot:
        return Slot({"cost": lambda: Share(self._window(), 1)})

    def pause(self, seconds: float) -> None:
        self._window().pause.extend(seconds)

    def _window(self) -> "Learner":
        return self._windows.here(lambda: Learner(self))

    def __repr__(self) -> str:
        per = "" if self._per == 1 else f", per={self._per}"
        return f"LearnedRate({name_of(self._on)}{per})"


class Learner(Window):
    """A window that slows down after a burst of refusals, and after rare ones if that helps."""

    def __init__(self, rate: LearnedRate) -> None:
        super().__init__(repr(rate), START, rate._per, None, spread=True)
        self._is_refusal = rate._is_refusal
        self._step = 1.0  # added to `calls` per success; 1 doubles the rate each period
        self._sent: list[float] = []  # the send times of recent calls, sorted
        self._refused: list[float] = []  # the send times of those that were refused
        self._slowed = -math.inf
        self._excess = 0.0  # the recent refusals, beyond the share that could be strays
        self._before = 0  # the calls in a period that got through before those refusals
        self._peak = 0.0  # the highest quota that a rare refusal has shown since the last burst
        self._heeds_rare = False  # whether rare refusals slow us; off until the first burst

    def room_for(self, cost: float) -> float:
        return 0  # the spacing is the only limit

    def add(self, share: Share) -> None:
        super().add(share)
        self._sent.append(share.taken)
        forgotten = share.taken - self.per - max(self.per, LONGEST_REFUSAL)
        if self._sent[len(self._sent) // 2] < forgotten:  # prune in bulk: deleting is O(n)
            for times in (self._sent, self._refused):
                del times[: bisect_left(times, forgotten)]

    def succeeded(self, share: Share) -> None:
        self._excess = max(0, self._excess - STRAY_SHARE)
        if self._queue:  # with nobody waiting, a success proves nothing
            self.calls += self._step
            self._step = min(1, self._step * BOLDER ** (1 / self.calls))
            self._wake_first()

    def failed(self, share: Share, error: Exception) -> None:
        is_recent = self.loop.time() - share.taken <= max(self.per, LONGEST_REFUSAL)
        if self._is_refusal(error) and is_recent:
            self._was_refused(share.taken)

    def _was_refused(self, sent: float) -> None:
        insort(self._refused, sent)
        # If the quota was full, what got through in the period before is just about all of it.
        held = self._count(self._sent, sent) - self._count(self._refused, sent)
        self._before = max(held, self._before if self._excess else 0)
        quota = min(self.calls, held + min(0.5, held / 20))  # jitter may have moved one call out
        self._excess = min(self._excess + 1 - STRAY_SHARE, BURST)
        self._last_cost = 2  # double the gap before the next call
        if burst := self._excess == BURST:
            self._heeds_rare, self._peak = True, 0
        elif self._heeds_rare and quota < IN_VAIN * self._peak - 1:
            self._heeds_rare, self.calls, self._step = False, self._peak, STEP_PAST_STRAYS
        # A call sent before the last slowdown says nothing about the current rate.
        if self._heeds_rare and sent > self._slowed:
            self._peak = 0 if burst else max(self._peak, quota)
            self.calls, self._slowed = MARGIN * max(quota, 1), self.loop.time()
            # A very deep fall is probably an outage, so the way back up is tried much sooner.
            fall = 1 - held / max(self._before, 1)
            self._step = max(FIRST_STEP, fall**6)

    def _count(self, times: list[float], until: float) -> int:
        """How many of the sorted `times` are in the period before `until`."""
        return bisect_left(times, until) - bisect_left(times, until - self.per + 1e-9)
