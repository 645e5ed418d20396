"""A time before which no call may start."""

import asyncio
import logging

from .arguments import LARGEST, not_negative
from .errors import Paused

log = logging.getLogger(__package__)
LONG_PAUSE = 10  # seconds; a pause this long is logged as a warning, or the job would look stuck


class Pause:
    """Each rate has one of these, and so does each pool."""

    until = 0.0
    _asked_until = 0.0  # the part of the pause that the service asked for

    def extend(self, seconds: float) -> None:
        """The program itself wants this pause, so every caller waits, however long it is."""
        now = asyncio.get_running_loop().time()
        if (longer := now + not_negative("seconds", seconds) - max(self.until, now)) > 0:
            self.until = now + seconds
            level = logging.WARNING if longer >= LONG_PAUSE else logging.INFO
            log.log(level, "Pausing all calls for %g s", seconds)

    def apply_retry_after(self, seconds: float) -> None:
        """The service wants this pause, so a caller may find it longer than its `max_wait`."""
        self.extend(seconds := min(seconds, LARGEST))
        self._asked_until = max(self._asked_until, asyncio.get_running_loop().time() + seconds)

    def seconds_left(self, max_wait: float) -> float:
        """Raises Paused if the service wants a longer wait than this caller accepts."""
        if not self.until:
            return 0
        now = asyncio.get_running_loop().time()
        if self._asked_until > now + max_wait:
            raise Paused(self._asked_until - now, max_wait)
        return max(0, self.until - now)
