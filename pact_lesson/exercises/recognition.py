"""Which idea a failing run shows that the attendee has got wrong. Only the run is evidence."""

import asyncio
import inspect
import re
import traceback

from ..simulation.errors import from_service
from ..simulation.inspection.coroutines import is_await_of_a_plain_value, is_missing_star
from ..simulation.inspection.frames import in_traceback
from ..simulation.internals import given_to_gather
from . import ideas
from .ideas import Idea
from .parts import CaseResult, Finding
from .rules.timing import SLACK, width
from .values import flattened

FUNCTION = r"\b(partial|function|method)\b"
# Python's own messages, and the idea behind each. The first that matches counts.
MESSAGES = {
    r"(coroutine|Response)' object is not callable": ideas.TASK_IS_A_FUNCTION,
    r"first argument must be callable": ideas.TASK_IS_A_FUNCTION,
    rf"a coroutine was expected, got {FUNCTION}": ideas.TASK_IS_A_FUNCTION,
    r"a coroutine was expected, got _GatheringFuture": ideas.FAILURE_STOPS_NO_OTHER,
    r"cannot reuse already awaited|is being awaited already": ideas.COROUTINE_RUNS_ONCE,
    r"'coroutine'|\bnot coroutine\b": ideas.CALL_ONLY_MAKES_A_COROUTINE,
    r"'_GatheringFuture'|'_asyncio.Task'|wasn't used with future": ideas.STARTING_IS_NOT_WAITING,
    r"which can't be called": ideas.TASK_IS_A_FUNCTION,
    r"Response' object (is not|has no attribute '(get|items|keys)')": ideas.REPLY_IS_NOT_ITS_DATA,
    r"inside a simulation|loop is already running|another loop is": ideas.LOOP_IS_RUNNING,
}


def behind_an_error(error: BaseException, trial: CaseResult) -> Idea | None:
    if is_missing_star(error):
        return ideas.GATHER_NEEDS_A_STAR
    if is_await_of_a_plain_value(error):
        is_function = re.search(FUNCTION, str(error))
        return ideas.TASK_IS_A_FUNCTION if is_function else ideas.ONLY_ASYNC_THINGS_ARE_AWAITED
    if isinstance(error, asyncio.InvalidStateError):
        return ideas.TASK_IS_NOT_ITS_RESULT
    for message, idea in MESSAGES.items():
        if re.search(message, str(error)):
            return idea
    if "not callable" in str(error) and not in_traceback(error):  # as a callback of the loop
        return ideas.TASK_IS_A_FUNCTION
    frames = traceback.walk_tb(error.__traceback__)
    given = [each for frame, _ in frames for each in given_to_gather(frame)]
    if any(map(callable, given)):
        return ideas.TASK_IS_A_FUNCTION
    has_results = any(span.status == "succeeded" for span in trial.run.spans)
    # A list or a generator of coroutines is not a finished result.
    is_refused = given or re.search(r"a coroutine was expected, got (?!list|gen)", str(error))
    if is_refused and has_results:
        return ideas.AWAIT_GOES_OUTSIDE
    if isinstance(error, KeyError) and _last_status_was_bad(trial):
        return ideas.BAD_STATUS_RAISES_NOTHING
    return None


def behind_a_finding(finding: Finding, trial: CaseResult) -> Idea | None:
    run, right, seen = trial.run, trial.expected, trial.seen
    results = list(flattened(run.results))
    states = map(inspect.getcoroutinestate, filter(inspect.iscoroutine, results))
    if seen.has_forgotten or inspect.CORO_CREATED in states:
        return ideas.CALL_ONLY_MAKES_A_COROUTINE
    if any(map(asyncio.isfuture, results)):
        has_waited = not run.outlived and not run.left_running
        return ideas.TASK_IS_NOT_ITS_RESULT if has_waited else ideas.STARTING_IS_NOT_WAITING
    if not run.spans:
        return ideas.TASK_IS_A_FUNCTION if any(map(callable, results)) else None
    late = [span.status for span in run.spans if span.end > run.duration + SLACK]
    match finding.cause:
        case "too few at once" | "one after the other" | "late start" | "too slow" if (
            width(right) > 1 and not seen.tasks_overlapped
        ):
            is_one_worker = seen.made_tasks == 1 == len(set(run.details.caller))
            return None if is_one_worker else ideas.AWAITS_DO_NOT_OVERLAP
        case "order of drinks" if not seen.made_tasks and run.spans[0].start <= SLACK:
            return ideas.CALL_ONLY_MAKES_A_COROUTINE if run.spans[0].task else None
        case "too many at once" | "refused" if len(seen.semaphores) >= len(run.spans) > 2:
            return ideas.LIMIT_MUST_BE_SHARED
        case "too many at once" | "order of drinks" if not seen.semaphores:
            together = all(span.start <= SLACK for span in run.spans)
            return ideas.TASKS_START_BY_THEMSELVES if together else None
        case "work left running" if set(late) == {"cancelled"}:
            return ideas.CANCELLING_ONLY_ASKS
        case "work left running" | "not cancelled" if run.failed and right.cancelled:
            return ideas.FAILURE_STOPS_NO_OTHER
        case "work left running" if _has_errors(right.results) and run.failed + run.refused:
            return ideas.ERRORS_ARE_RAISED if _ended_at_a_failure(trial) else None
        case "work left running" | "drink not ready" if late and not _ended_at_a_failure(trial):
            return ideas.STARTING_IS_NOT_WAITING
        case "error escaped" if from_service(run.error) and _has_errors(right.results):
            return ideas.ERRORS_ARE_RAISED
        case "refused" if not trial.rates and _was_sent_at_a_reply(trial):
            return ideas.SEMAPHORE_IS_NOT_A_RATE
        case "repeated task" if {span.task for span in run.spans} == {right.spans[-1].task}:
            return ideas.LAMBDA_READS_LATE if len(run.spans) == len(right.spans) > 1 else None
    if run.results is True and _last_status_was_bad(trial):
        return ideas.BAD_STATUS_RAISES_NOTHING
    return None


def _ended_at_a_failure(trial: CaseResult) -> bool:
    run = trial.run
    failures = (span for span in run.spans if span.status in ("failed", "refused"))
    return run.error is not None or any(abs(span.end - run.duration) <= SLACK for span in failures)


def _has_errors(results: object) -> bool:
    return any(isinstance(each, Exception) for each in flattened(results))


def _last_status_was_bad(trial: CaseResult) -> bool:
    """Only an HTTP service counts its statuses."""
    run = trial.run
    last = [span.status for span in run.spans[-1:]]
    return "statuses" in run.facts and last in (["failed"], ["refused"])


def _was_sent_at_a_reply(trial: CaseResult) -> bool:
    """Whether the first refused call left in the moment that another call's reply came."""
    spans = trial.run.spans
    refused = [span for span in spans if span.status == "refused"][:1]
    return any(abs(span.end - each.start) < 1e-9 for each in refused for span in spans)
