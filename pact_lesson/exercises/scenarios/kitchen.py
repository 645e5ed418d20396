"""Tea and coffee."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

from ...control.arguments import Task
from ...simulation.scenarios.scenario import Report
from ..parts import Finding
from ..running.loop import stop_here
from ..words import brief
from .script import Scripted

DRINKS = ("tea", "coffee")


@dataclass(frozen=True, repr=False)
class Kitchen(Scripted):
    durations: tuple[float, ...]  # for each drink that is wanted
    served: str = "{}"

    verb = "brewed"

    @property
    def size(self) -> int:
        return len(self.durations)

    def tasks(self) -> list[Task[str]]:
        return [partial(self.brew, drink) for drink in DRINKS[: self.size]]

    def report(self, duration: float) -> Report:
        report = super().report(duration)
        return report._replace(load=replace(report.load, label="drinks\nbrewing"))

    async def brew(self, drink: str) -> str:
        if drink not in (wanted := DRINKS[: self.size]):
            names = " or ".join(map(repr, wanted))
            text = f"`brew` was given {brief(drink)}. This exercise needs {names}."
            stop_here(Finding("wrong argument", text))
        with self.recorder.call(DRINKS.index(drink)):
            await asyncio.sleep(self.durations[DRINKS.index(drink)])
        return self.served.format(drink)
