"""The wrong kind of thing, given to asyncio or to the check."""

import inspect
from collections.abc import Iterable

from .. import source
from ..exercise import Finding
from ..words import brief, count, listed

CALL_IT = "A function does nothing until it is called. Call it, with round brackets after its name."


def not_for_gather(value: object) -> Finding:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return Finding(
            "missing *",
            "`gather` was given a whole collection as one argument. It needs each coroutine as "
            "a separate argument. Put `*` in front of the collection: `gather(*coroutines)`, "
            "or `gather(*(... for ...))`.",
        )
    return not_awaitable("gather", value)


def not_awaitable(receiver: str, value: object) -> Finding:
    if callable(value):
        text = f"`{receiver}` was given a function, but it needs a coroutine."
        return Finding("not called", f"{text} {CALL_IT}")
    text = f"`{receiver}` was given {brief(value)}, but it needs a coroutine."
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return Finding("not awaitable", f"{text} Give it one coroutine at a time.")
    return Finding(
        "not awaitable",
        f"{text} You get a coroutine when you call an `async def` function, and do not put "
        "`await` in front of that call.",
    )


def not_a_callback(value: object) -> Finding | None:
    if callable(value):
        return None
    return Finding(
        "called too early",
        f"the timer needs a function to call later, but it was given {brief(value)}. Round "
        "brackets after a function's name call it now. Pass the function without the brackets.",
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
    names = f" After the first one, it passes {listed(quoted)}." if options else ""
    return Finding(
        "wrong parameters",
        f"the check calls your function with {count(len(options) + 1, 'argument')}, and your "
        f"function does not accept that.{names} Use the parameters that the exercise gives.",
    ).at(place)
