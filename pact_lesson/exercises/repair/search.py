"""Tries edits, the likeliest first, until one passes every case or the budget is spent."""

import ast
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from types import CodeType, FunctionType
from typing import NamedTuple

from ...i18n import say
from ...simulation.errors import from_service
from ...simulation.inspection.source import Place
from ...simulation.runs.strategy import Strategy
from ..judge import all_cases, expected, judge
from ..parts import Case, Exercise, Finding
from ..rules.timing import calls_alike
from ..running.quiet import quietly
from . import edits, known_slips, lines
from .code import Code, Edit, Replacements
from .copies import NotPlain
from .suspects import Suspects

# The budget is in steps of the event loop, so that it doesn't depend on the computer's speed.
STEPS = 240_000
# Other work counts as the number of steps that take about as long.
STEPS_FOR_EACH_RUN, STEPS_FOR_EACH_NODE = 80, 1
STEPS_FOR_EACH_PART = 10  # a call, an asyncio task or a slot of a rate
SECONDS = 15  # a second limit, for code whose steps are very slow
MOST_SUMS = 250  # how many edits of arithmetic to try before pairs of edits
HALF_REPAIRS = 2  # how many edits that help, but not enough, get a second edit
ONE = say("With one small change there, your function passes every case.")
THIS_CASE = say(
    "With one small change there, your function passes this case, but not yet all the others.",
    id="hint-this-case",
)
SECOND = say("You also need a second change.", id="hint-second")
TWO = say("With both changes, your function passes every case.", id="hint-proved-two")


class ProvedHint(NamedTuple):
    hint: Finding
    repaired: Strategy | None  # if it passes every case. It is never shown: it is the answer


def prove(
    function: Strategy, exercise: Exercise, case: Case, near: list[Place], kinds: dict[str, type]
) -> ProvedHint | None:
    """The function fails `case`. Edits that are close to the lines `near` are tried first.

    `kinds` has the type of what each variable held in that case.
    """
    if not isinstance(function, FunctionType):
        return None
    try:
        code = Code(function, exercise.first_argument(replace(case.scenario)), kinds)
    except NotPlain:
        return None
    search = _Search(code, exercise, case)
    # If the recompiled source passes this case unedited, an edit would prove nothing.
    if not code.functions or (unedited := search.progress({})).cases:
        return None
    helpful: list[tuple[EditScore, Edit]] = []
    suspects = Suspects(code, exercise, near)
    for edit, *more in _likeliest_first(code, suspects, helpful):
        if search.is_spent():
            break
        replacements = {
            old: new for each in (edit, *more) for old, new in each.replacements.items()
        }
        progress = search.progress(replacements)
        if progress.cases == len(search.cases):
            hint = _told(code, edit, *more)
            return ProvedHint(hint, code.function(code.compiled(replacements)))
        # Merely ending a crash is no progress, since deleting its line does that too.
        helps = progress > unedited and (progress.cases or edit.hint.cause or unedited.ends)
        if helps and not more and _may_be_half_a_repair(edit, suspects):
            helpful.append((progress, edit))
    for progress, edit in helpful:
        if progress.cases and edit.hint.idea:
            return ProvedHint(edit.told(code.filename).and_says(THIS_CASE), None)
    return None


def _may_be_half_a_repair(edit: Edit, suspects: Suspects) -> bool:
    """Any edit may help a little by accident, so its hint may name an idea only on more evidence.

    That is a line that the run points to as well, or a lost update, whose repair can do no harm.
    """
    is_sure = edit.hint is known_slips.LOST_UPDATE or suspects.is_pointed_to(edit)
    return is_sure or not edit.hint.idea


def _told(code: Code, first: Edit, second: Edit | None = None) -> Finding:
    hint = first.told(code.filename)
    if second is None:
        return hint.and_says(ONE)
    other = second.told(code.filename)
    return hint.and_says(SECOND, *other.texts, TWO).at(*hint.places, *other.places)


class EditScore(NamedTuple):
    """How far a function gets. More is better, and the first field counts most."""

    cases: int  # that it passes before the first that it fails
    ends: bool  # whether it then gets to its end, without a crash
    calls: int  # that it then starts as the expected run does


class _Search:
    def __init__(self, code: Code, exercise: Exercise, failing: Case) -> None:
        self._code, self._exercise = code, exercise
        self.cases = [failing, *(case for case in all_cases(exercise) if case is not failing)]
        self._steps, self._deadline = 0, time.perf_counter() + SECONDS

    def is_spent(self) -> bool:
        return self._steps > STEPS or time.perf_counter() > self._deadline

    def progress(self, replacements: Replacements) -> EditScore:
        self._steps += len(self._code.parents) * STEPS_FOR_EACH_NODE
        passed = 0
        try:
            with quietly():
                compiled = self._code.compiled(replacements)
            for passed, case in enumerate(self.cases):
                if trouble := self._trouble(compiled, case):
                    return EditScore(passed, *trouble)
        except Exception:  # the edit doesn't compile, or returns something that no rule can read
            return EditScore(passed, False, 0)
        return EditScore(len(self.cases), True, 0)

    def _trouble(self, compiled: CodeType, case: Case) -> tuple[bool, int] | None:
        self._steps += STEPS_FOR_EACH_RUN
        most_steps = 4 * expected(self._exercise, case).steps + 300
        function = self._code.function(compiled)
        finding, attempt, trial = judge(function, self._exercise, case, most_steps)
        loop, error = attempt.loop, trial.run.error
        slots = sum(len(rate.times) for rate in trial.run.slots)
        parts = len(trial.run.spans) + len(loop.tasks) + slots
        self._steps += loop.steps + parts * STEPS_FOR_EACH_PART
        # An edit that passes by leaving a coroutine unawaited would be bad advice.
        if finding is None and loop.steps <= most_steps and not loop.forgotten:
            return None
        ends = (error is None or from_service(error)) and not loop.errors
        return ends, calls_alike(trial.run, trial.expected) - len(loop.forgotten)


def _likeliest_first(
    code: Code, suspects: Suspects, helpful: list[tuple[EditScore, Edit]]
) -> Iterator[tuple[Edit, ...]]:
    """Each is one edit or two. `helpful` is filled in by the caller, as it tries them."""
    in_order = suspects.in_order
    # The smaller an edit is, the likelier it is the one that the attendee would make.
    likely = [
        # A missing `await` can often be made up for further on, so try it at the call first.
        *sorted(in_order(known_slips.slips_in(code)), key=known_slips.awaits_a_call, reverse=True),
        *in_order(edits.an_option_missing(code)),
        *in_order(lines.deletions(code), edits.one_thing_wrong(code)),
        *in_order(edits.another_variable(code, ast.Load), lines.lines_wrong(code)),
    ]
    yield from zip(likely)
    missing = chain(edits.something_missing(code), lines.conditions_missing(code))
    yield from zip(in_order(missing, edits.another_variable(code, ast.Store)))
    sums = in_order(edits.another_number(code))
    yield from zip(sums[:MOST_SUMS])
    # Of two edits that help alike, one that removes a line is better than one that disarms it.
    helpful.sort(key=lambda each: (each[0], each[1].hint is lines.NEEDLESS), reverse=True)
    for _, first in helpful[:HALF_REPAIRS]:
        others = (
            each for each in likely if each.replacements.keys().isdisjoint(first.replacements)
        )
        yield from ((first, second) for second in others)
    yield from zip(in_order(lines.lines_moved_far(code)))
    yield from zip(sums[MOST_SUMS:])
