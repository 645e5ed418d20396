"""Scenarios in which every duration and failure is set, so that a mistake has one reading."""

import asyncio
from collections import Counter
from collections.abc import Awaitable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial

from ..control.arguments import Task
from ..simulation.errors import QuotaExceeded, Refused, ServiceError
from ..simulation.runs.run import Load
from ..simulation.scenarios.scenario import Report, Scenario
from .exercise import Caught

# Out of alphabetical order, so that sorting the results doesn't pass for keeping their order.
WORDS = ("tea", "fig", "oak", "ant", "yam", "elk", "owl", "bee", "rye", "cod", "ivy")


@dataclass(frozen=True, repr=False)
class Script(Scenario):
    durations: tuple[float, ...]
    _: KW_ONLY
    failing: tuple[int, ...] = ()  # raise when their time is up
    broken: tuple[int, ...] = ()  # raise when called, before there is anything to await
    refusals: tuple[float | None, ...] = ()  # each task's first calls, by their retry_after
    cleanup: float = 0  # seconds that a cancelled task takes to stop

    @property
    def size(self) -> int:
        return len(self.durations)

    def tasks(self) -> list[Task[str]]:
        return [partial(self._call, task) for task in range(len(self.durations))]

    def report(self, duration: float) -> Report:
        load = Load.of_spans(self.recorder.spans())
        return Report(len(self.durations), len(self.recorder.succeeded), load, {})

    def _call(self, task: int) -> Awaitable[str]:
        if task in self.broken:
            with self.recorder.call(task):
                raise ServiceError(f"task {task} failed")
        return self.task(task)

    async def task(self, task: int) -> str:
        with self.recorder.call(task):
            attempt = self._calls[task]
            self._calls[task] += 1
            try:
                await asyncio.sleep(self.durations[task])
            except asyncio.CancelledError:
                if self.cleanup:
                    await asyncio.sleep(self.cleanup)
                raise
            if attempt < len(self.refusals):
                raise QuotaExceeded(retry_after=self.refusals[attempt])
            if task in self.failing:
                raise ServiceError(f"task {task} failed")
        return WORDS[task % len(WORDS)]

    @cached_property
    def _calls(self) -> Counter[int]:
        return Counter()


@dataclass(frozen=True, repr=False)
class HiddenLimit(Scenario):
    """A probe that takes a second and works up to `limit`. Each one gets a row."""

    limit: float

    verb = "probes worked"

    async def probe(self, value: float) -> bool:
        if self._values.count(value) >= 20:
            text = f"it probed {value:g} again and again, so the search has stopped moving."
            raise Caught("no end", f"{text} Does each round change a bound? `//` rounds down.")
        if len(self._values) >= 200:
            raise Caught("too many probes", "it was stopped after 200 probes. Halve, or double.")
        self._values.append(value)
        try:
            with self.recorder.call(len(self._values) - 1):
                await asyncio.sleep(1)
                if value > self.limit:
                    raise Refused
        except Refused:
            return False
        return True

    @property
    def size(self) -> int:
        return 0

    def tasks(self) -> list[Task[bool]]:
        return []  # the search decides what to call

    def report(self, duration: float) -> Report:
        load, facts = (
            Load.of_spans(self.recorder.spans()),
            {"values": self._values, "limit": self.limit},
        )
        return Report(len(self._values), len(self.recorder.succeeded), load, facts)

    @cached_property
    def _values(self) -> list[float]:
        return []
