"""The workers behind `pool`, `stream` and `resumable`, and how they stop."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Generic, Self

from ._context import in_own_context
from ._group import Group
from ._pause import Pause
from ._source import Source, Tasks
from ._tally import Tally
from ._worker import Worker
from .arguments import T, Task, whole
from .limits import Limits, make_attempts
from .retry import why_fatal

log = logging.getLogger(__package__)
GRACE = 30  # seconds after a gentle stop in which a task may still make calls
LONGEST_CALL = 600  # seconds more for a call that is open then, unless the timeout is longer


class Driver(Group, Generic[T]):
    """Runs the tasks inside its `async with` block, and tells `on_outcome` how each has ended.

    `on_outcome` gets the task's index, and its value or its error. It may return something for
    the worker to wait for, before that worker takes another task.
    """

    def __init__(
        self,
        tasks: Tasks[T],
        concurrency: int,
        limits: Limits,
        on_outcome: Callable[[int, Any, Exception | None], Awaitable[object] | None],
        fail_fast: bool,
        failures_in_a_row: int | None,
        results: Mapping[int, Any] | None = None,
    ) -> None:
        super().__init__(fail_fast)
        self.concurrency = whole("concurrency", concurrency)
        self.source = Source(tasks, self)  # one iterator, shared by all the workers
        self.tally = Tally(self, results, failures_in_a_row)
        self._limits, self._on_outcome, self._pause = limits, on_outcome, Pause()
        self._workers: list[Worker] = []
        self._started = 0  # workers, some of which may not have had their first turn
        self._deadlines: list[asyncio.TimerHandle] = []

    async def __aenter__(self) -> Self:
        self.source.open()
        self._start_workers(1)
        return self

    def _start_workers(self, wanted: int) -> None:
        while self._started < min(wanted, self.concurrency):
            self._started += 1
            self.start(self._work)

    async def _work(self) -> None:
        self._workers.append(worker := Worker(self._pause))
        turn: Awaitable[object] | None = None

        async def run(index: int, task: Task[T]) -> None:
            nonlocal turn
            value, error, worker.has_called = None, None, False
            try:
                value = await make_attempts(task, self._limits, worker)
                self.tally.succeeded()
            except BaseException as raised:
                error = self.tally.failed(index, raised, worker.has_called)
            try:
                turn = self._on_outcome(index, value, error)
            except Exception as trouble:  # such as a full disk
                self.fail(trouble)
            if error is not None:
                self._give_up_if_need_be(index, error)

        try:
            async for index, task in self.source:
                if self._started < self.concurrency:  # workers start only as tasks turn up
                    self._start_workers(2 * index + 2)
                await in_own_context(run(index, task))
                if turn and not self.stopping:
                    await turn
        finally:
            self.source.close()

    def _give_up_if_need_be(self, index: int, error: Exception) -> None:
        if self.fail_fast:
            self.tally.give_up(index, error)  # stops the other workers
        elif why := why_fatal(error, self._limits.max_wait) or self.tally.count_failure(index):
            self.tally.give_up(index, error, why)

    def stop(self, cancel_calls: bool) -> None:
        """Start no task and no retry. Without `cancel_calls`, the tasks that have begun go on."""
        is_new = not self.stopping
        super().stop(cancel_calls)
        for worker in self._workers:
            worker.is_stopping = True
        if is_new and not cancel_calls:
            idle = [worker.task for worker in self._workers if not worker.is_in_a_call]
            for task in filter(None, (*idle, self.source.reader)):
                self.cancel(task)
            later = asyncio.get_running_loop().call_later
            last = GRACE + max(LONGEST_CALL, self._limits.timeout or 0)
            self._deadlines = [
                later(GRACE, self._end_the_grace),
                later(last, self._cancel_the_rest),
            ]

    def _end_the_grace(self) -> None:
        """From now on, a task is cancelled as soon as it wants another call."""
        for worker in self._workers:
            if worker.attempt and not self.was_cancelled(worker.task):
                worker.is_overdue = True
                if worker.attempt.waiting:
                    worker.cancel_as_overdue()

    def _cancel_the_rest(self) -> None:
        """A task that polls without slots looks like one open call, and would never end."""
        if left := [worker.task for worker in self._workers if not worker.task.done()]:
            log.warning("Cancelling %d tasks that are still running long after the stop", len(left))
            for task in left:
                task.cancel()

    async def __aexit__(self, kind: object, leaving: BaseException | None, _: object) -> None:
        try:
            await super().__aexit__(kind, leaving, _)
        finally:
            for deadline in self._deadlines:
                deadline.cancel()
