"""What an exercise is made of."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from ..simulation.clock.loop import VirtualLoop
from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy
from ..simulation.scenarios.scenario import Scenario


@dataclass(frozen=True)
class Case:
    story: str  # completes "With ..."
    scenario: Scenario
    options: dict[str, Any] = field(default_factory=dict)  # in the order of the parameters
    needs: str | None = None  # skipped for a function that has no parameter of this name


class Finding(NamedTuple):
    cause: str  # the kind of mistake, in a few fixed words
    text: str


class Caught(Exception):
    """A mistake so plain that the run is stopped on the spot."""

    def __init__(self, cause: str, text: str) -> None:
        super().__init__(text)
        self.finding = Finding(cause, text)
        cast(VirtualLoop, asyncio.get_running_loop()).abort(self)  # past any `except` of theirs


# Given the attendee's run, the reference's run and the case, says what is wrong or nothing.
Rule = Callable[[Run, Run, Case], Finding | None]


@dataclass(frozen=True)
class Exercise:
    reference: Strategy
    cases: tuple[Case, ...]
    rules: tuple[Rule, ...]  # causes before their effects: the first finding is reported
    first_argument: Callable[[Any], object] = lambda service: service.tasks()
