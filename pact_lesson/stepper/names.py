"""Short names for calls, values, errors and times, the same on every run."""

import inspect
import json
import reprlib
from collections.abc import Sequence
from types import FrameType

from ..i18n import listed, say
from ..simulation.clock.time_module import SECOND
from ..simulation.inspection.reprs import strip_addresses


def call(frame: FrameType) -> str:
    """As in `brew("tea", 0.3)`. An argument that has no short form goes by its name."""
    code, values = frame.f_code, frame.f_locals
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    shown = [
        ("" if place < code.co_argcount else f"{name}=") + _argument(name, values.get(name))
        for place, name in enumerate(names)
        if name not in ("self", "cls") and values.get(name) is not None
    ]
    if code.co_flags & inspect.CO_VARARGS:
        shown.insert(code.co_argcount, "...")
    module = "asyncio." if frame.f_globals.get("__name__") == "asyncio.tasks" else ""
    return f"{module}{code.co_name}({', '.join(shown)})"


def _argument(name: str, given: object) -> str:
    simple = isinstance(given, str | int | float)
    return text if simple and len(text := value(given)) <= 20 else name


def value(given: object) -> str:
    if isinstance(given, str):
        return _short(json.dumps(given[:100], ensure_ascii=False), 40)
    if isinstance(given, float):
        return f"{given:g}"
    if type(given) is list:
        more = ["..."] if len(given) > 6 else []
        items = ("[...]" if type(item) is list else value(item) for item in given[:6])
        return _short(f"[{', '.join([*items, *more])}]", 60)
    whole = reprlib.Repr()
    whole.maxother = 1000  # a shorter limit could cut an address before `strip_addresses` sees it
    try:
        return _short(whole.repr(given), 60)
    except ValueError:  # an int with thousands of digits
        return "..."


def error(raised: BaseException) -> str:
    if isinstance(raised, BaseExceptionGroup):
        return f"{type(raised).__name__}: {error(raised.exceptions[0])}"
    return _short(f"{type(raised).__name__}: {raised}".removesuffix(": "), 120)


def _short(text: str, most: int) -> str:
    text = strip_addresses(text).replace("\n", " ").replace("`", "'")
    return text if len(text) <= most else text[: most - 3] + "..."


def seconds(nanoseconds: float) -> str:
    return f"{round(nanoseconds / SECOND, 3):.10g} s"


def tasks(names: Sequence[str]) -> object:
    """The names as a phrase. More than three become the first two and "N other tasks"."""
    parts: list[object] = [f"`{name}`" for name in names]
    if (others := len(parts) - 2) > 1:
        parts[2:] = [say("{count} other asyncio tasks", count=others)]
    return listed(parts)
