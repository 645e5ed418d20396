"""Tasks that do exactly what their script says."""

import asyncio
import copy
from collections.abc import Callable, Coroutine
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from ..control.arguments import Task
from ..simulation.errors import ServiceError
from ..simulation.runs.run import Load
from ..simulation.scenarios.scenario import Scenario, ServiceReport

# Out of alphabetical order, so that sorting the results doesn't pass for keeping their order.
WORDS = ("tea", "fig", "oak", "ant", "yam", "elk", "owl", "bee", "rye", "cod", "ivy")
AnyTask = Callable[[], Coroutine[Any, Any, Any]]
Tasks = list[AnyTask]


class OtherError(Exception):
    """A task's failure that is not a ServiceError."""


@dataclass(frozen=True, repr=False)
class Scripted(Scenario):
    """A scenario whose only load is the number of calls that are running."""

    def tasks(self) -> list[Task[Any]]:
        return []  # for a service that is handed over whole

    def report(self, duration: float) -> ServiceReport:
        load = Load.of_spans(self.recorder.spans())
        return ServiceReport(self.size, len(self.recorder.succeeded), load, {})


@dataclass(frozen=True, repr=False)
class Script(Scripted):
    durations: tuple[float, ...]  # a task of 0 seconds never waits
    _: KW_ONLY
    results: tuple[object, ...] = WORDS  # repeated, if there are more tasks
    failing: tuple[int, ...] = ()  # raise when their time is up
    error: type[Exception] = ServiceError
    cleanup: float = 0  # seconds that a cancelled task takes to stop
    in_transit: bool = False  # whether every other call arrives only just before its reply
    groups: tuple[int, ...] = ()  # the lengths of the lists, where tasks come in several

    @property
    def size(self) -> int:
        return len(self.durations)

    def tasks(self) -> list[Task[Any]]:
        return [partial(self.task, task) for task in range(self.size)]

    def ranges(self) -> list[range]:
        return [range(*ends) for ends in pairwise(accumulate(self.groups, initial=0))]

    def lists(self) -> list[list[Task[Any]]]:
        tasks = self.tasks()
        return [[tasks[task] for task in group] for group in self.ranges()]

    async def task(self, task: int) -> Any:
        with self.recorder.call(task):
            try:
                if self.durations[task]:
                    await asyncio.sleep(self.durations[task])
            except asyncio.CancelledError:
                if self.cleanup:  # the later tasks take longer, so waiting for one isn't enough
                    await asyncio.sleep(self.cleanup * (1 + task / self.size))
                raise
            if task in self.failing:
                raise self.error(f"task {task} failed")
        return copy.copy(self.results[task % len(self.results)])
