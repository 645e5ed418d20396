"""An exception that no task raised: Python's words for it, turned into the slip and its fix."""

import ast
import asyncio
import inspect
import re
import traceback
from collections.abc import Sequence
from types import FrameType

from .. import source
from ..parts import Finding, Trial
from ..source import Place
from ..words import described, steady
from . import awaits, misuse, signatures
from .awaits import Unawaited

FUNCTION = r"(?:functools\.partial|function|method|builtin_function_or_method)"
AWAITED = (
    r"object {0} can't be used in 'await'|'{0}' object can't be awaited"  # 3.14 has the second
)
# What Python says, the cause, and what it means. The first that matches counts.
MEANINGS = (
    (
        AWAITED.format(FUNCTION),
        "not called",
        "`await` was given a function, but it needs a coroutine.",
    ),
    (
        AWAITED.format("(?:list|tuple|set|generator|map)"),
        "not awaitable",
        "`await` was given a whole collection, but it waits for one thing only. To wait for "
        "several coroutines, write `await asyncio.gather(*coroutines)`. If the collection "
        "already holds results, remove the `await`.",
    ),
    (
        AWAITED.format("async_generator"),
        "not awaitable",
        "an async generator cannot be awaited. Remove the `await`, and read it with `async for`.",
    ),
    (
        AWAITED.format(r"[\w.]+"),
        "not awaitable",
        "`await` was given an ordinary value, which has nothing to wait for. Remove that "
        "`await`, or move it to the call that makes a coroutine. "
        "If it is in front of a function that you wrote, define that function with "
        "`async def` instead.",
    ),
    (
        r"an awaitable is required",
        "not awaitable",
        "asyncio needs a coroutine here, and was given something else. You get a coroutine when "
        "you call an `async def` function, and do not put `await` in front of that call.",
    ),
    (
        r"'(?:async_generator|Outcomes)' object is not iterable|iterable, not async_generator",
        "missing async",
        "this gives its items one at a time, with waits between them, so only `async for` can "
        "read it.",
    ),
    (
        r"'type' object does not support the .*context",
        "not called",
        "this block was given a class, but it needs an object. Put round brackets after the class.",
    ),
    (
        r"'async for' requires .* got (?:list|tuple|range|enumerate|generator)",
        "needless async",
        "`async for` was given something that is not an async generator. Use a plain `for`.",
    ),
    (
        r"^calls must be a whole number",
        "wrong argument",
        "a Rate needs a whole number of calls, 1 or more. Give the seconds separately, with "
        "`per=`: `Rate(3, per=20)` allows 3 calls in any 20 seconds.",
    ),
    (
        r"'ExceptionGroup' object is not (?:subscriptable|iterable)",
        "wrong value",
        "an ExceptionGroup is not a list. Its errors are in its attribute `.exceptions`.",
    ),
    (
        r"exceptions must derive from",
        "wrong value",
        "`raise` needs one exception. It was given something else, such as a list of them.",
    ),
    (
        r"operand type\(s\) for \^",
        "wrong operator",
        "in Python, `^` is not a power. Write `**`.",
    ),
    (
        r"type object '\w+' has no attribute 'retry_after'",
        "wrong value",
        "`retry_after` belongs to the error that was raised, not to its class. Give that error "
        "a name: `except QuotaExceeded as error`.",
    ),
    (
        r"Give each cost by the name of its rate",
        "wrong argument",
        "a slot of `Rates` needs each cost with the name of its Rate, such as `tokens=450`.",
    ),
    (
        r"Result is not set",
        "result not ready",
        "`.result()` was called on an asyncio Task that had not ended. Wait for it first.",
    ),
    (
        r"'[\w.]*Rates?' object does not support the .*context manager",
        "not a slot",
        "a Rate gives out slots, and each call needs one. Write `async with rate.slot():`.",
    ),
    (
        r"(?:Semaphore|Lock|Slot|TaskGroup|Timeout|Outcomes)' object does not support the context",
        "missing async",
        "this block has to wait, so a plain `with` cannot open it. Write `async with`.",
    ),
    (
        r"cannot reuse already awaited",
        "coroutine reused",
        "the same coroutine was awaited a second time. A coroutine can run only once. Call the "
        "function again each time, so that each `await` gets a new coroutine.",
    ),
    (
        r"Passing coroutines is forbidden",
        "not a Task",
        "`asyncio.wait` does not accept coroutines. Put each one in `asyncio.create_task(...)`.",
    ),
    (
        r"Set of Tasks/Futures is empty",
        "nothing to wait for",
        "`asyncio.wait` was given an empty collection, which it refuses. Test for that first.",
    ),
    (
        r"asyncio\.run\(\) can",
        "second event loop",
        "an event loop is already running, so you cannot start another one. Use `await`.",
    ),
    (
        r"(?:Error|Refused)' object has no attribute 'retry_after'",
        "wrong except",
        "your `except` caught an error that has no `retry_after`. Catch only QuotaExceeded.",
    ),
    (
        r"catching classes that do not inherit",
        "wrong except",
        "`except` needs the name of an exception class, without round brackets after it.",
    ),
)
CALLED_EARLY = r"'coroutine' object is not callable|first argument must be callable|is a coroutine,"


