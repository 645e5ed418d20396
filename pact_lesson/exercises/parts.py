"""What an exercise is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy
from ..simulation.scenarios.scenario import Scenario
from .source import Place


@dataclass(frozen=True, eq=False)
class Case:
    about: str  # completes "With ..."
    scenario: Scenario
    options: dict[str, Any] = field(default_factory=dict)  # in the order of the parameters
    twists: int = 0  # how many unusual things it has, such as a failure or an empty list
    cancel_at: float | None = None  # when the whole job is cancelled

    @property
    def story(self) -> str:
        return self.about + "".join(f", {name}={value!r}" for name, value in self.options.items())


class Finding(NamedTuple):
    cause: str  # the kind of mistake, in a few fixed words
    text: str  # continues "With ...: "
    places: tuple[Place, ...] = ()
    about: str = ""  # a method's name: the place is where their code mentions it
    stack: tuple[Place, ...] = ()  # their lines that were running, if the run was stopped there
    moment: float | None = None  # from when their function waited, and should not have

    def at(self, *places: Place | None) -> "Finding":
        return self._replace(places=tuple(dict.fromkeys(filter(None, places))))

    def adding(self, sentence: str, *places: Place | None) -> "Finding":
        return self._replace(text=f"{self.text} {sentence}").at(*self.places, *places)


class Wait(NamedTuple):
    """Where one asyncio task stood."""

    places: list[Place]  # the attendee's lines, from the outermost
    inside: str  # the innermost function, such as "Semaphore.acquire"
    on: str = ""  # the function that the last of those lines awaits


@dataclass(frozen=True)
class Trial:
    """One case, as the attendee's function ran it and as a right answer does."""

    function: Strategy
    case: Case
    run: Run
    expected: Run
    noun: str
    stuck: list[Wait]  # the tasks that were still waiting when nothing more could happen
    strays: list[Place]  # where the asyncio tasks were made that outlived the function


Rule = Callable[[Trial], Finding | None]


@dataclass(frozen=True, eq=False)
class Exercise:
    reference: Strategy
    cases: list[Case]
    rules: tuple[Rule, ...]  # causes before their effects: the first finding is reported
    first_argument: Callable[[Any], object] = lambda service: service.tasks()
    noun: str = "task"  # what a message calls one row of the timeline
    labels: tuple[str, ...] = ()  # the rows' names, if they have any
    score: Callable[[list[Run]], str] | None = None  # what to say of the runs, after a pass

    def simplest_first(self) -> list[Case]:
        return sorted(self.cases, key=lambda case: (case.twists, case.scenario.size))
