"""A copy of an attendee's function and of everything that it can reach, for edits to run on.

An edit is code that nobody has read. It may swap two arguments, and so overwrite the wrong file, or
fill a list that the attendee needs. So an edit runs only on copies, and only values of the kinds
that are listed here are copied. If the function can reach any other value, no edit is tried.
"""

import builtins
import copy
import dataclasses
from collections import Counter, OrderedDict, defaultdict, deque
from datetime import date, datetime, timedelta
from functools import partial
from inspect import Signature
from itertools import pairwise
from random import Random
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

from ...control import Rate, Retry
from ...simulation.inspection import files, functions

MODULES = {
    "__future__", "_asyncio", "_bisect", "_collections", "_functools", "_heapq", "_operator",
    "asyncio", "bisect", "builtins", "collections", "contextlib", "contextvars", "copy",
    "dataclasses", "datetime", "email", "functools", "heapq", "itertools", "math", "operator",
    "pact_control", "pact_lesson", "random", "statistics", "time", "typing", "uuid",
}  # fmt: skip
# The names in those modules that reach files, servers or the keyboard.
WAYS_OUT = {
    "__import__", "breakpoint", "eval", "exec", "exit", "globals", "input", "open", "quit",
    "accounts_server", "check_job", "databases", "firebase", "resumable", "s3_client", "s3_server",
}  # fmt: skip
UNCHANGING = (
    NoneType, bool, int, float, str, bytes, range, date, datetime, timedelta, object,
    Signature,  # every function that `yours` and `ours` give has one
)  # fmt: skip


class NotPlain(Exception):
    """The function can reach a value that an edit could harm."""


def plain_copy(function: FunctionType) -> FunctionType:
    """The same function, with its own copies of the globals that it uses, and no others."""
    return _Copier().function(function)


def is_plain_error_class(value: object) -> bool:
    """Whether this is an exception class that brings none of the attendee's code or data along."""
    if not (isinstance(value, type) and issubclass(value, BaseException)):
        return False
    own = [each for each in value.__mro__ if not _is_allowed(each.__module__)]
    return all(
        name.startswith("__") and not callable(part)
        for each in own
        for name, part in vars(each).items()
    )


class _Copier:
    def __init__(self) -> None:
        # Both are by `id`, so that what two functions share is shared by their copies too.
        self._copies: dict[int, Any] = {}
        self._globals: defaultdict[int, dict[str, Any]] = defaultdict(dict)

    def value(self, value: Any) -> Any:
        kind = type(value)
        if kind in UNCHANGING:
            return value
        if id(value) in self._copies:
            return self._copies[id(value)]
        if kind in (tuple, frozenset):
            return kind(map(self.value, value))
        if kind in (list, deque, set, dict, defaultdict, OrderedDict, Counter):
            return self._container(value)
        if kind is FunctionType:
            return self.function(value)
        if kind is partial:
            function, arguments, options = self.value((value.func, value.args, value.keywords))
            return partial(function, *arguments, **options)
        if kind is Random:
            return self._copies.setdefault(id(value), copy.copy(value))
        if kind in (Rate, Retry):
            settings = [field.name for field in dataclasses.fields(value) if field.init]
            twin = kind(**{name: self.value(getattr(value, name)) for name in settings})
            return self._copies.setdefault(id(value), twin)
        owner = value.__self__ if kind in (MethodType, BuiltinFunctionType) else None
        if owner is not None and not isinstance(owner, ModuleType):  # such as `log.append`
            return getattr(self.value(owner), value.__name__)
        if is_plain_error_class(value) or _is_library_code(value):
            return value
        raise NotPlain

    def _container(self, container: Any) -> Any:
        twin = self._copies[id(container)] = copy.copy(container)
        twin.clear()
        if isinstance(container, defaultdict):
            twin.default_factory = self.value(container.default_factory)
        if isinstance(container, dict):
            for key, each in container.items():
                twin[self.value(key)] = self.value(each)
        else:
            (twin.update if isinstance(twin, set) else twin.extend)(map(self.value, container))
        return twin

    def function(self, function: FunctionType) -> FunctionType:
        code, names = function.__code__, function.__globals__
        if is_own := files.is_users_file(code.co_filename):
            _refuse_ways_out(function)
            names = self._globals[id(names)]
            names["__name__"] = function.__module__ or "__main__"
        elif function.__name__ in WAYS_OUT or not _is_allowed(names["__name__"]):
            raise NotPlain
        elif not function.__closure__:  # a library's closure may hold the attendee's function
            return function
        cells = function.__closure__ or ()
        new_cells = tuple(self._copies.setdefault(id(cell), CellType()) for cell in cells)
        twin = FunctionType(code, names, function.__name__, closure=new_cells)
        self._copies[id(function)] = twin
        for part in ("__defaults__", "__kwdefaults__", "__dict__"):
            setattr(twin, part, self.value(getattr(function, part)))
        for name, value in functions.outer_values(function).items():
            if name in code.co_freevars:
                new_cells[code.co_freevars.index(name)].cell_contents = self.value(value)
            elif is_own:
                names[name] = (
                    value if _only_for_errors(function, name, value) else self.value(value)
                )
        return twin


def _is_library_code(value: object) -> bool:
    if isinstance(value, ModuleType):
        return _is_allowed(value.__name__) and value is not builtins
    if isinstance(value, type | BuiltinFunctionType):
        return _is_allowed(value.__module__ or "") and value.__name__ not in WAYS_OUT
    return False


def _refuse_ways_out(function: FunctionType) -> None:
    for step in functions.instructions(function.__code__):
        if step.opname == "IMPORT_NAME" and not _is_allowed(step.argval):
            raise NotPlain
        if step.opname != "LOAD_CONST" and str(step.argval) in WAYS_OUT:
            raise NotPlain


def _only_for_errors(function: FunctionType, name: str, module: object) -> bool:
    """Whether every use of this name is like the one in `except httpx2.TransportError`."""
    if not isinstance(module, ModuleType):
        return False
    steps = pairwise(functions.instructions(function.__code__))
    uses = [after for step, after in steps if step.opname != "LOAD_CONST" and step.argval == name]
    taken = (
        getattr(module, use.argval, None) if use.opname == "LOAD_ATTR" else None for use in uses
    )
    return all(isinstance(each, type) and issubclass(each, Exception) for each in taken)


def _is_allowed(module: str) -> bool:
    return module.partition(".")[0] in MODULES
