"""From what a rule saw to what the attendee is told: its cause, its line, and the idea behind it.

A line is quoted only if it raised, if a task is stuck on it, or if an edit of it passes. A line
that the exercise itself gave is never quoted.
"""

import ast
from typing import NamedTuple

from ..i18n import Message, say
from ..simulation.inspection import functions
from ..simulation.inspection.source import Place
from ..simulation.runs.strategy import Strategy
from . import breakdowns, recognition
from .ideas import Idea
from .judge import JudgedCase
from .lessons import skeleton_lines
from .parts import Exercise, Finding
from .repair.edits import LOOK
from .repair.search import prove
from .replay import replay


class Diagnosis(NamedTuple):
    finding: Finding
    hint: Finding | None
    idea: Idea | None


def diagnose(
    function: Strategy, exercise: Exercise, finding: Finding, judged: JudgedCase
) -> Diagnosis:
    trial, loop = judged.trial, judged.attempt.loop
    traced = replay(function, exercise, trial)
    if finding.cause != "crash" and (bug := breakdowns.hidden_bug(trial, loop) or traced.caught):
        finding = breakdowns.crash(bug, trial)
    if not trial.run.spans and (unused := _ignores_its_argument(function)):
        finding = finding.and_says(unused)
    suspects = [*finding.places, *loop.forgotten]
    proof = prove(function, exercise, trial.case, suspects, traced.kinds)
    # If one changed expression is enough, what a rule took for a wrong idea was only a slip.
    is_a_slip = proof and proof.hint.id == LOOK.id and finding.cause != "crash"
    idea = (proof and proof.hint.idea) or (None if is_a_slip else finding.idea)
    is_explained = proof and proof.hint.cause  # a known slip needs no second explanation
    if not (idea or is_explained) and finding.cause != "crash" and trial.case.is_ordinary:
        idea = recognition.behind_a_finding(finding, trial)
    if proof:
        return Diagnosis(_without_its_lines(finding), proof.hint, idea)
    return Diagnosis(_with_their_lines(finding, function, exercise), None, idea)


def _with_their_lines(finding: Finding, function: Strategy, exercise: Exercise) -> Finding:
    """Other cells may hold the course's own code, so only the function's cell counts."""
    home = [at for at in finding.places if at.filename == functions.filename_of(function)]
    home = home if finding.cause == "deadlock" else home[-1:]
    theirs: list[Place] = [at for at in home if at.code() not in skeleton_lines(exercise)]
    if home and not theirs:
        given = say(
            "The lines that the exercise gave you are right, so look at what you added or changed.",
            id="in-the-skeleton",
        )
        return finding.and_says(given).at()
    if theirs[-1:] != list(finding.places[-1:]):
        finding = _without_its_lines(finding)
    return finding.at(*theirs)


def _without_its_lines(finding: Finding) -> Finding:
    """The values of the variables in a line would only confuse, if another line is quoted."""
    texts = tuple(text for text in finding.texts if text.id != "crash-values")
    return finding._replace(texts=texts).at()


def _ignores_its_argument(function: Strategy) -> Message | None:
    """Such a function may have called a service of its own, which the check can't see."""
    if (tree := functions.definition(function)) is None or not tree.args.args:
        return None
    name = tree.args.args[0].arg
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == name]
    first = min(uses, key=lambda use: (use.lineno, isinstance(use.ctx, ast.Store)), default=None)
    if first and isinstance(first.ctx, ast.Load):
        return None
    return say(
        "Your function does not use the `{name}` that it is given. The check sees only the calls "
        "that are made with that one.",
        id="argument-unused",
        name=name,
    )
