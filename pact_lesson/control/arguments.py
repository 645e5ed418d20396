"""What a task is, and the checks that refuse a bad argument before any work starts."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Collection, Coroutine
from numbers import Real
from typing import TypeVar

T = TypeVar("T")
Task = Callable[[], Awaitable[T]]


def number(name: str, value: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    return value


def whole(name: str, value: int, least: int = 1) -> int:
    if number(name, value) < least or value != int(value):
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def not_negative(name: str, value: float) -> float:
    if number(name, value) < 0:
        raise ValueError(f"{name} must be 0 or more, not {value!r}")
    return value


def positive(name: str, value: float) -> float:
    if number(name, value) <= 0:
        raise ValueError(f"{name} must be more than 0, not {value!r}")
    return value


def not_a_task(index: int, thing: object) -> TypeError:
    if isinstance(thing, Coroutine):
        thing.close()  # or a "never awaited" warning buries the error
        found = "a coroutine, which can be awaited only once"
    elif asyncio.isfuture(thing):
        found = "a future, which has already started"
    else:
        found = f"of type {type(thing).__name__}, which can't be called"
    return TypeError(
        f"Task {index} is {found}. Pass a function that starts the work when called: "
        "functools.partial(work, item) or `lambda item=item: work(item)`, not work(item)."
    )


def check_tasks(tasks: Collection[object]) -> None:
    errors = [not_a_task(index, task) for index, task in enumerate(tasks) if not callable(task)]
    if errors:
        raise errors[0]
