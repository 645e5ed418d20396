"""What a task is, and the checks that refuse a bad argument."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from numbers import Real
from types import CoroutineType
from typing import TypeVar

from .errors import NotATask

T = TypeVar("T")
Task = Callable[[], Awaitable[T]]
LARGEST = 1e100  # so that no sum of times can overflow


def number(name: str, value: float, most: float = LARGEST) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not -LARGEST <= value <= most:
        raise ValueError(f"{name} must be a finite number, at most {most:,}")
    return value


def whole(name: str, value: int, least: int = 1, most: float = LARGEST) -> int:
    if number(name, value, most) < least or value != int(value):
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def not_negative(name: str, value: float, most: float = LARGEST) -> float:
    if number(name, value, most) < 0:
        raise ValueError(f"{name} must be 0 or more, not {value!r}")
    return value


def positive(name: str, value: float) -> float:
    if number(name, value) <= 0:
        raise ValueError(f"{name} must be more than 0, not {value!r}")
    return value


def call(task: Task[T]) -> Awaitable[T]:
    if type(work := task()) is not CoroutineType and not inspect.isawaitable(work):
        raise NotATask(
            f"A task returned {type(work).__name__}, which can't be awaited. Define it with "
            "`async def`, or run a blocking function in a thread: partial(asyncio.to_thread, f)."
        )
    return work


def not_a_task(index: int, thing: object) -> NotATask:
    if isinstance(thing, Coroutine):
        thing.close()  # or a "never awaited" warning buries the error
        found = "a coroutine, which can be awaited only once"
    elif asyncio.isfuture(thing):
        found = "a future, which has already started"
    else:
        found = f"of type {type(thing).__name__}, which can't be called"
    return NotATask(
        f"Task {index} is {found}. Pass a function that starts the work when called: "
        "functools.partial(work, item) or `lambda item=item: work(item)`, not work(item)."
    )


def check_tasks(tasks: Iterable[object]) -> None:
    errors = [not_a_task(index, task) for index, task in enumerate(tasks) if not callable(task)]
    if errors:
        raise errors[0]
