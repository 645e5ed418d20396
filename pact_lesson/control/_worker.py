"""One worker of a pool, as the calls of its task see it."""

import asyncio
from typing import TYPE_CHECKING, Any, cast

from ._pause import Pause

if TYPE_CHECKING:
    from ._attempt import Attempt

TURNS = 10  # a cancellation takes a turn of the loop for each TaskGroup or pool on its way


class Worker:
    def __init__(self, pause: Pause) -> None:
        self.task = cast(asyncio.Task[Any], asyncio.current_task())
        self.pause = pause  # the pool's, which all its workers share
        self.attempt: Attempt | None = None  # the latest one
        self.has_called = False  # whether the function of its present task has been called
        self.is_stopping = False  # the pool is stopping, so it makes no further attempt
        self.is_overdue = False  # the time that a gentle stop gives the task is over
        self._was_cancelled = False

    @property
    def is_in_a_call(self) -> bool:
        return bool(self.attempt and not (self.attempt.ended or self.attempt.is_waiting))

    def cancel_as_overdue(self) -> None:
        """Only once, so that the task's cleanup can still take slots."""
        if not self._was_cancelled:
            self._was_cancelled = True
            self.task.cancel()


async def let_cancellations_arrive() -> None:
    """If a task around this one has just been cancelled, raise that here, before going on."""
    for _ in range(TURNS):
        await asyncio.sleep(0)
