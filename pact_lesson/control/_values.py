"""Items and results as JSON, in a form from which the same value can be made again.

A value of a type that JSON lacks is written as {"$tag": ...}, and comes back as itself. An object
of the user's, or of another package, is written as plain data that its constructor accepts.
"""

import json
import math
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

from ._objects import simplifier

READERS: dict[str, Callable[[Any], Any]] = {
    "$tuple": tuple,
    "$dict": dict,  # from a list of pairs
    "$uuid": UUID,
    "$path": Path,
    "$datetime": datetime.fromisoformat,
    "$date": date.fromisoformat,
    "$time": time.fromisoformat,
    "$decimal": Decimal,
    "$bytes": b64decode,
    "$float": float,  # nan and the infinities
}
# These are written as {"$tuple": [...], "as": name}. A tag of their own would change the meaning
# of older files, in which {"$set": ...} is an ordinary dict, as MongoDB's users write them.
FROM_A_TUPLE: dict[str, Callable[[Any], Any]] = {
    "set": set,
    "frozenset": frozenset,
    "timedelta": lambda parts: timedelta(*parts),
}
# A table has several ways to say "missing". Format version 1 wrote pandas' NaT as the year 1.
MISSING = ({"$float": "nan"}, {"$datetime": "0001-01-01T00:00:00"})
_AS_THEY_ARE = {str, bool, type(None)}
_canonical = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def to_json(value: object) -> Any:
    """Plain lists, dicts, strings and numbers, or a TypeError."""
    kind: Any = type(value)
    return value if kind in _AS_THEY_ARE else _writer(kind)(value)


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [from_json(each) if isinstance(each, list | dict) else each for each in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (tag := next(iter(value))) in READERS:
        return READERS[tag](from_json(value[tag]))
    if value.keys() == {"$tuple", "as"}:
        return FROM_A_TUPLE[value["as"]](from_json(value["$tuple"]))
    return {key: from_json(each) for key, each in value.items()}


def key_of(form: Any) -> bytes:
    """What tells one item from another. A digest, so that a large item takes no more memory."""
    return blake2b(_canonical(_identity(form)).encode(), digest_size=16).digest()


def _identity(form: Any) -> Any:
    """The form without the differences that leave an item the same, such as 7 and 7.0."""
    if isinstance(form, dict):
        if form in MISSING:
            return None
        parts: Any = {
            key: each if type(each) is str else _identity(each) for key, each in form.items()
        }
        if "$dict" in parts:
            parts["$dict"].sort(key=_canonical)
        elif "$tuple" in parts and parts.get("as") in ("set", "frozenset"):
            parts["$tuple"].sort(key=_canonical)
        return parts
    if isinstance(form, list):
        return [_identity(each) for each in form]
    return int(form) if isinstance(form, float) and form.is_integer() else form


@lru_cache(maxsize=1000)
def _writer(kind: type) -> Callable[[Any], Any]:
    if simplify := simplifier(kind):
        return lambda value: to_json(simplify(value))
    for kinds, write in WRITERS:
        if issubclass(kind, kinds):
            return write
    raise TypeError(f"a value of type {kind.__name__} can't be saved")


def _integer(number: int) -> int:
    if number.bit_length() > 10_000:  # Python refuses to turn it into text
        raise TypeError("a number of thousands of digits can't be saved")
    return number


def _float(number: float) -> Any:
    return number if math.isfinite(number) else {"$float": str(float(number))}


def _list(values: Iterable[Any]) -> list[Any]:
    values = list(values)
    if len(values) > 8 and set(map(type, values)) == {float} and math.isfinite(sum(values)):
        return values  # an embedding has thousands of numbers, and this is much quicker
    return [each if type(each) in _AS_THEY_ARE else to_json(each) for each in values]


def _dict(mapping: Mapping[Any, Any]) -> Any:
    if READERS.keys().isdisjoint(mapping) and set(map(type, mapping)) <= {str}:
        return {k: v if type(v) in _AS_THEY_ARE else to_json(v) for k, v in mapping.items()}
    keys, values = _list(mapping), _list(mapping.values())
    if all(isinstance(key, str) and key not in READERS for key in keys):  # such as a StrEnum's
        form, size = dict(zip(keys, values, strict=True)), len(set(keys))
    else:
        form = {"$dict": [list(pair) for pair in zip(keys, values, strict=True)]}
        size = _size_as_a_set(keys)
    if size < len(keys):
        raise TypeError("a dict with such keys can't be saved")
    return form


def _set(members: set[Any] | frozenset[Any]) -> Any:
    forms = sorted(_list(members), key=_canonical)
    if _size_as_a_set(forms) < len(forms):
        return forms
    return {"$tuple": forms, "as": "frozenset" if isinstance(members, frozenset) else "set"}


def _size_as_a_set(forms: list[Any]) -> int:
    """0 if they can't be in a set when they come back. A frozen dataclass comes back as a dict."""
    try:
        return len(set(from_json(forms)))
    except TypeError:
        return 0


def _timedelta(span: timedelta) -> Any:
    return {"$tuple": [span.days, span.seconds, span.microseconds], "as": "timedelta"}


WRITERS: list[tuple[type | tuple[type, ...], Callable[[Any], Any]]] = [
    (str, str.__str__),
    (int, _integer),
    (float, _float),
    (Mapping, _dict),
    ((list, deque, range), _list),
    (tuple, lambda values: {"$tuple": _list(values)}),
    ((set, frozenset), _set),
    (UUID, lambda value: {"$uuid": str(value)}),
    (PurePath, lambda path: {"$path": path.as_posix()}),
    (datetime, lambda moment: {"$datetime": datetime.isoformat(moment)}),  # it is a date too
    (date, lambda day: {"$date": day.isoformat()}),
    (time, lambda moment: {"$time": moment.isoformat()}),
    (timedelta, _timedelta),
    (Decimal, lambda number: {"$decimal": str(number)}),
    ((bytes, bytearray), lambda data: {"$bytes": b64encode(data).decode()}),
]
