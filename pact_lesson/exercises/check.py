"""Runs an attendee's function on an exercise's cases, and reports the first failure."""

import inspect

from ..course.progress import record_verdict
from ..course.store import attendee_store
from ..simulation.inspection.coroutines import report_never_awaited
from ..simulation.internals import frame_at
from ..simulation.runs.strategy import Strategy
from . import blanks, solutions
from .diagnosis import diagnose
from .judge import all_cases, judge
from .lessons import find
from .parts import CaseResult, Exercise
from .running.loop import note_forgotten
from .running.quiet import quietly
from .verdict import Verdict


def check(name: str | Exercise, function: Strategy) -> Verdict:
    """Run `function` on the cases of the exercise `name`, and report the simplest that fails."""
    exercise = find(name)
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
    # The course knows an instructor's exercise by the variable that holds it in the notebook.
    variables = frame_at(1).f_globals.items()
    names = [name] if isinstance(name, str) else [key for key, each in variables if each is name]
    if verdict.cause != blanks.CAUSE and solutions.is_the_attendees(function, names):
        record_verdict(attendee_store(), names, verdict.cause)
        if verdict.passed:
            solutions.remember_pass(exercise, function)
    verdict.show_if_failed()
    return verdict


def _verdict(function: Strategy, exercise: Exercise) -> Verdict:
    attempts = []
    for case in all_cases(exercise):
        finding, attempt, trial = judged = judge(function, exercise, case)
        if finding is None:
            attempts.append(attempt)
            continue
        if finding.cause == blanks.CAUSE:
            return Verdict(function, exercise, finding=finding)
        finding, hint, idea = diagnose(function, exercise, finding, judged)
        verdict = Verdict(function, exercise, case, finding, hint, idea, printed=attempt.printed)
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
