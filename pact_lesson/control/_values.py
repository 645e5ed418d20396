"""Items and results as JSON, in a form from which the same value can be made again."""

import math
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from numbers import Integral
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

# Types that JSON lacks are written as {"$tag": form}. Each entry is (class, encode, decode).
TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "$tuple": (tuple, lambda items: to_json(list(items)), tuple),
    "$dict": (dict, lambda items: sorted(to_json(list(map(list, items.items()))), key=repr), dict),
    "$uuid": (UUID, str, UUID),
    "$path": (PurePath, PurePath.as_posix, Path),
    "$datetime": (datetime, datetime.isoformat, datetime.fromisoformat),  # first: subclasses date
    "$date": (date, date.isoformat, date.fromisoformat),
    "$time": (time, time.isoformat, time.fromisoformat),
    "$decimal": (Decimal, str, Decimal),
    "$bytes": (bytes, lambda data: b64encode(data).decode(), b64decode),
    "$float": (float, lambda number: str(float(number)), float),  # nan and the infinities
}


def to_json(value: object) -> Any:
    """Plain lists, dicts, strings and numbers, or a TypeError."""
    if isinstance(value, int) and value.bit_length() > 10_000:
        raise TypeError("a number of thousands of digits can't be saved")
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, list):
        return [to_json(each) for each in value]
    if isinstance(value, dict) and all(isinstance(k, str) and k not in TAGGED for k in value):
        return {key: to_json(each) for key, each in value.items()}
    if isinstance(value, Integral):  # such as numpy's
        return int(value)
    for tag, (kind, form, _) in TAGGED.items():
        if isinstance(value, kind):
            return {tag: form(value)}
    raise TypeError(f"a value of type {type(value).__name__} can't be saved")


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [from_json(each) for each in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (tag := next(iter(value))) in TAGGED:
        return TAGGED[tag][2](from_json(value[tag]))
    return {key: from_json(each) for key, each in value.items()}