def explain(error: BaseException, trial: Trial, unawaited: list[Unawaited]) -> Finding:
    function, text = trial.function, str(error)
    places = source.leading_to(source.in_traceback(error), function)
    if isinstance(error, asyncio.CancelledError):
        return Finding(
            "cancellation escaped",
            "a CancelledError came out of your function. A cancelled task raises that error when "
            "you await it or ask for its result. To wait for cancelled tasks without an error, "
            "use `await asyncio.gather(..., return_exceptions=True)`.",
        ).at(*places)
    if re.search(CALLED_EARLY, text) and (early := _in_hand(error) or unawaited):
        return _called_early(early[-1])
    if finding := misuse.explain(error, trial) or _return_for_yield(text, unawaited, function):
        return finding.at(*source.leading_to(list(finding.places), function)[:1], *finding.places)
    if finding := signatures.explain(error):
        return finding.at(*places)
    if found := re.search(r"Task \d+ is of type (\w+)", text):
        made = [p for p, node in source.at_home(function) if isinstance(node, ast.Yield)]
        text = f"the pool was given a value of type {found[1]}, but it needs a task: a function"
        text += " that it can call later, such as `partial(function, argument)`."
        return Finding("not a task", text).at(*(made or places))
    if "No active exception to reraise" in text:
        wanted = type(trial.expected.error).__name__ if trial.expected.error else "SomeError"
        text = "`raise` alone works only inside an `except` block. Here it needs an error to raise:"
        return Finding("nothing to raise", f"{text} `raise {wanted}`.").at(*places)
    if unawaited and re.search(r"'coroutine'|coroutine object|(?:got|not) coroutine", text):
        return awaits.missing(unawaited[-1])
    if "async_generator" in text and (place := _await_in_generator(function)):
        return Finding(
            "await in a generator",
            "an `await` inside `(... for ...)` makes an async generator, which cannot be read "
            "like a list. To collect the results one after another, use square brackets. To "
            "give the coroutines to `gather`, remove that `await`.",
        ).at(place)
    for words, cause, meaning in MEANINGS:
        if re.search(words, text):
            return Finding(cause, meaning).at(*places)
    if (frame := _last_frame(error)).f_code is asyncio.sleep.__code__:
        given = described(frame.f_locals.get("delay"))
        text = f"`asyncio.sleep` was given {given}, but it needs a number of seconds."
        return Finding("wrong argument", text).at(*places)
    if isinstance(error, UnboundLocalError) and places and (name := _outer(text, places[-1])):
        return Finding(
            "missing nonlocal",
            f"the inner function assigns to `{name}`, so Python gives it a new, empty variable "
            f"of that name. To share the outer one, start the inner function with "
            f"`nonlocal {name}`.",
        ).at(*places)
    said = steady(f"{type(error).__name__}: {text}".removesuffix(": "))
    said += "" if said.endswith((".", "?")) else "."
    if type(error) is NameError:
        said += f" {_unknown_name(error, places)}"
    return misuse.evidence(error, Finding("crash", f"Python raised this error. {said}").at(*places))


