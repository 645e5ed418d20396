"""One function on one case -> the first thing that is wrong, with causes before their effects."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..simulation.errors import from_service
from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy
from . import breakdowns, habits
from .parts import Case, CaseResult, Exercise, Finding
from .rules.outcome import escaped
from .running.answer_run import AnswerRun, run_answer
from .running.loop import CheckingLoop


class JudgedCase(NamedTuple):
    finding: Finding | None
    attempt: AnswerRun
    trial: CaseResult


class ReferenceRun(NamedTuple):
    run: Run
    steps: int  # of the event loop
    rates: list[str]

    def loop_for_an_answer(self, case: Case, most_steps: float = math.inf) -> CheckingLoop:
        return CheckingLoop(case.scenario.seed, 3 * self.run.end + 70, most_steps)


@cache
def expected(exercise: Exercise, case: Case) -> ReferenceRun:
    solved = run_answer(exercise.solution, exercise, case, CheckingLoop(case.scenario.seed))
    return ReferenceRun(solved.run, solved.loop.steps, solved.rates)


@cache
def all_cases(exercise: Exercise) -> list[Case]:
    """The exercise's own, and then those that every exercise has."""
    for case in exercise.cases:
        run = expected(exercise, case).run
        if run.error is None and any(span.end > span.start for span in run.spans):
            return [*exercise.cases, *habits.cases(case, run)]
    return exercise.cases


def judge(
    function: Strategy, exercise: Exercise, case: Case, most_steps: float = math.inf
) -> JudgedCase:
    right = expected(exercise, case)
    loop = right.loop_for_an_answer(case, most_steps)
    tried = run_answer(function, exercise, case, loop, labels=right.run.labels)
    labels = tried.run.labels

    def names(rows: Sequence[int]) -> object:
        return exercise.names([labels[row] for row in rows] if labels else rows)

    seen = loop.observed(tried.run.error)
    trial = CaseResult(
        case, tried.run, right.run, names, loop.stuck, tried.rates, right.rates, seen, tried.given
    )
    return JudgedCase(next(filter(None, _findings(exercise, trial, loop)), None), tried, trial)


def _findings(
    exercise: Exercise, trial: CaseResult, loop: CheckingLoop
) -> Iterator[Finding | None]:
    if not trial.case.is_ordinary:
        yield habits.bad_habit(trial)
        yield from (rule(trial) for rule in exercise.cleanup)
        return
    yield breakdowns.breakdown(trial, loop)
    yield from (rule(trial) for rule in exercise.rules)
    if not from_service(trial.run.error):  # some exercises let the service's errors out
        yield escaped(trial)
    yield breakdowns.forgotten(trial)
