"""What the function returned or raised."""

import inspect
import re
import traceback
from functools import partial
from typing import Any

from ...control.errors import described
from ...i18n import Message, say, say_counted
from ...simulation.errors import Refused, ServiceError, from_service
from ...simulation.inspection.frames import in_frames
from ...simulation.runs.run import Run
from ..parts import CaseResult, Finding, found
from ..script import OtherError
from ..values import flattened, short_repr


def escaped(trial: CaseResult) -> Finding | None:
    error = trial.run.error
    if error is None or trial.expected.error is not None:
        return None
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    text = say(
        "`{error}` came out of your function at {end:.2f} s. A right answer raises no error "
        "in this case.",
        id="escaped",
        error=short_repr(error),
        end=trial.run.duration,
    )
    # The line that made a failing call is not at fault, but the attendee's own `raise` may be.
    frames = list(traceback.walk_tb(error.__traceback__))
    is_from_a_call = from_service(error) or isinstance(error, OtherError)
    raised_at = in_frames(frames[-1:] if is_from_a_call else frames)
    why = None if isinstance(error, ServiceError | OtherError) else last_error(trial.run)
    if isinstance(error, Refused) and trial.expected.retries and not trial.run.retries:
        why = say("It never tried a refused call again.")
    if raised_at and trial.run.total == 1 == trial.run.done:
        why = say("By then a call had succeeded, but its result was not returned.", id="unreturned")
    return found("error escaped", text, why).at(*raised_at)


def last_error(run: Run) -> Message | None:
    if error := next(filter(None, reversed(run.details.error)), None):
        error = as_the_service_said(error, run)
        return say("The last error from the service was `{error}`", id="service-said", error=error)
    return None


def as_the_service_said(error: str, run: Run) -> str:
    """Over HTTP, the attendee's code gets only a status, so our class for it would mislead."""
    return re.sub(r"^\w+: (?=\d{3} : )", "", error) if "statuses" in run.facts else error


def swallowed(trial: CaseResult) -> Finding | None:
    run, error = trial.run, trial.expected.error
    if error is None or run.error is not None:
        return None
    text = say(
        "Your function returned `{got}`, but it should raise `{error}`.",
        id="swallowed",
        got=short_repr(run.results),
        error=_named(error),
    )
    if not (from_service(error) or isinstance(error, OtherError)):  # our answer's own choice
        text = say(
            "Your function returned `{got}`, but it should raise an error, because the work could "
            "not be done.",
            id="no-error",
            got=short_repr(run.results),
        )
    return found("swallowed error", text, in_picture=False)


def wrong_error(trial: CaseResult) -> Finding | None:
    error, wanted = trial.run.error, trial.expected.error
    if error is None or wanted is None or _named(error) == _named(wanted):
        return None
    text = say(
        "Your function raised `{got}`, but it should raise `{error}`.",
        id="wrong-error",
        got=short_repr(error),
        error=_named(wanted),
    )
    group = say("A group keeps the errors themselves in `.exceptions`.")
    is_group = isinstance(error, BaseExceptionGroup)
    return found("wrong error", text, group if is_group else None, in_picture=False)


def wrong_error_of_any_task(trial: CaseResult) -> Finding | None:
    """Like `wrong_error`, but accepts the error of any task that failed."""
    error = trial.run.error
    return (
        None if error is None or described(error) in trial.run.details.error else wrong_error(trial)
    )


def lost_results(trial: CaseResult) -> Finding | None:
    """Comes before the timing rules, because lost results can cause wrong timing too."""
    got, wanted = _as_lists(trial.run.results), trial.expected.results
    if not (isinstance(got, list) and isinstance(wanted, list) and len(got) < len(wanted)):
        return None
    if len(wanted) != len(trial.run.spans) or not all(any(same(g, w) for w in wanted) for g in got):
        return None
    lost = say("Every task ran, but some results were overwritten or not kept.")
    return found("lost results", _instead(got, wanted), lost, in_picture=False)


