"""What the function returned or raised."""

from typing import Any

from ..explaining.awaits import flattened
from ..explaining.suspects import missed_by_except
from ..parts import Finding, Trial
from ..source import in_traceback, leading_to
from ..words import brief


def escaped(trial: Trial) -> Finding | None:
    error = trial.run.error
    if error is None or trial.expected.error is not None:
        return None
    first = error
    while isinstance(first, BaseExceptionGroup):
        first = first.exceptions[0]
    if finding := missed_by_except(first):
        return finding
    text = f"{brief(first)} came out of your function at {trial.run.duration:.2f} s."
    if getattr(trial.case.scenario, "broken", ()):
        text += " The call `task()` itself raised it, so that call must be inside the `try`."
    elif trial.expected.failed:
        text += " In this exercise, a task's error must not stop your function."
    return Finding("error escaped", text).at(*leading_to(in_traceback(first), trial.function))


def swallowed(trial: Trial) -> Finding | None:
    run, error = trial.run, trial.expected.error
    if error is None or run.error is not None:
        return None
    text = f"your function returned {brief(run.results)}, but it should raise {_named(error)}."
    if run.results is type(error) or isinstance(run.results, type(error)):
        text += " `return` gives an error back as an ordinary value. Write `raise` in its place."
    return Finding("swallowed error", text)


def wrong_error(trial: Trial) -> Finding | None:
    error, wanted = trial.run.error, trial.expected.error
    if error is None or wanted is None or repr(error) == repr(wanted):
        return None
    if isinstance(error, TimeoutError) and isinstance(wanted, TimeoutError):
        return None
    if isinstance(error, BaseExceptionGroup):
        return Finding(
            "wrong error",
            f"your function raised an ExceptionGroup, but it should raise {_named(wanted)}. "
            "A TaskGroup puts the errors in such a group. Catch it with "
            "`except ExceptionGroup as errors`, and raise `errors.exceptions[0]`.",
        )
    text = f"your function raised {brief(error)}, but it should raise {_named(wanted)}."
    return Finding("wrong error", text)


def nobodys_error(trial: Trial) -> Finding | None:
    """When several tasks have failed, the error of any of them will do."""
    error = trial.run.error
    is_a_tasks = f"{type(error).__name__}: {error}" in trial.run.details.error
    return None if is_a_tasks else wrong_error(trial)


def only_the_last(trial: Trial) -> Finding | None:
    """Before the timing, which a function may work out from the results that it has lost."""
    got, wanted = _as_lists(trial.run.results), trial.expected.results
    if not (isinstance(got, list) and isinstance(wanted, list) and 0 < len(got) < len(wanted)):
        return None
    if len(wanted) != len(trial.run.spans) or not _same(got, wanted[-len(got) :]):
        return None
    text = f"your function returned only the last {len(got)} of the {len(wanted)} results"
    return Finding("lost results", f"{text}: {brief(got)}.")


def results(trial: Trial) -> Finding | None:
    got, wanted = _as_lists(trial.run.results), trial.expected.results
    if trial.expected.error or _same(got, wanted):
        return None
    both = f"your function returned {brief(got)}, instead of {brief(wanted)}."
    if got is None:
        return Finding("no result", f"{both} A function gives None if it reaches no `return`.")
    if isinstance(got, list) and isinstance(wanted, list):
        if got and all(item is None for item in got):
            text = f"your function returned {brief(got)}. Every item is None, which is what a"
            return Finding("no result", f"{text} function gives if it reaches no `return`.")
        if sorted(map(brief, got)) == sorted(map(brief, wanted)):
            return Finding("order of results", f"{both} The values are right, but not their order.")
        if _same([item for item in got if item != []], wanted):
            return Finding("shape of results", f"{both} There is an extra empty list, `[]`.")
        if _same(list(flattened(got)), list(flattened(wanted))):
            return Finding("shape of results", f"{both} {_shape(wanted)}")
        if _errors(got) < _errors(wanted):
            text = "Each exception should be in the list, at the position of its task."
            return Finding("swallowed error", f"{both} {text}")
    return Finding("wrong result", both)


def _named(error: BaseException) -> str:
    return "TimeoutError" if isinstance(error, TimeoutError) else brief(error)


def _same(got: Any, wanted: Any) -> bool:
    if isinstance(got, list) and isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(_same, got, wanted))
    if isinstance(wanted, Exception):
        return repr(got) == repr(wanted)
    # To Python, False equals 0. As the position of a task, it doesn't.
    return isinstance(got, bool) == isinstance(wanted, bool) and (got == wanted) is True


def _as_lists(value: Any, depth: int = 2) -> Any:
    if type(value) in (list, tuple) and depth:
        return [_as_lists(item, depth - 1) for item in value]
    return value


def _shape(wanted: list[Any]) -> str:
    if wanted and all(isinstance(item, list) for item in wanted):
        return "The values are right, but they are not in the right inner lists."
    return (
        "It should be one flat list. `gather` already gives a list. Square brackets around it, or "
        "`append`, put that list inside another. `+=` adds its items."
    )


def _errors(items: list[Any]) -> int:
    return sum(isinstance(item, Exception) for item in items)
