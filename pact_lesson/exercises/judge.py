"""One function on one case -> the first thing that is wrong, with causes before their effects."""

import ast
import asyncio
import datetime
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from typing import Any, NamedTuple

from ..simulation.errors import Deadlock, Endless, from_service
from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy
from ..simulation.steps.forgotten import unstarted
from . import source
from .explaining import awaits, blanks, crashes, leads, stalls, suspects
from .explaining.awaits import Unawaited
from .parts import Case, Exercise, Finding, Trial
from .running.attempt import Attempt, Forgotten, attempt
from .running.loop import Stopped
from .running.swap import swapped
from .scenarios.script import OtherError

REAL_CLOCKS = ("perf_counter", "now")
GLANCE = 0.002  # seconds after a moment, when everything that was due then has happened


class Judgement(NamedTuple):
    finding: Finding | None
    printed: str
    trial: Trial | None = None  # unless its timeline would not show what went wrong


@cache
def expected_run(exercise: Exercise, case: Case) -> Run:
    return attempt(exercise.reference, exercise, case).run


def judge(function: Strategy, exercise: Exercise, case: Case, forgotten: Forgotten) -> Judgement:
    theirs, trial = _try(function, exercise, case)
    symptom = _breakdown(theirs, trial) or _broken_rule(exercise, trial)
    if symptom is None:
        return Judgement(None, theirs.printed, trial)
    unawaited = [*forgotten.seen, *filter(None, map(Unawaited.of, unstarted()))]
    if slip := _slip(theirs, trial, unawaited) or _wrong_clock(exercise, trial):
        return Judgement(leads.follow(slip, trial) or slip, theirs.printed)
    finding = leads.follow(symptom, trial) or _with_its_line(symptom, exercise, trial)
    return Judgement(finding, theirs.printed, None if _is_bug(trial.run.error) else trial)


def _with_its_line(finding: Finding, exercise: Exercise, trial: Trial) -> Finding:
    """Without a lead, where their work was started or their function waited."""
    if finding.cause == "work left running" and trial.strays:
        return finding.adding("The unfinished work was started here:", trial.strays[0])
    if finding.moment is None:
        return finding
    # Run it again, because noting every wait of every run would be slow.
    again = attempt(
        trial.function, exercise, trial.case, trial.run.end + 1, finding.moment + GLANCE
    )
    return leads.waiting(finding, again.seen)


def _try(function: Strategy, exercise: Exercise, case: Case) -> tuple[Attempt, Trial]:
    expected = expected_run(exercise, case)
    theirs = attempt(function, exercise, case, horizon=3 * expected.end + 70)
    return theirs, Trial(
        function, case, theirs.run, expected, exercise.noun, theirs.loop.stuck, theirs.strays
    )


def _broken_rule(exercise: Exercise, trial: Trial) -> Finding | None:
    return next(filter(None, (rule(trial) for rule in exercise.rules)), None)


def _breakdown(theirs: Attempt, trial: Trial) -> Finding | None:
    """Why the function didn't get to its end, if it didn't."""
    error, cut_short = trial.run.error, theirs.loop.cut_short
    if isinstance(error, Stopped):
        return error.finding
    if isinstance(error, Deadlock):
        return stalls.real_wait(cut_short) if cut_short else stalls.deadlock(trial)
    if isinstance(error, Endless):
        return stalls.endless(trial, cut_short)
    return next((crashes.explain(bug, trial, []) for bug in _crashes(trial)), None)


