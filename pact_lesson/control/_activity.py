"""Whether a task has a call open or is only waiting, however deep inside it the wait is.

A worker, an attempt, a slot's block and a backoff are each an Activity, inside the one that was
going on where they began. Timeouts, stop() and Retry-After all read this one tree.
"""

import asyncio
import logging
from collections.abc import Callable, Collection
from contextvars import ContextVar
from typing import Any, Self

from .arguments import not_negative
from .errors import with_causes
from .replies import retry_after

log = logging.getLogger(__package__)
LONG_PAUSE = 10  # seconds; a pause this long is logged as a warning, or the job looks stuck
MAX_WAIT = 3600.0
TOO_LONG = "_asked_too_long_a_wait"  # marks an error, so that it stops the job that it reaches
REMEMBERED = 100  # how many errors an activity remembers, so that each pauses it only once
Pauser = Callable[[float], None]
# Child tasks inherit context variables, so they know which activity they were started in.
current: ContextVar["Activity | None"] = ContextVar("activity", default=None)


class Pause:
    """A time before which no call may start."""

    until = 0.0

    def extend(self, seconds: float) -> None:
        now = asyncio.get_running_loop().time()
        if (longer := now + not_negative("seconds", seconds) - max(self.until, now)) > 0:
            self.until = now + seconds
            level = logging.WARNING if longer >= LONG_PAUSE else logging.INFO
            log.log(level, "Pausing all calls for %g s", seconds)


class Activity:
    """One stage of a task. It is idle if it is waiting, or if all those inside it are idle."""

    first_try = False
    on_change: Callable[[], object] | None = None  # called when `idle` changes
    max_wait: float | None = None
    windows: Collection[Any] = ()  # if this is a slot, the windows of its rates
    _obeyed: tuple[BaseException, ...] = ()  # errors whose Retry-After has been dealt with
    _cleans_up_after: Collection["Activity"] = ()

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.ended = self.idle = self.waiting = False
        self.parts = self.idle_parts = 0  # the activities directly inside
        self.stopping: asyncio.Future[None] | None = None  # set on a worker that must stop
        self.pause: Pause | None = None  # on a worker: its pool's pause, which delays its calls
        self.pausers: Collection[Pauser] = ()  # functions that pause this activity's rates
        self._earlier_pausers: Collection[Pauser] = ()  # of the slots that have ended inside
        self._hosts: Collection[Activity] = ()  # on a worker: the activities its calls count in
        self._part_of: Collection[Activity] = ()
        outer = current.get()
        while outer and outer.ended:
            outer = outer.outer
        # A thread or a simulation inherits the context too, but is no part of the call.
        self.outer: Activity | None = outer if outer and outer.loop is loop else None

    def host(self) -> None:
        """Begin as a worker. Calls made in it also count in the activity that started the pool."""
        current.set(self)
        outer = self.outer
        self._hosts = (self, *(outer._hosts or (outer,))) if outer else (self,)

    def __enter__(self) -> Self:
        current.set(self)
        if outer := self.outer:
            self._part_of = outer._hosts or (outer,)
            for whole in self._part_of:
                whole.parts += 1
                if whole.idle:
                    whole._update()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None:
            self.obey(error)
        self.ended = True
        for whole in self._part_of:
            whole.parts -= 1
            if (self.pausers or self._earlier_pausers) and not whole.pause:
                whole._earlier_pausers = {
                    *whole._earlier_pausers,
                    *self._earlier_pausers,
                    *self.pausers,
                }
            if whole.idle_parts:
                whole.idle_parts -= self.idle
                whole._update()

    def outwards(self) -> list["Activity"]:
        """This activity and those around it, as far as they are still going on."""
        around = []
        each: Activity | None = self
        while each:
            if not each.ended:
                around.append(each)
            each = each.outer
        return around

    def start_waiting(self) -> None:
        # A `finally` block may need a call, so what begins after a cancellation isn't held back.
        self._cleans_up_after = [a for a in self.outwards() if a.stopping and a.stopping.done()]
        self.waiting = True
        self._update()

    def stop_waiting(self) -> None:
        self.waiting = False
        self._update()

    def obstacle(self) -> asyncio.Future[None] | Pause | None:
        """What forbids a call now: a job around this activity is stopping, or is paused."""
        each: Activity | None = self
        while each:
            if not each.ended:
                if each.stopping and each not in self._cleans_up_after:
                    return each.stopping
                if each.pause and each.pause.until and each.pause.until > self.loop.time():
                    return each.pause
            each = each.outer
        return None

    async def hold_back(self) -> None:
        """Wait until there is no obstacle. In a job that stops, that ends in a cancellation."""
        while obstacle := self.obstacle():
            if isinstance(obstacle, Pause):
                await asyncio.sleep(obstacle.until - self.loop.time())
            else:
                await asyncio.shield(obstacle)

    def obey(self, raised: BaseException) -> None:
        """At a Retry-After, pause the rates whose slots the call held, or else its whole pool."""
        for error in with_causes(raised) if isinstance(raised, Exception) else ():
            if any(error is each for each in self._obeyed) or not (seconds := retry_after(error)):
                continue
            around = self.outwards()
            for each in around:
                each._obeyed = (*each._obeyed[-REMEMBERED:], error)
            vars(error).pop(TOO_LONG, None)  # the same error object may come up in another job
            if seconds > next((a.max_wait for a in around if a.max_wait is not None), MAX_WAIT):
                vars(error)[TOO_LONG] = True
                continue
            # Earlier slots count too: `raise_for_status()` often comes just after the block.
            held = {*self._earlier_pausers, *(pauser for a in around for pauser in a.pausers)}
            # Outside a pool only the call's own retry waits, but a long wait is still logged.
            pool = next((each.pause for each in around if each.pause), Pause())
            for pauser in held or [pool.extend]:
                pauser(seconds)

    def _update(self) -> None:
        idle = self.waiting or 0 < self.parts == self.idle_parts
        if idle != self.idle and not self.ended:
            self.idle = idle
            if self.on_change:
                self.on_change()
            for whole in self._part_of:
                whole.idle_parts += 1 if idle else -1
                whole._update()
