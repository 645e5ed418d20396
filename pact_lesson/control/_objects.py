"""Dataclasses, models, arrays and tables, as simpler values that their constructors accept.

pydantic, numpy and pandas are recognised by their classes' names, and are never imported.
"""

import dataclasses
from collections.abc import Callable
from datetime import datetime, timedelta
from enum import Enum
from operator import attrgetter
from typing import Any

Simplify = Callable[[Any], Any]


def simplifier(kind: type) -> Simplify | None:
    """The function that makes such an object simpler, if we know one."""
    if issubclass(kind, Enum):
        return attrgetter("value")
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
        return lambda value: {name: getattr(value, name) for name in names}
    for base in kind.__mro__:
        name = f"{base.__module__.partition('.')[0]}.{base.__name__}"
        if name == "pydantic.BaseModel" and hasattr(kind, "model_fields"):
            return _model_simplifier(kind)
        if name in BY_NAME:
            return BY_NAME[name]
    return None


def _model_simplifier(kind: Any) -> Simplify:
    """Not `model_dump`, which may leave out fields, or change them for the sake of a reader."""
    keys = {}
    for name, field in kind.model_fields.items():
        choices = getattr(field.validation_alias, "choices", [field.validation_alias])
        keys[name] = next((alias for alias in choices if isinstance(alias, str)), name)

    def simplify(model: Any) -> dict[str, Any]:
        given = vars(model)
        fields = {key: given[name] for name, key in keys.items() if name in given}
        return fields | extra if (extra := model.__pydantic_extra__) else fields

    return simplify


def _numpy_number(number: Any) -> Any:
    plain = number.item()
    return str(number) if type(plain) is type(number) else plain  # Python has no long double


def _numpy_time(time: Any) -> Any:
    """A datetime or a timedelta if one can hold it, which it can't if there are nanoseconds."""
    if not isinstance(plain := time.item(), int):
        return plain  # None for NaT
    if (rounded := time.astype(f"{time.dtype.kind}8[us]")) == time:
        return rounded.item()
    return str(time) if time.dtype.kind == "M" else plain


def _array(array: Any) -> Any:
    if array.dtype.kind in "Mm":  # `tolist` would give nanoseconds as bare numbers
        return list(array) if array.ndim else array[()]
    return array.tolist()


def _timestamp(moment: Any) -> datetime | str:
    plain: datetime | str = moment.isoformat() if moment.nanosecond else moment.to_pydatetime()
    return plain


def _duration(span: Any) -> timedelta | str:
    plain: timedelta | str = str(span) if span.nanoseconds else span.to_pytimedelta()
    return plain


def _series(series: Any) -> Any:
    values, labels = series.tolist(), series.index.tolist()
    return values if labels == list(range(len(labels))) else _labelled(labels, values)


def _table(table: Any) -> Any:
    return _labelled(table.columns.tolist(), [column for _, column in table.items()])


def _labelled(labels: list[Any], values: list[Any]) -> dict[Any, Any]:
    if len(set(labels)) < len(labels):
        raise TypeError("a table with a repeated label can't be saved (see pandas' reset_index)")
    return dict(zip(labels, values, strict=True))


BY_NAME: dict[str, Simplify] = {
    "builtins.complex": str,
    "fractions.Fraction": str,
    "ipaddress._IPAddressBase": str,
    "types.SimpleNamespace": vars,
    "pydantic.RootModel": attrgetter("root"),
    "pydantic._BaseUrl": str,
    "pydantic._BaseMultiHostUrl": str,
    "pydantic_core.Url": str,
    "numpy.datetime64": _numpy_time,
    "numpy.timedelta64": _numpy_time,
    "numpy.generic": _numpy_number,
    "numpy.ndarray": _array,
    "pandas.NaTType": lambda _: None,
    "pandas.NAType": lambda _: None,
    "pandas.Timestamp": _timestamp,
    "pandas.Timedelta": _duration,
    "pandas.Period": str,
    "pandas.Index": list,
    "pandas.ExtensionArray": list,
    "pandas.Series": _series,
    "pandas.DataFrame": _table,
}
