"""Values and the rows of a timeline as a message shows them, the same on every run."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ..i18n import Message, filled, listed, say, say_counted
from ..simulation.inspection.reprs import strip_addresses

MOST_ITEMS = 12
LONGEST = 300  # characters


def short_repr(value: object, depth: int = 3) -> str:
    """A short `repr`. It is code, so it is the same in every language."""
    if fields := getattr(type(value), "_fields", None):
        parts = (f"{name}={short_repr(getattr(value, name), depth - 1)}" for name in fields)
        return f"{type(value).__name__}({', '.join(parts)})"
    if isinstance(value, list | tuple):
        items = [short_repr(item, depth - 1) for item in value[: MOST_ITEMS if depth else 0]]
        return f"[{', '.join(items + ['...'] * (len(items) < len(value)))}]"
    if isinstance(value, set | frozenset):  # a set's order changes from run to run
        return f"{{{short_repr(sorted(value, key=short_repr), depth)[1:-1]}}}" if value else "set()"
    if isinstance(value, int) and value.bit_length() > 64:
        return f"2**{value.bit_length()}"
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, partial) or inspect.isroutine(value):
        return "<function>"
    if inspect.isawaitable(value) or type(value).__repr__ is object.__repr__:
        return f"<{type(value).__name__}>"
    if isinstance(value, Exception) and "\n" in str(value):
        return shortened(f"{type(value).__name__}({str(value).splitlines()[0]!r})")
    return shortened(repr(value))


def shortened(code: str) -> str:
    code = strip_addresses(code)
    return code if len(code) <= LONGEST else code[:LONGEST] + "..."


def flattened(value: object, depth: int = 3) -> Iterator[object]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set) and depth:
        for item in list(value)[:100]:
            yield from flattened(item, depth - 1)
    else:
        yield value


def short_list(numbers: Sequence[object]) -> object:
    """Such as "3, 4 and 5", with at most six parts."""
    if len(numbers) <= 6:
        return listed(numbers)
    return listed([*numbers[:5], say("{count} more", count=len(numbers) - 5)])


def numbered(text: Message) -> Callable[[Sequence[int]], Message]:
    """Names rows by their numbers, with a template such as "task {rows}" and its plural."""
    return lambda rows: filled(text, count=len(rows), rows=short_list(rows))


TASKS = numbered(say_counted("task {rows}", "tasks {rows}"))
