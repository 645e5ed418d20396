"""What an exercise is made of, and what judging an answer gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..i18n import Message
from ..simulation.inspection.source import Place
from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy
from ..simulation.scenarios.scenario import Scenario
from .ideas import Idea


@dataclass(frozen=True, eq=False)
class Case:
    about: tuple[Message | str, ...]  # short descriptions, such as "7 tasks". A str is code
    scenario: Scenario
    options: dict[str, Any] = field(default_factory=dict)  # in the order of the parameters
    twists: int = 0  # how many unusual things it has, such as a failure or an empty list
    cancel_at: float | None = None  # when the whole job is cancelled
    surprise: int | None = None  # which call, counted from 0, raises an error that nobody expects
    then: dict[str, Any] | None = None  # the options of a second call, after the first has ended
    alongside: tuple[dict[str, Any], ...] = ()  # the options of other calls, made at the same time

    @property
    def is_ordinary(self) -> bool:
        return self.cancel_at is None and self.surprise is None


class Finding(NamedTuple):
    """Something that was seen, or proved, about an answer."""

    cause: str  # the kind of mistake. It is an id, and is translated only to be shown
    texts: tuple[Message, ...]
    places: tuple[Place, ...] = ()
    idea: Idea | None = None  # that the attendee has got wrong
    in_picture: bool = True  # whether the two timelines show it

    @property
    def id(self) -> str:
        return self.texts[0].id if self.texts else self.cause

    def and_says(self, *texts: Message) -> "Finding":
        return self._replace(texts=(*self.texts, *texts))

    def at(self, *places: Place | None) -> "Finding":
        return self._replace(places=tuple(dict.fromkeys(filter(None, places))))


def found(
    cause: str, *texts: Message | None, idea: Idea | None = None, in_picture: bool = True
) -> Finding:
    """Give the cause as a literal, so that the catalogues find it."""
    return Finding(cause, tuple(filter(None, texts)), (), idea, in_picture)


class TaskPosition(NamedTuple):
    """Where one asyncio task stood."""

    places: list[Place]  # the attendee's lines, from the outermost
    inside: tuple[str, ...] = ()  # the functions that it is in, such as "Semaphore.acquire"


class Observed(NamedTuple):
    """What a function did with asyncio, apart from its calls to the service."""

    made_tasks: int
    tasks_overlapped: bool  # whether it made an asyncio task while its last one was unfinished
    has_forgotten: bool  # whether it made a coroutine that never ran
    semaphores: list[tuple[int, int]]  # for each that it made: its slots, and those free at the end


Names = Callable[[Sequence[Any]], object]  # Turns rows into words, such as "tasks 3 and 4"


@dataclass(frozen=True)
class CaseResult:
    """One case, as the attendee's function ran it and as a right answer does."""

    case: Case
    run: Run
    expected: Run
    names: Names
    stuck: list[TaskPosition]  # the tasks that were still waiting when nothing more could happen
    rates: list[str]  # each Rate from which the function took a slot, as code
    expected_rates: list[str]
    seen: Observed
    given: Any  # the function's first argument, as the function left it

    def name(self, row: int) -> object:
        return self.names([row])


Rule = Callable[[CaseResult], Finding | None]


@dataclass(frozen=True, eq=False)
class Exercise:
    solution: Strategy
    cases: list[Case]  # the simplest first
    rules: Sequence[Rule]  # causes before their effects: the first finding is reported
    cleanup: Sequence[Rule]  # these hold even after a cancellation or an unexpected error
    first_argument: Callable[[Any], object]  # made from the scenario
    names: Names
    labels: tuple[str, ...]  # of the rows in the timeline, if they have any
    score: Callable[[list[Run]], Message] | None  # what to say of the runs, after a pass
