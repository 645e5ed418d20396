"""A limit that can be found only by trying."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ...control.arguments import Task
from ...simulation.errors import Refused
from ...simulation.runs.run import Load
from ...simulation.scenarios.scenario import Report, Scenario
from ..parts import Finding
from ..running.loop import stop, stop_here
from ..words import brief

MOST_PROBES = 60


@dataclass(frozen=True, repr=False)
class HiddenLimit(Scenario):
    """A probe takes a second, and gets a row of its own."""

    limit: float
    works_above: bool = False

    verb = "probes worked"

    def works(self, value: float) -> bool:
        return value >= self.limit if self.works_above else value <= self.limit

    async def probe(self, value: float) -> bool:
        if not isinstance(value, int | float):
            text = f"`probe` was given {brief(value)}. It needs one number."
            stop_here(Finding("wrong argument", text))
        if len(self._values) >= MOST_PROBES or abs(value) > 1e100:
            stop()
        self._values.append(value)
        with suppress(Refused), self.recorder.call(len(self._values) - 1):
            await asyncio.sleep(1)
            if not self.works(value):
                raise Refused
        return self.works(value)

    @property
    def size(self) -> int:
        return 0

    def tasks(self) -> list[Task[bool]]:
        return []  # the search decides what to call

    def report(self, duration: float) -> Report:
        load, values = Load.of_spans(self.recorder.spans()), self._values
        return Report(len(values), len(self.recorder.succeeded), load, {"values": values})

    @cached_property
    def _values(self) -> list[float]:
        return []
