"""How a job that has to stop says so, and hands over what it had finished."""

from collections.abc import Iterable
from itertools import chain
from typing import Any


class Unfinished(Exception):
    """A job with `fail_fast=False` had to stop. `__cause__` says why.

    In `results`, another Unfinished takes the place of a task that didn't get to its end.
    """

    def __init__(self, message: str, results: Iterable[Any] = ()) -> None:
        super().__init__(message)
        self.results = list(results)


def results_so_far(error: BaseException) -> list[Any]:
    """The results of the job that `error` ended, as `Unfinished.results` would hold them."""
    if "_results_so_far" in vars(error):
        return list(vars(error)["_results_so_far"])
    # These three types can wrap the error that ended the job, so look at that error too.
    replaced = isinstance(error, Unfinished | TimeoutError | KeyboardInterrupt)
    earlier = error.__context__ if error.__cause__ is None else error.__cause__
    return results_so_far(earlier) if replaced and earlier is not None else []


def with_causes(error: BaseException, depth: int = 5) -> list[BaseException]:
    """The error, and those that it wraps, by `raise ... from` or as a TaskGroup does."""
    wrapped = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    if not depth or isinstance(error, Unfinished):  # that job has dealt with its own cause
        return [error]
    causes = (with_causes(each, depth - 1) for each in wrapped if each is not None)
    return [error, *chain.from_iterable(causes)]


def described(error: BaseException) -> str:
    """Its class and its message, even if its `__str__` fails."""
    if isinstance(error, BaseExceptionGroup):
        return f"{type(error).__name__}: {described(error.exceptions[0])}"
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def add_note(error: BaseException, note: str) -> None:
    vars(error).setdefault("__notes__", []).append(note)  # a frozen exception refuses add_note


class Misuse(Exception):
    """A mistake in using this library. It is never retried, and it stops any job."""


class NotATask(Misuse, TypeError): ...


class RateMisuse(Misuse, RuntimeError): ...


class BadItem(Misuse, TypeError): ...


class UnsavedResult(Exception):
    """A call succeeded, but its result can't be saved as JSON in the file of results."""
