"""One try at a call, which first waits for its turn and is then open until it ends.

`with_limits` makes an Attempt for each try, and a slot makes one for its block. A task may make
calls of its own, so each Attempt knows the ones around it.
"""

import asyncio
import sys
from collections.abc import Callable, Hashable, Mapping
from contextvars import ContextVar
from typing import Any, Protocol, Self, cast

from ._pause import Pause
from ._waits import own_wait
from ._worker import Worker, let_cancellations_arrive
from .errors import OTHER_COPY, Paused, mixed_copies, with_causes
from .retry import MAX_WAIT

REMEMBERED = 100  # how many errors of its inner attempts an attempt remembers
# Child tasks inherit context variables, so they know which attempt they were started in.
current: ContextVar["Attempt | None"] = ContextVar("attempt", default=None)


class HeldSlot(Protocol):
    """What an attempt needs to know of the slot that its call holds."""

    @property
    def rates(self) -> tuple[Hashable, ...]: ...
    def apply_retry_after(self, seconds: float) -> None: ...
    def failed_after_its_block(self, error: Exception) -> None: ...


class Attempt:
    # Most attempts keep these defaults, and a class attribute costs nothing to set up.
    is_waiting = ended = False
    slot: HeldSlot | None = None
    open = waiting = 0  # the calls inside this attempt that are open, and that wait for their turn
    on_change: Callable[[], object] | None = None  # called when those two numbers have changed
    _around: tuple["Attempt", ...] = ()  # the innermost first
    _inside = 0  # the attempts directly inside this one
    _counted_as = (False, False)  # open and waiting, in the attempts around this one
    _last_slots: Mapping[Hashable, HeldSlot] = {}  # by their rates
    _errors_dealt_with: tuple[BaseException, ...] = ()

    def __init__(self, max_wait: float | None = None, worker: Worker | None = None) -> None:
        """Only a pool's own attempts have a `worker`."""
        self.worker, self._max_wait = worker, max_wait
        self.task = worker.task if worker else cast("asyncio.Task[Any]", asyncio.current_task())
        if outer := current.get():
            # A thread or a simulation inherits the context too, but is no part of the call.
            loop = asyncio.get_running_loop()
            self._around = tuple(each for each in outer.outwards() if each.task.get_loop() is loop)
        elif OTHER_COPY in sys.modules and _is_inside_the_other_copy():
            raise mixed_copies()

    def __enter__(self) -> Self:
        current.set(self)
        if self._around:
            self._around[0]._inside += 1
            self._recount()
            self._around[0]._recount()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception):
            self.failed(error)
            self._errors_dealt_with = ()  # each error's traceback leads back here
        self.ended = True
        if self._around:
            self._around[0]._inside -= 1
            self._around[0]._recount()
            self._recount()
            if self.slot:
                self._become_the_last_slot(self.slot)

    def outwards(self) -> list["Attempt"]:
        """This attempt and those around it, as far as they are still going on."""
        return [each for each in (self, *self._around) if not each.ended]

    @property
    def max_wait(self) -> float:
        """That of the nearest Retry."""
        given = (each._max_wait for each in self.outwards() if each._max_wait is not None)
        return next(given, MAX_WAIT)

    def is_held_back(self) -> bool:
        """Whether `wait_for_the_pools` has anything to do."""
        if not self._around:
            return bool(self.worker and self.worker.pause.until)
        return any(worker.is_overdue or worker.pause.until for worker in self._workers())

    async def wait_for_the_pools(self, backoff: float = 0) -> None:
        """Begin to wait: for the backoff, and then until no pool around the call is paused."""
        self.is_waiting = True
        self._recount()
        if backoff or self.is_held_back():
            for worker in self._workers():
                if worker.is_overdue:
                    worker.cancel_as_overdue()
                    await let_cancellations_arrive()
            if backoff:
                await asyncio.sleep(backoff)
            while seconds := self.pause_left():
                await asyncio.sleep(seconds)

    def pause_left(self) -> float:
        pauses = [worker.pause for worker in self._workers() if worker.pause.until]
        return max(pause.seconds_left(self.max_wait) for pause in pauses) if pauses else 0

    def begin_the_call(self) -> None:
        self.is_waiting = False
        self._recount()

    def failed(self, raised: Exception) -> None:
        """Apply the error's Retry-After, unless an attempt inside this one has done so.

        It pauses the rates whose slots the call holds, or else the last that this attempt used,
        or else its pool.
        """
        errors = with_causes(raised)
        new = [e for e in errors if not any(e is known for known in self._errors_dealt_with)]
        for each in (outwards := self.outwards()):
            each._errors_dealt_with = (*each._errors_dealt_with[-REMEMBERED:], *new)
        slots = [each.slot for each in outwards if each.slot]
        if not slots:  # `raise_for_status()` often comes just after the slot's block
            slots = list(self._last_slots.values())
            for slot in slots if len(new) == len(errors) else ():
                slot.failed_after_its_block(raised)
        if seconds := max((own_wait(e) for e in new if not isinstance(e, Paused)), default=0):
            for slot in slots:
                slot.apply_retry_after(seconds)
            if not slots:
                # Outside a pool only the call's own retry waits, but a long wait is still logged.
                pause = next((worker.pause for worker in self._workers()), Pause())
                pause.apply_retry_after(seconds)

    def _workers(self) -> list[Worker]:
        return [each.worker for each in (self, *self._around) if each.worker and not each.ended]

    def _recount(self) -> None:
        """An attempt with others inside it doesn't count as open, since they are its calls."""
        if not self._around:
            return
        is_waiting = self.is_waiting and not self.ended
        is_open = not (self.is_waiting or self.ended or self._inside)
        (was_open, was_waiting), self._counted_as = self._counted_as, (is_open, is_waiting)
        for each in self._around:
            each.open += is_open - was_open
            each.waiting += is_waiting - was_waiting
            if each.on_change:
                each.on_change()

    def _become_the_last_slot(self, slot: HeldSlot) -> None:
        slots = {**self._last_slots, slot.rates: slot}
        for each in self._around:
            # Child tasks run side by side, so each of them may have used the last slot.
            each._last_slots = slots if each.task is self.task else {**each._last_slots, **slots}


def innermost_attempt() -> Attempt:
    """Of the attempts that the calling code is in, of which there must be one."""
    return cast(Attempt, current.get()).outwards()[0]


def _is_inside_the_other_copy() -> bool:
    module = sys.modules.get(f"{OTHER_COPY}._attempt")
    return bool(module and (attempt := module.current.get()) and attempt.outwards())
