"""How a Rate keeps its speed when replies are slow, and how it notices that it doesn't."""

import logging
import math
from collections.abc import Callable

log = logging.getLogger(__package__)
LEAST_MARGIN = 0.05  # seconds
WIDER = 2  # a refusal multiplies the margin by this
# The margin shrinks by the same factor again, once both of these have passed without a refusal.
CALLS_TO_SHRINK, PERIODS_TO_SHRINK = 300, 30
REPLIES_TO_JUDGE = 20


class Margin:
    """A guess at the time in which a call reaches the service, which refusals correct."""

    def __init__(
        self, is_refusal: Callable[[Exception], bool], per: float, least: float | None
    ) -> None:
        self._is_refusal, self._per = is_refusal, per
        self._least = LEAST_MARGIN if least is None else least
        # Start one step wider: several periods may pass before the first refusal comes back.
        self.seconds = WIDER * LEAST_MARGIN if least is None else least
        self._slowest_reply = 0.0
        self._in_force_from = -math.inf

    def succeeded(self, seconds: float, share_of_quota: float) -> None:
        self._slowest_reply = max(self._slowest_reply, seconds)
        progress = min(1 / CALLS_TO_SHRINK, share_of_quota / PERIODS_TO_SHRINK)
        self.seconds = max(self._least, self.seconds / WIDER**progress)

    def failed(self, error: Exception, sent: float, now: float) -> None:
        # For one period after a change, calls still use slots that came back by the old margin.
        if self._is_refusal(error) and sent >= self._in_force_from:
            # A slot comes back after its reply anyway, so a margin beyond that would only take
            # longer to shrink.
            widest = max(self._slowest_reply, now - sent, self.seconds)
            self.seconds = min(max(WIDER * self.seconds, LEAST_MARGIN), widest)
            self._in_force_from = now + self._per


class SlowReplies:
    """Warns once if waiting for replies costs a plain Rate more than a third of its quota."""

    def __init__(self) -> None:
        self._count, self._seconds, self._has_warned = 0, 0.0, False

    def note(self, seconds: float, name: str, per: float) -> None:
        self._count += 1
        self._seconds += seconds
        if self._count == REPLIES_TO_JUDGE:
            mean, self._count, self._seconds = self._seconds / self._count, 0, 0
            if (lost := mean / (mean + per)) > 1 / 3 and not self._has_warned:
                self._has_warned = True
                log.warning(
                    "%s leaves %.0f%% of its quota unused, because each slot waits for its reply, "
                    "which takes %.2g s. To use it all, give the Rate learn_from=is_refusal and "
                    "retry the refusals, or give it transit=, the longest time that a call takes "
                    "to reach the service.",
                    *(name, 100 * lost, mean),
                )
