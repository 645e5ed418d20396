"""A function -> a verdict."""

import difflib
import inspect
from dataclasses import dataclass, replace

from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy, name_of
from ..views.timeline import show
from .attempt import attempt
from .catalog import CATALOG
from .exercise import Case, Exercise, Finding


@dataclass(frozen=True, repr=False)
class Verdict:
    """In a notebook it shows its message and, on a failure, both timelines."""

    passed: bool
    message: str
    cause: str | None = None  # the kind of mistake, such as "order of results"
    run: Run | None = None
    expected: Run | None = None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message

    def _ipython_display_(self) -> None:
        print(self.message)
        if self.run and self.expected:
            show([self.run, self.expected])


def check(name: str, function: Strategy) -> Verdict:
    """Run `function` on the cases of the exercise `name`, and report the first thing wrong."""
    if name not in CATALOG:
        close = difflib.get_close_matches(str(name), CATALOG, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(CATALOG)}."
        raise ValueError(f"There is no exercise called {name!r}. {hint}")
    if not callable(function):
        raise TypeError(f"Pass the function itself, without brackets: check({name!r}, {name})")
    exercise, label = CATALOG[name], name_of(function)
    takes = inspect.signature(function).parameters
    cases = [case for case in exercise.cases if case.needs is None or case.needs in takes]
    for case in cases:
        finding, run, expected = _judge(function, exercise, case)
        if finding is None:
            continue
        if finding.cause == "not attempted":
            return Verdict(False, f"{label}: not attempted yet.", finding.cause)
        message = f"{label}: not yet ({finding.cause}).\nWith {case.story}: {finding.text}"
        runs = replace(run, name="yours"), replace(expected, name="expected")
        return Verdict(False, message, finding.cause, *runs)
    return Verdict(True, f"{label}: passed all {len(cases)} cases.")


def _judge(function: Strategy, exercise: Exercise, case: Case) -> tuple[Finding | None, Run, Run]:
    expected = attempt(exercise.reference, exercise, case).run
    theirs = attempt(function, exercise, case)
    run = theirs.run
    if finding := theirs.breakdown():
        return finding, run, expected
    for rule in exercise.rules:
        if finding := rule(run, expected, case):
            if _is_empty(function):
                finding = Finding("not attempted", "")
            return theirs.underlying() or finding, run, expected
    return None, run, expected


def _is_empty(function: Strategy) -> bool:
    """Whether the body is just `pass` or `...`."""

    async def empty() -> None: ...

    # A docstring shifts the number of a constant, so compare the operations alone.
    code = getattr(function, "__code__", None)
    return code is not None and code.co_code[::2] == empty.__code__.co_code[::2]