def _slip(theirs: Attempt, trial: Trial, unawaited: list[Unawaited]) -> Finding | None:
    """A slip of the language that lies behind whatever was seen."""
    function, run = trial.function, trial.run
    bugs = [*_hidden(theirs), *_crashes(trial)]
    returned = list(awaits.flattened(run.results))
    gathers = [Unawaited(place, "gather") for place in theirs.gathers]
    loose = any(map(asyncio.isfuture, returned)) or any("uture" in str(bug) for bug in bugs)
    for gather in gathers:
        if gather.is_dropped() or (loose and gather.call()):
            return awaits.missing(gather)
    if isinstance(run.error, Stopped) and (finding := run.error.finding):
        if finding.cause == "not called" and (slip := suspects.lambda_without_a_call(function)):
            return slip
        mentions = [
            p for p, n in source.written(function) if getattr(n, "attr", 0) == finding.about
        ]
        return finding.at(
            *finding.places, *source.leading_to(list(finding.stack), function), *mentions[:1]
        )
    if dropped := [made for made in unawaited if made.is_dropped()]:
        return awaits.missing(dropped[0])
    for bug in bugs:
        if isinstance(bug, NotImplementedError):
            return blanks.placeholder(bug)
        if re.search("await|NotATask", repr(bug)) and (
            slip := suspects.lambda_without_a_call(function)
        ):
            return slip
        return crashes.explain(bug, trial, unawaited)
    if finding := awaits.in_results(trial):
        return finding
    interrupted = run.error and len(theirs.loop.tasks) > 1  # those tasks may have had no turn yet
    if unawaited and trial.expected.spans and not run.spans and not interrupted:
        return awaits.missing(unawaited[0])
    return suspects.uncalled_method(function)


def _crashes(trial: Trial) -> Iterator[BaseException]:
    """The bugs that came out of the function."""
    for error in _leaves(trial.run.error):
        if isinstance(error.__cause__, asyncio.CancelledError) and not from_service(error):
            yield error.__cause__
        elif isinstance(error, NotImplementedError) or (
            _is_bug(error)
            and not isinstance(error, Stopped | Deadlock | Endless)
            and not (trial.expected.error and crashes.is_deliberate(error))  # the rules judge it
        ):
            yield error


def _hidden(theirs: Attempt) -> Iterator[BaseException]:
    """The bugs that ended a child task or a callback, or were collected as results."""
    loop = theirs.loop
    died = [task.exception() for task in loop.tasks if task.done() and not task.cancelled()]
    for each in (*died, *loop.errors, *awaits.flattened(theirs.run.results)):
        for error in _leaves(each):
            raised = isinstance(error, Exception) and error.__traceback__
            ours = isinstance(error, Stopped)
            if raised and not ours and _is_bug(error) and not crashes.is_deliberate(error):
                yield error


def _leaves(error: object) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _leaves(inner)
    elif isinstance(error, BaseException):
        yield error


def _is_bug(error: BaseException | None) -> bool:
    return any(not from_service(e) and not isinstance(e, OtherError) for e in _leaves(error))


def _wrong_clock(exercise: Exercise, trial: Trial) -> Finding | None:
    """Blames a real clock only if the case passes when that clock follows the simulation."""
    readings = [
        (place, ast.unparse(node))
        for place, node in source.written(trial.function)
        if isinstance(node, ast.Name | ast.Attribute) and source.last_name(node) in REAL_CLOCKS
        if "perf_counter" in ast.unparse(node) or "datetime" in ast.unparse(node)
    ]
    if not readings:
        return None
    with ExitStack() as swaps:
        swaps.enter_context(swapped(time, "perf_counter", _counter, trial.function))
        swaps.enter_context(swapped(datetime, "datetime", _Datetime, trial.function))
        theirs, again = _try(trial.function, exercise, trial.case)
    if _breakdown(theirs, again) or _broken_rule(exercise, again):
        return None
    place, clock = readings[0]
    text = f"`{clock}` reads the real clock, which does not move while the simulation waits."
    return Finding("wrong clock", f"{text} Use `time.monotonic()`.").at(place)


def _counter() -> float:
    return time.monotonic()


class _Datetime(datetime.datetime):
    @classmethod
    def now(cls, tz: Any = None) -> "_Datetime":
        return cls.fromtimestamp(time.time(), tz)
