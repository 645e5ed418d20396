"""A function of the user's: its syntax, its helpers, and the values that it uses."""

import builtins
import dis
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from .files import is_users_file
from .source import Function, Place, first_line, nodes_of


def unwrapped(function: object) -> object:
    while inner := getattr(function, "func", None) or getattr(function, "__wrapped__", None):
        function = inner
    return function


def definition(function: object) -> Function | None:
    """The syntax of a function of the attendee's."""
    code: CodeType | None = getattr(unwrapped(function), "__code__", None)
    if code is None or not is_users_file(code.co_filename):
        return None
    for node in nodes_of(code.co_filename):
        if not isinstance(node, Function):
            continue
        if (node.name, first_line(node)) == (code.co_name, code.co_firstlineno):
            return node
    return None


def heading(function: object) -> Place | None:
    """The line with the function's `def`."""
    node = definition(function)
    return Place(filename_of(function), node.lineno) if node else None


def filename_of(function: object) -> str:
    return str(getattr(getattr(unwrapped(function), "__code__", None), "co_filename", ""))


def with_helpers(function: object) -> list[FunctionType]:
    """The function, and the attendee's functions that it names, directly or through each other."""
    first = unwrapped(function)
    functions = [first] if isinstance(first, FunctionType) else []
    for each in functions:  # the list grows as we go
        for value in outer_values(each).values():
            is_helper = isinstance(value, FunctionType) and is_users_file(
                value.__code__.co_filename
            )
            if is_helper and value not in functions:
                functions.append(value)
    return functions


def outer_values(function: FunctionType) -> dict[str, Any]:
    """What the function takes from outside itself, by name."""
    visible = {**vars(builtins), **function.__globals__}
    names = (
        step.argval for step in instructions(function.__code__) if step.opname == "LOAD_GLOBAL"
    )
    values = {name: visible[name] for name in names if name in visible}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable has no value yet
            values[name] = cell.cell_contents
    return values


@lru_cache(maxsize=256)
def instructions(code: CodeType) -> list[dis.Instruction]:
    """Including those of the functions that are defined inside."""
    steps = []
    for step in dis.get_instructions(code):
        steps += [step, *(instructions(step.argval) if isinstance(step.argval, CodeType) else ())]
    return steps
