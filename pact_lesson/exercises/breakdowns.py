"""A function that doesn't get to its end: it crashes, waits for ever, or goes round for ever."""

import ast
import asyncio
import inspect
import sys
import traceback
from collections.abc import Iterator

from ..control.errors import described
from ..i18n import Message, filled, listed, say
from ..simulation import slips
from ..simulation.errors import Deadlock, Endless, from_service
from ..simulation.inspection import frames, source
from ..simulation.inspection.coroutines import is_await_of_a_plain_value, is_missing_star
from ..simulation.runs.run import Run
from . import blanks
from .parts import CaseResult, Finding, TaskPosition, found
from .rules.limits import MANY_CANCELLED
from .rules.outcome import last_error
from .running.answer_run import AnswerRun
from .running.loop import CheckingLoop, Stopped
from .script import OtherError
from .values import flattened, short_repr, shortened

# By the method in which a task is stuck.
WAITS_FOR = {
    "Semaphore.acquire": say(
        "An asyncio task waits for a slot of a semaphore. Every slot has been taken, and not "
        "given back.",
        id="stuck-semaphore",
    ),
    "Lock.acquire": say("An asyncio task waits for a lock.", id="stuck-lock"),
    "Queue.join": say(
        "`join()` waits for one `task_done()` after every `get()`, and some are missing.",
        id="stuck-join",
    ),
    "Queue.put": say("An asyncio task waits for room in a full queue.", id="stuck-put"),
    "Queue.get": say(
        "An asyncio task waits for an item from an empty queue. When no more items will come, "
        "something must cancel that task, or tell it to end.",
        id="stuck-get",
    ),
    "Event.wait": say("An asyncio task waits for an event to be set.", id="stuck-event"),
}


def breakdown(trial: CaseResult, loop: CheckingLoop) -> Finding | None:
    error = trial.run.error
    if isinstance(error, Stopped):
        return error.finding and error.finding._replace(in_picture=False)
    if isinstance(error, Deadlock) and loop.cut_short:
        text = say("This exercise needs no thread and no real connection.")
        places = loop.cut_short[0].places[-1:]
        return found("real wait", slips.REAL_WAIT, text, in_picture=False).at(*places)
    if isinstance(error, Deadlock):
        return _deadlock(trial)
    if isinstance(error, Endless):
        return _endless(trial.run, loop.cut_short)
    for each in _leaves(error):
        if isinstance(each.__cause__, asyncio.CancelledError) and not from_service(each):
            return crash(each.__cause__)
        if isinstance(each, NotImplementedError):
            return blanks.placeholder(each)
        # The rules say whether the attendee's own `raise` was right, and what led to it.
        if _is_bug(each) and not _is_raised_on_purpose(each):
            return crash(each)
    return None


def forgotten(tried: AnswerRun) -> Finding | None:
    returned = filter(inspect.iscoroutine, flattened(tried.run.results))
    unstarted = (each for each in returned if inspect.getcoroutinestate(each) == "CORO_CREATED")
    places = [*tried.loop.forgotten, *(at for each in unstarted for at in frames.origin(each))]
    # After an error, a coroutine may be forgotten only because its `await` wasn't reached.
    if not places or not isinstance(tried.run.error, Endless | None):
        return None
    text = say("A coroutine that was made on this line never ran.", id="never-ran")
    return found("never awaited", text, slips.NEVER_AWAITED, in_picture=False).at(places[0])


def hidden_bug(trial: CaseResult, loop: CheckingLoop) -> BaseException | None:
    """A bug that never surfaced: it ended a child task or a callback, or is in the results."""
    died = [task.exception() for task in loop.tasks if task.done() and not task.cancelled()]
    for each in (*died, *loop.errors, *flattened(trial.run.results)):
        for error in _leaves(each):
            was_raised = isinstance(error, Exception) and error.__traceback__
            if was_raised and _is_bug(error) and not _is_raised_on_purpose(error):
                return error
    return None


def crash(error: BaseException) -> Finding:
    """Python's own words, the lines that the error came through, and the values there."""
    places = frames.in_traceback(error)
    if isinstance(error, asyncio.CancelledError):
        text = say(
            "A `CancelledError` came out of your function, although the job was not cancelled. A "
            "cancelled task raises that error when you await it or ask for its result.",
            id="cancellation-escaped",
        )
        return found("cancellation escaped", text, in_picture=False).at(*places)
    text = say(
        "Python raised this error: `{error}`.",
        id="crash",
        error=shortened(described(error)).replace("`", "'").rstrip("."),
    )
    why = slips.NOT_AWAITABLE if is_await_of_a_plain_value(error) else None
    why = slips.MISSING_STAR if is_missing_star(error) else why
    return found("crash", text, why, _evidence(error), in_picture=False).at(*places)


def _evidence(error: BaseException) -> Message | None:
    if isinstance(error, NameError):
        if error.name not in sys.stdlib_module_names:
            return None
        return say(
            "`{name}` is one of Python's modules. To use it, write `import {name}` first.",
            id="not-imported",
            name=error.name,
        )
    theirs = [each for each in traceback.walk_tb(error.__traceback__) if frames.in_frames([each])]
    for frame, line in theirs[-1:]:
        names = source.Place(frame.f_code.co_filename, line).names_read()
        held = [f"`{n} = {short_repr(frame.f_locals[n], 1)}`" for n in names if n in frame.f_locals]
        if held := [code for code in held if len(code) < 80][:4]:
            return say(
                "The variables on this line were {values}.", id="crash-values", values=listed(held)
            )
    return None


def _deadlock(trial: CaseResult) -> Finding:
    waits = [wait for wait in trial.stuck if wait.places]
    methods = [method for method in WAITS_FOR if any(method in wait.inside for wait in waits)]
    known = [wait for method in methods for wait in waits if method in wait.inside]
    text = say(
        "Your function stopped at {end:.2f} s, and could never go on.",
        id="deadlock",
        end=trial.run.duration,
    )
    what = WAITS_FOR[methods[0]] if methods else None
    lines = dict.fromkeys(wait.places[-1] for wait in known or waits[-1:])
    return found("deadlock", text, slips.DEADLOCK, what).at(*list(lines)[:3])


def _endless(run: Run, waits: list[TaskPosition]) -> Finding:
    text = say("Your function did not end, so the check stopped it.", id="endless")
    why = last_error(run) if 2 * (run.failed + run.refused) > len(run.spans) else None
    # The outermost loop, because chance decides which inner line was running.
    for place in (place for wait in waits for place in wait.places):
        for node in place.statements():
            if isinstance(node, source.Loop):
                inside = say("It was still inside this loop.")
                finding = found("no end", text, why, inside, in_picture=False)
                return finding.at(place._replace(line=node.lineno))
    cancelled = filled(MANY_CANCELLED, calls=len(run.spans), cancelled=run.cancelled)
    return found("no end", text, cancelled if 2 * run.cancelled > len(run.spans) else why)


def _leaves(error: object) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _leaves(inner)
    elif isinstance(error, BaseException):
        yield error


def _is_bug(error: BaseException) -> bool:
    ours = OtherError | Stopped | Deadlock | Endless
    return not from_service(error) and not isinstance(error, ours)


def _is_raised_on_purpose(error: BaseException) -> bool:
    """Whether the attendee has written `raise ThatError(...)`."""
    match [line for place in frames.in_traceback(error)[-1:] for line in place.statements()][-1:]:
        case [ast.Raise(exc=ast.Call(func=made) | made)] if made:
            return ast.unparse(made).rpartition(".")[2] == type(error).__name__
    return False
