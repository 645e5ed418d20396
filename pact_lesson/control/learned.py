"""A rate that finds the quota from refusals, and follows it when it changes."""

import math
from collections import deque

from ._window import Share, Window, Windows
from .arguments import positive
from .rate import Slot
from .retry import Errors, error_test, name_of

START = 12  # calls a period, to begin with
MARGIN = 0.975  # after a refusal, stay this far under what got through
FIRST_STEP = 0.0005  # and then grow by this share in a period,
BOLDER = 1.4  # and by this many times more in each further period without a refusal
LONGEST_REFUSAL = 30  # seconds from a call to its refusal, for that to count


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
    def __init__(self, rate: LearnedRate) -> None:
        super().__init__(repr(rate), START, rate._per)
        self._is_refusal = rate._is_refusal
        self._step = 1.0  # what a success adds. A period has `calls` of them, so 1 doubles it
        self._sent: deque[Share] = deque()  # lately, and not refused
        self._last_sent = self._slowed = -math.inf

    def room_for(self, cost: float) -> float:
        return self._last_sent + self.per / self.calls if cost == 1 else math.inf

    def add(self, share: Share) -> None:
        super().add(share)
        # Count from when it was due, so that a timer that is a little late costs no speed.
        self._last_sent = max(self.room_for(1), share.taken - 0.002)
        self._sent.append(share)
        while self._sent[0].taken < share.taken - max(2 * self.per, LONGEST_REFUSAL):
            self._sent.popleft()

    def ended(self, share: Share, error: BaseException | None) -> None:
        super().ended(share, error)
        if isinstance(error, Exception) and self._is_refusal(error):
            self._slow_down(share)
        elif error is None and self._queue:  # with nobody waiting, a success proves nothing
            self.calls += self._step
            self._step = min(1, self._step * BOLDER ** (1 / self.calls))
            self._wake_first()

    def _slow_down(self, refused: Share) -> None:
        if refused not in self._sent:
            return  # too long ago to say anything about now
        self._sent.remove(refused)
        now = self.loop.time()
        if refused.taken > self._slowed:  # or else we have already slowed down for its round
            # The quota was full, so what we sent in the period before is just about all of it.
            held = sum(0 <= refused.taken - other.taken < self.per for other in self._sent)
            quota = held + min(0.5, held / 20)  # jitter may have moved one call out of the period
            self.calls = MARGIN * max(min(self.calls, quota), 1)
            self._step, self._slowed = FIRST_STEP, now
        self._last_sent = min(self._last_sent, now) + self.per / self.calls  # miss one turn
