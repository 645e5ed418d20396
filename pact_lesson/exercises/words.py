"""Values and numbers as a message says them, the same on every run."""

import inspect
import re
from collections.abc import Sequence

MOST_ITEMS = 12
LONGEST = 200  # characters


def brief(value: object, depth: int = 3) -> str:
    if isinstance(value, list | tuple):
        items = [brief(item, depth - 1) for item in value[: MOST_ITEMS if depth else 0]]
        return f"[{', '.join(items + ['...'] * (len(items) < len(value)))}]"
    if isinstance(value, set | frozenset):
        return f"a set of {count(len(value), 'item')}"  # its order changes from run to run
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"
    if callable(value) or inspect.isawaitable(value) or type(value).__repr__ is object.__repr__:
        return f"<{kind(value)}>"
    return steady(repr(value))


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


def listed(items: Sequence[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """Such as "task 3", or "tasks 3, 4 and 5"."""
    shown = numbers if len(numbers) <= 6 else [*numbers[:5], f"{len(numbers) - 5} more"]
    return f"{noun}{'s' * (len(numbers) > 1)} {listed(shown)}"
