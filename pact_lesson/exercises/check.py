"""A function -> a verdict."""

import difflib
import inspect
import re
import textwrap
from dataclasses import dataclass, replace

from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy, name_of
from ..simulation.steps.forgotten import instead_of_warning
from ..views.timeline import show
from .catalog import CATALOG
from .explaining import blanks
from .judge import judge
from .parts import Exercise, Finding, Trial
from .running.attempt import Forgotten

WIDTH = 85  # JupyterLab breaks a longer line in the middle of a word


@dataclass(frozen=True, repr=False)
class Verdict:
    """In a notebook it shows its message and, where they help, both timelines."""

    passed: bool
    message: str
    cause: str | None = None  # the kind of mistake, such as "order of results"
    run: Run | None = None
    expected: Run | None = None
    printed: str = ""  # the first lines that the function printed, in one case

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        if not self.printed:
            return self.message
        heading = f"In {'the first' if self.passed else 'that'} case, your function printed:"
        return f"{self.message}\n\n{heading}\n{textwrap.indent(self.printed, '  ')}"

    def _ipython_display_(self) -> None:
        print(_wrapped(self.message) + repr(self).removeprefix(self.message))
        if self.run and self.expected:
            show([self.run, self.expected])


def check(name: str | Exercise, function: Strategy) -> Verdict:
    """Run `function` on the cases of the exercise `name`, and report the simplest that fails."""
    if not isinstance(name, str | Exercise):
        raise TypeError('The name of the exercise comes first, in quotes: check("name", function)')
    if isinstance(name, str) and name not in CATALOG:
        close = difflib.get_close_matches(name, CATALOG, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(CATALOG)}."
        raise ValueError(f"There is no exercise called {name!r}. {hint}")
    if not callable(function):
        if inspect.iscoroutine(function):
            function.close()
        example = f": check({name!r}, {name})" if isinstance(name, str) else "."
        raise TypeError(f"Give the function itself, without brackets{example}")
    if blank := blanks.unfilled(function):
        return _not_attempted(function, blank)
    with instead_of_warning(forgotten := Forgotten()):
        return _verdict(function, CATALOG[name] if isinstance(name, str) else name, forgotten)


def _verdict(function: Strategy, exercise: Exercise, forgotten: Forgotten) -> Verdict:
    label, prints, runs = name_of(function), [], []
    for case in exercise.simplest_first():
        forgotten.seen.clear()
        finding, printed, trial = judge(function, exercise, case, forgotten)
        prints.append(printed)
        if finding is None:
            runs += [trial.run] if trial else []
            continue
        if finding.cause == blanks.CAUSE:
            return _not_attempted(function, finding)
        message = f"{label}: not yet ({finding.cause}).\nWith {case.story}: {_told(finding)}"
        verdict = Verdict(False, message, finding.cause, printed=printed)
        if (
            trial is None or not _is_legible(trial) or finding.cause == "wait at the end"
        ):  # no bar shows it
            return verdict
        return replace(
            verdict,
            run=replace(trial.run, name="yours", labels=exercise.labels),
            expected=replace(trial.expected, name="expected", labels=exercise.labels),
        )
    score = f"\n{exercise.score(runs)}" if exercise.score else ""
    return Verdict(True, f"{label}: passed all {len(prints)} cases.{score}", printed=prints[0])


def _not_attempted(function: Strategy, finding: Finding) -> Verdict:
    message = f"{name_of(function)}: not attempted yet.\n{_told(finding)}"
    return Verdict(False, message.rstrip(), finding.cause)


def _told(finding: Finding) -> str:
    return "\n".join([finding.text, *(place.quote() for place in finding.places)])


def _wrapped(message: str) -> str:
    """Code stays in one piece: the quoted lines, and what is between backticks."""

    def fill(line: str) -> str:
        glued = re.sub(r"`[^`]*`|\d s\b", _glue, line)
        return textwrap.fill(glued, WIDTH, break_long_words=False, break_on_hyphens=False)

    lines = (line if line.startswith("  ") else fill(line) for line in message.splitlines())
    return "\n".join(lines).replace("\0", " ")


def _glue(words: re.Match[str]) -> str:
    return words[0].replace(" ", "\0") if len(words[0]) < WIDTH else words[0]


def _is_legible(trial: Trial) -> bool:
    """Whether both runs have something to show on the same axes."""
    run, expected = trial.run, trial.expected
    calls_fit = 0 < len(run.spans) <= 10 * len(expected.spans)
    return calls_fit and 0 < run.end <= 15 * expected.end