def _unknown_name(error: NameError, places: Sequence[source.Place]) -> str:
    innermost = [node for place in places[-1:] for node in place.nodes()[-1:]]
    for node in (outer for inner in innermost for outer in source.around(inner)):
        if isinstance(node, ast.ExceptHandler) and node.type and not node.name:
            caught = ast.unparse(node.type)
            return f"To give the error that name, write `except {caught} as {error.name}:`."
    return "No variable has that name here. Look at its spelling. Text needs quotes."


def _called_early(made: Unawaited) -> Finding:
    text = "makes a coroutine now, but the code that receives it needs a function to call later."
    if (call := made.call()) is None:
        advice = "In place of `function(argument)`, write `partial(function, argument)`."
        return Finding("called too early", f"this line {text} {advice}").at(made.place)
    parts = [ast.unparse(part) for part in (call.func, *call.args, *call.keywords)]
    fix = f"partial({', '.join(parts)})" if parts[1:] else parts[0]
    code = ast.unparse(call)
    text = f"`{code}` {text} Write `{fix}`, not `{code}`."
    return Finding("called too early", text).at(made.place)


def _return_for_yield(text: str, unawaited: list[Unawaited], function: object) -> Finding | None:
    """A function that should give many items, and ends at the first."""
    if not re.search(r"'coroutine' object is not iterable|__aiter__ method, got coroutine", text):
        return None
    for place, node in source.at_home(function):
        inner, outer = source.function_around(node), next(source.around(node))
        is_item = isinstance(node, ast.Return) and isinstance(outer, ast.For | ast.AsyncFor)
        if is_item and inner and inner.name in [made.name for made in unawaited]:
            return Finding(
                "missing yield",
                f"`return` ends `{inner.name}` at the first item. Write `yield` in its place, "
                "which gives one item and then goes on with the loop.",
            ).at(place)
    return None


def is_deliberate(error: BaseException) -> bool:
    """Whether a `raise` of the attendee's own made it."""
    places = source.in_traceback(error)
    statements = [n for n in places[-1].nodes() if isinstance(n, ast.stmt)] if places else []
    match statements[-1:]:
        case [ast.Raise(exc=ast.Call(func=made) | made)] if made:
            return source.last_name(made) == type(error).__name__
    return False


def _last_frame(error: BaseException) -> FrameType:
    return list(traceback.walk_tb(error.__traceback__))[-1][0]


def _in_hand(error: BaseException) -> list[Unawaited]:
    """The coroutines in the variables of the code that raised, which may have closed them."""
    held = filter(inspect.iscoroutine, awaits.flattened(list(_last_frame(error).f_locals.values())))
    return list(filter(None, map(Unawaited.of, held)))


def _await_in_generator(function: object) -> Place | None:
    for place, node in source.written(function):
        is_plain = isinstance(node, ast.GeneratorExp) and not node.generators[0].is_async
        if is_plain and any(isinstance(inner, ast.Await) for inner in ast.walk(node)):
            return place
    return None


def _outer(text: str, place: Place) -> str | None:
    """The variable that the error names, if the function around this one has it too."""
    functions = [node for node in place.nodes() if isinstance(node, source.Function)]
    for node in ast.walk(functions[-2]) if len(functions) > 1 else ():
        is_outer = source.function_around(node) is functions[-2]
        if isinstance(node, ast.Name) and is_outer and f"'{node.id}'" in text:
            return node.id
    return None
