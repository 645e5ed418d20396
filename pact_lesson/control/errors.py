"""How a job that has to stop says so, and hands over what it had finished."""

from collections.abc import Iterable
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
    # These three are raised in place of the error that ended the job.
    replaced = isinstance(error, Unfinished | TimeoutError | KeyboardInterrupt)
    earlier = error.__context__ if error.__cause__ is None else error.__cause__
    return results_so_far(earlier) if replaced and earlier is not None else []


def described(error: BaseException) -> str:
    """Its class and its message, even if its `__str__` fails."""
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
    """A call succeeded, but what it returned has no form in the file of results."""
