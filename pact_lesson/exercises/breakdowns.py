"""A function that doesn't get to its end: it crashes, waits for ever, or goes round for ever."""

import ast
import asyncio
import re
import sys
import traceback
from collections import Counter
from collections.abc import Iterator

from ..control.errors import described
from ..i18n import Message, filled, listed, say
from ..simulation import slips
from ..simulation.errors import Deadlock, Endless, from_service
from ..simulation.inspection import frames, source
from . import blanks, ideas, recognition
from .parts import CaseResult, Finding, TaskPosition, found
from .rules.limits import MANY_CANCELLED
from .rules.outcome import last_error
from .running.loop import CheckingLoop, Stopped
from .script import OtherError
from .values import flattened, short_repr, shortened

PLACEHOLDER = re.compile(r"<(?!coroutine)\w+>")  # such as `<function>`, which says nothing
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
        return _real_wait(loop.cut_short[0].places)
    if isinstance(error, Deadlock):
        return _deadlock(trial)
    if isinstance(error, Endless):
        return _endless(trial, loop.cut_short)
    for each in _leaves(error):
        if isinstance(each.__cause__, asyncio.CancelledError) and not from_service(each):
            return crash(each.__cause__, trial)
        if isinstance(each, NotImplementedError):
            if _is_raised_on_purpose(each):
                return blanks.placeholder(each)
            return _real_wait(frames.in_traceback(each))  # the virtual loop has no sockets
        # The rules say whether the attendee's own `raise` was right, and what led to it.
        # An answer may also use one of ours, which raises what the right answer does.
        is_expected = repr(each) == repr(trial.expected.error)
        if _is_bug(each) and not (is_expected or _is_raised_on_purpose(each)):
            return crash(each, trial)
    return None


def _real_wait(places: list[source.Place]) -> Finding:
    text = say("This exercise needs no thread and no real connection.")
    return found("real wait", slips.REAL_WAIT, text, in_picture=False).at(*places)


def forgotten(trial: CaseResult) -> Finding | None:
    if not trial.seen.has_forgotten:
        return None
    text = say("Your function made a coroutine that never ran.", id="never-ran")
    return found("never awaited", text, in_picture=False)


def hidden_bug(trial: CaseResult, loop: CheckingLoop) -> BaseException | None:
    """A bug that never surfaced: it ended a child task or a callback, or is in the results."""
    died = [task.exception() for task in loop.tasks if task.done() and not task.cancelled()]
    for each in (*died, *loop.errors, *flattened(trial.run.results)):
        for error in _leaves(each):
            was_raised = isinstance(error, Exception) and error.__traceback__
            if was_raised and _is_bug(error) and not _is_raised_on_purpose(error):
                return error
    return None


def crash(error: BaseException, trial: CaseResult) -> Finding:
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
    idea = recognition.behind_an_error(error, trial)
    said = last_error(trial.run) if idea is ideas.BAD_STATUS_RAISES_NOTHING else None
    return found("crash", text, said, _evidence(error), idea=idea, in_picture=False).at(*places)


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
        values = {name: frame.f_locals[name] for name in names if name in frame.f_locals}
        held = [f"`{name} = {short_repr(each, 1)}`" for name, each in values.items()]
        held = [code for code in held if not PLACEHOLDER.search(code)]
        if held := [code for code in held if len(code) < 80][:4]:
            return say(
                "At that moment, the variables were {values}.",
                id="crash-values",
                values=listed(held),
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


def _endless(trial: CaseResult, waits: list[TaskPosition]) -> Finding:
    run = trial.run
    text = say("Your function did not end, so the check stopped it.", id="endless")
    if run.cancelled == len(run.spans) <= 1:  # no call, or one that the loop kept from ending
        # The outermost loop, because chance decides which inner line was running.
        places = (place for wait in waits for place in wait.places)
        loops = (at._replace(line=n.lineno) for at in places for n in at.statements() if _loops(n))
        return found("no end", text, in_picture=False).at(next(loops, None))
    # A loop that makes calls is seldom the mistake itself, so say what it did.
    why = last_error(run) if 2 * (run.failed + run.refused) > len(run.spans) else None
    if 2 * run.cancelled > len(run.spans):
        why = filled(MANY_CANCELLED, calls=len(run.spans), cancelled=run.cancelled)
    ((row, times),) = Counter(span.task for span in run.spans).most_common(1)
    again = say("It made the call for {row} again and again.", id="same-call", row=trial.name(row))
    return found("no end", text, again if times > 10 else None, why, in_picture=False)


def _loops(statement: ast.stmt) -> bool:
    return isinstance(statement, source.Loop)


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