def results(trial: CaseResult) -> Finding | None:
    got, wanted = _as_lists(trial.run.results), trial.expected.results
    if trial.expected.error or same(got, wanted):
        return None
    finding = _difference(got, wanted, trial.run)
    return finding._replace(texts=(_instead(got, wanted), *finding.texts), in_picture=False)


def same(got: Any, wanted: Any) -> bool:
    if type(got) in (list, tuple) and type(wanted) in (list, tuple):
        return len(got) == len(wanted) and all(map(same, got, wanted))
    if isinstance(wanted, Exception):
        return repr(got) == repr(wanted)
    # To Python, False equals 0. As the position of a task, it doesn't.
    return isinstance(got, bool) == isinstance(wanted, bool) and (got == wanted) is True


def _difference(got: Any, wanted: Any, run: Run) -> Finding:
    items = list(flattened(got))
    if items and all(item is None for item in items):
        none = say(
            "A function gives `None` if it reaches no `return` with a value. So does `print`.",
            id="gives-none",
        )
        return found("no result", none)
    if any(
        inspect.isawaitable(each) or isinstance(each, partial) or inspect.isroutine(each)
        for each in items
    ):
        work = say(
            "It gave back a function, a coroutine or an asyncio task, in place of the result.",
            id="not-a-result",
        )
        return found("not a result", work)
    if isinstance(got, list) and isinstance(wanted, list):
        if sorted(map(short_repr, got)) == sorted(map(short_repr, wanted)):
            order = say("The values are right, but their order is not.", id="results-order")
            ended = [span.task for span in sorted(run.spans, key=lambda span: span.end)]
            if sorted(ended) == list(range(len(wanted))) and same(got, [wanted[n] for n in ended]):
                order = say(
                    "The results are in the order in which the tasks ended. Each result must be "
                    "stored at the position of its task.",
                    id="results-as-ended",
                )
            return found("order of results", order)
        if same(_unnested(got), _unnested(wanted)):
            shape = say("The values are right, but the square brackets differ.", id="results-shape")
            if [] in got and [] not in wanted:
                shape = say("The values are right, but one list is empty.", id="results-empty")
            return found("shape of results", shape)
        if _errors(got) < _errors(wanted):
            errors = say("Each error should be at the position of its task.", id="results-errors")
            return found("swallowed error", errors)
        kinds = [{type(item).__name__ for item in each} for each in (got, wanted)]
        if len(kinds[0]) == len(kinds[1]) == 1 and kinds[0] != kinds[1]:
            kind = say(
                "Each item is of the type `{got}`, but it should be of the type `{wanted}`.",
                id="results-type",
                got=kinds[0].pop(),
                wanted=kinds[1].pop(),
            )
            return found("wrong result", kind)
        if 0 < len(got) < len(wanted) and same(got, wanted[: len(got)]):
            last = say_counted(
                "It is right as far as it goes, but the last item is missing.",
                "It is right as far as it goes, but the last {count} items are missing.",
                id="results-cut",
                count=len(wanted) - len(got),
            )
            return found("wrong result", last)
        if len(got) != len(wanted):
            length = say(
                "Its length is {got}, instead of {wanted}.",
                id="results-length",
                got=len(got),
                wanted=len(wanted),
            )
            return found("wrong result", length)
    return found("wrong result")


def _instead(got: object, wanted: object) -> Message:
    return say(
        "Your function returned `{got}`, instead of `{wanted}`.",
        id="returned",
        got=short_repr(got),
        wanted=short_repr(wanted),
    )


def _named(error: BaseException) -> str:
    return "TimeoutError" if isinstance(error, TimeoutError) else short_repr(error)


def _as_lists(value: Any, depth: int = 2) -> Any:
    if type(value) in (list, tuple) and depth:
        return [_as_lists(item, depth - 1) for item in value]
    return value


def _unnested(value: Any, depth: int = 3) -> list[Any]:
    if isinstance(value, list | tuple) and depth:
        return [item for part in value for item in _unnested(part, depth - 1)]
    return [value]


def _errors(items: list[Any]) -> int:
    return sum(isinstance(item, Exception) for item in items)
