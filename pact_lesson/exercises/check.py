"""Runs an attendee's function on an exercise's cases, and reports the first failure."""

import difflib
import inspect

from ..course.progress import record_verdict
from ..course.store import attendee_store
from ..simulation.inspection.coroutines import report_never_awaited
from ..simulation.runs.strategy import Strategy, name_of
from . import blanks
from .judge import all_cases, judge
from .lessons import catalog
from .parts import CaseResult, Exercise
from .repair.search import prove
from .replay import diagnose_by_replay
from .running.loop import note_forgotten
from .running.quiet import quietly
from .verdict import Verdict


def check(name: str | Exercise, function: Strategy) -> Verdict:
    """Run `function` on the cases of the exercise `name`, and report the simplest that fails."""
    exercise = _exercise(name)
    if not callable(function):
        if inspect.iscoroutine(function):
            function.close()
        example = f": check({name!r}, {name})" if isinstance(name, str) else "."
        raise TypeError(f"Give the function itself, without brackets{example}")
    if blank := blanks.unfilled(function):
        verdict = Verdict(function, exercise, finding=blank)
    else:
        # Python can't reach our hook if it collects a coroutine inside a named tuple's `__new__`.
        # It warns then, so the whole check is quiet, and not only each run.
        with quietly(), report_never_awaited(note_forgotten):
            verdict = _verdict(function, exercise)
    if verdict.cause != blanks.CAUSE:
        record_verdict(
            attendee_store(),
            name if isinstance(name, str) else None,
            name_of(function),
            verdict.cause,
        )
    verdict.show_if_failed()
    return verdict


def _exercise(name: str | Exercise) -> Exercise:
    if isinstance(name, Exercise):
        return name
    if not isinstance(name, str):
        raise TypeError('The name of the exercise comes first, in quotes: check("name", function)')
    if name not in (known := catalog()):
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(known)}."
        raise ValueError(f"There is no exercise called {name!r}. {hint}")
    return known[name]


def _verdict(function: Strategy, exercise: Exercise) -> Verdict:
    attempts = []
    for case in all_cases(exercise):
        finding, attempt, trial = judge(function, exercise, case)
        if finding is None:
            attempts.append(attempt)
            continue
        if finding.cause == blanks.CAUSE:
            return Verdict(function, exercise, finding=finding)
        finding, clue, kinds = diagnose_by_replay(function, exercise, finding, trial, attempt)
        suspected = finding.at(*finding.places, *(clue.places if clue else ()))
        proof = prove(function, exercise, case, suspected, kinds)
        hint, clue = (proof.hint, None) if proof else (None, clue)
        verdict = Verdict(function, exercise, case, finding, hint, clue, printed=attempt.printed)
        if not finding.in_picture or not _is_legible(trial):
            return verdict
        return verdict.with_timelines(trial.run, trial.expected)
    runs = [attempt.run for attempt in attempts[: len(exercise.cases)]]
    score = exercise.score(runs) if exercise.score else None
    return Verdict(function, exercise, score=score, printed=attempts[0].printed)


def _is_legible(trial: CaseResult) -> bool:
    """Whether both runs have something to show on the same axes."""
    run, expected = trial.run, trial.expected
    calls_fit = 0 < len(run.spans) <= 10 * len(expected.spans)
    return calls_fit and 0 < run.end <= 15 * expected.end
