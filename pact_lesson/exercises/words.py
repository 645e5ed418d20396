"""Values and numbers as a message says them, the same on every run."""

import asyncio
import inspect
import re
from collections.abc import Sequence
from functools import partial

MOST_ITEMS = 12
LONGEST = 300  # characters
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def brief(value: object, depth: int = 3) -> str:
    if fields := getattr(type(value), "_fields", None):
        parts = (f"{name}={brief(getattr(value, name), depth - 1)}" for name in fields)
        return f"{type(value).__name__}({', '.join(parts)})"
    if isinstance(value, list | tuple):
        items = [brief(item, depth - 1) for item in value[: MOST_ITEMS if depth else 0]]
        return f"[{', '.join(items + ['...'] * (len(items) < len(value)))}]"
    if isinstance(value, set | frozenset):
        return f"a set of {count(len(value), 'item')}"  # its order changes from run to run
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"
    if isinstance(value, type):
        return value.__name__
    if callable(value) or inspect.isawaitable(value) or type(value).__repr__ is object.__repr__:
        return f"<{kind(value)}>"
    return steady(repr(value))


def described(value: object) -> str:
    """Completes "`name` is ...", in the words of the course."""
    if isinstance(value, type):
        return f"the {'exception ' * issubclass(value, BaseException)}class {value.__name__}"
    if isinstance(value, partial):
        return "a task (a function that starts the work)"
    if asyncio.isfuture(value):
        return "an asyncio Task" if isinstance(value, asyncio.Task) else "a Future"
    if callable(value) or inspect.iscoroutine(value):
        return f"a {kind(value)}"
    if isinstance(value, list | set) and value:
        for test, items in (
            (callable, "tasks"),
            (asyncio.isfuture, "asyncio Tasks"),
            (inspect.iscoroutine, "coroutines"),
        ):
            if all(map(test, value)):
                return f"a {kind(value)} of {items}"
    if isinstance(value, BaseException):
        return f"the error {brief(value)}"
    text = brief(value)
    return f"an object of type {kind(value)}" if text.startswith("<") or len(text) > 80 else text


def kind(value: object) -> str:
    if callable(value):
        return "function"
    return "coroutine" if inspect.iscoroutine(value) else type(value).__name__


def steady(text: str) -> str:
    """Without addresses, paths and the numbers that asyncio gives to its tasks."""
    text = re.sub(r" at 0x[0-9a-fA-F]+|(?<='Task)-\d+|,? (?:\w+ )?at \S+:\d+", "", text)
    return text if len(text) <= LONGEST else text[:LONGEST] + "..."


def count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def nth(number: int, noun: str) -> str:
    """In words, so that nobody takes it for the number of a task, which counts from 0."""
    if number <= len(ORDINALS):
        return f"the {ORDINALS[number - 1]} {noun}"
    return f"{noun} {number} (counted from 1)"


def listed(items: Sequence[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """Such as "task 3", or "tasks 3, 4 and 5"."""
    shown = numbers if len(numbers) <= 6 else [*numbers[:5], f"{len(numbers) - 5} more"]
    return f"{noun}{'s' * (len(numbers) > 1)} {listed(shown)}"
