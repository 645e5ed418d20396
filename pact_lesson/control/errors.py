"""How a job that has to stop says so, and hands over what it had finished."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, Self

DEEPEST_CAUSE = 5  # errors may be each other's causes, so the search has to end somewhere
# The library can be installed twice: inside the workshop, and alone.
OTHER_COPY = "pact_lesson.control" if __package__ == "pact_control" else "pact_control"


class Unfinished(Exception):
    """A job with `fail_fast=False` had to stop. `__cause__` says why.

    In `results`, another Unfinished takes the place of a task that didn't get to its end.
    """

    def __init__(self, message: str, results: Iterable[Any] = ()) -> None:
        super().__init__(message)
        self.results = list(results)


class Paused(Exception):
    """No call was made, because the service has asked for a longer wait than `max_wait`."""

    is_refusal = True

    def __init__(self, retry_after: float, max_wait: float) -> None:
        super().__init__(retry_after, max_wait)
        self.retry_after = retry_after

    def __str__(self) -> str:
        return (
            f"The service wants no calls for another {self.retry_after:,.0f} s, which is more "
            f"than max_wait ({self.args[1]:,g} s). This call was not made."
        )


class NoteWithResults(str):
    """A note on the error that ended a job, from which `results_so_far` gets its answer.

    The error itself stays as its author made it, and can be pickled without the results.
    """

    results: list[Any]

    def __new__(cls, text: str, results: list[Any]) -> Self:
        note = super().__new__(cls, text)
        note.results = results
        return note

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def results_so_far(error: BaseException) -> list[Any]:
    """The results of the job that `error` ended, as `Unfinished.results` would hold them."""
    for note in reversed(vars(error).get("__notes__", ())):
        if isinstance(note, NoteWithResults):
            return list(note.results)
    # These three types can wrap the error that ended the job, so look at that error too.
    replaced = isinstance(error, Unfinished | TimeoutError | KeyboardInterrupt)
    earlier = error.__context__ if error.__cause__ is None else error.__cause__
    return results_so_far(earlier) if replaced and earlier is not None else []


def wrapped_by(error: BaseException) -> list[BaseException]:
    """The errors that this one wraps, by `raise ... from` or as a TaskGroup does."""
    if isinstance(error, BaseExceptionGroup):
        return list(error.exceptions)
    if isinstance(error, Unfinished):  # that job has dealt with its own cause
        return []
    # boto3 raises this one inside an `except`, without `from`. Other such errors may be unrelated.
    is_from_boto3 = type(error).__name__ == "S3UploadFailedError"
    cause = error.__context__ if is_from_boto3 else error.__cause__
    return [] if cause is None else [cause]


def with_causes(error: BaseException, depth: int = DEEPEST_CAUSE) -> list[BaseException]:
    """The error, and all those that it wraps."""
    causes = (with_causes(each, depth - 1) for each in wrapped_by(error) if depth)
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


class MixedCopies(Misuse, TypeError): ...


def mixed_copies() -> MixedCopies:
    return MixedCopies(
        "This job mixes names from pact_lesson and from pact_control. They are two copies of the "
        "library, and can't see each other's rates and timeouts. Import them all from one."
    )
