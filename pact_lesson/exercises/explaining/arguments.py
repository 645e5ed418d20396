"""The wrong kind of thing, given to asyncio or to the check."""

import ast
import inspect
from collections.abc import Iterable, Sequence

from .. import source
from ..parts import Finding
from ..words import brief, count, described, listed
from . import values
from .misuse import how_to_call


def not_for_gather(value: object, started: Sequence[object]) -> Finding:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return Finding(
            "missing *",
            "`gather` was given a whole collection as one argument. It needs each coroutine as "
            "a separate argument. Put `*` in front of the collection: `gather(*coroutines)`. "
            "Or write them one by one, without square brackets: `gather(first, second)`.",
        )
    for held in values.right_now():
        if callable(value) and isinstance(held.parent, ast.Starred) and _holds(held.value, value):
            text = f"{held.told()}, but `gather` needs coroutines or asyncio Tasks."
            if _was_made_by_calls(held):
                break
            advice = f"Call each task: `*[task() for task in {held.code}]`."
            if started:
                advice = (
                    "Your function has already started the work, so do not call the tasks "
                    "again. Give `gather` the asyncio Tasks that you want to wait for."
                )
            return Finding("not awaitable", f"{text} {advice}")
    for node in (node for place in source.running()[-1:] for node in place.expressions()):
        match node:
            case ast.Starred(ast.ListComp(ast.Name(name)) | ast.GeneratorExp(ast.Name(name))):
                if callable(value):
                    text = f"`gather` needs coroutines, but each `{name}` is {described(value)}."
                    return Finding("not called", f"{text} This line does not call it.")
    origins = [e.origin() for e in values.right_now() if _holds(e.value, value)]
    return not_awaitable("gather", value).at(*origins[:1])


def _was_made_by_calls(held: values.Held) -> bool:
    origin = held.origin()
    return origin is not None and any(
        isinstance(node, ast.Call) and not node.args for node in origin.expressions()
    )


def _holds(collection: object, value: object) -> bool:
    return isinstance(collection, list | tuple) and any(item is value for item in collection)


def not_awaitable(receiver: str, value: object) -> Finding:
    if callable(value):
        text = f"`{receiver}` was given a function, but it needs a coroutine."
        for held in values.right_now():
            if held.value is value and not held.is_called:
                return Finding("not called", f"{text} {how_to_call(held)}")
        return Finding("not called", f"{text} A coroutine is what a task gives when it is called.")
    text = f"`{receiver}` was given {brief(value)}, but it needs a coroutine."
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return Finding("not awaitable", f"{text} Give it one coroutine at a time.")
    return Finding(
        "not awaitable",
        f"{text} You get a coroutine when you call an `async def` function, and do not put "
        "`await` in front of that call.",
    )


def not_a_delay(delay: object, callback: object, clocks: Sequence[int]) -> Finding | None:
    if callable(delay) and isinstance(callback, int | float):
        text = "`call_later` needs the seconds first and the function second. Swap them."
        return Finding("wrong argument", text)
    if isinstance(delay, int | float) and any(abs(delay - clock) < 1000 for clock in clocks):
        return Finding(
            "wrong argument",
            "this wait was given a reading of the clock, but it needs a length of time. To wait "
            "until a moment, subtract the time now from it: `moment - time.monotonic()`.",
        )
    return None


def not_a_callback(value: object) -> Finding | None:
    if callable(value):
        return None
    return Finding(
        "called too early",
        f"the timer needs a function to call later, but it was given {brief(value)}. Round "
        "brackets after a function's name call it now. Give the function without the brackets.",
    )


def not_async(function: object) -> Finding:
    place = (defined := source.definition(function)) and defined[0]
    if inspect.isasyncgenfunction(function):
        text = "your function contains `yield`, so it cannot be awaited. Use `return`."
        return Finding("not awaitable", text).at(place)
    text = "your function is an ordinary function, so it cannot be awaited."
    return Finding("missing async", f"{text} Define it with `async def`.").at(place)


def wrong_parameters(function: object, options: list[str]) -> Finding:
    place = (defined := source.definition(function)) and defined[0]
    quoted = [f"`{option}`" for option in options]
    names = f" After the first one, it gives {listed(quoted)}." if options else ""
    return Finding(
        "wrong parameters",
        f"the check calls your function with {count(len(options) + 1, 'argument')}, and your "
        f"function does not accept that.{names} Use the parameters that the exercise gives.",
    ).at(place)
