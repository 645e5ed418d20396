"""The attendee's own code: its lines, and its syntax where Python still has the text."""

import ast
import builtins
import dis
import linecache
import traceback
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from ..simulation.blame import is_installed, is_theirs, quoted
from ..simulation.internals import STEP, frame_at
from ..words import Text, say

Function = ast.FunctionDef | ast.AsyncFunctionDef
Loop = ast.For | ast.AsyncFor | ast.While
GUARDS = Loop | ast.If | ast.AsyncWith


class Place(NamedTuple):
    filename: str
    line: int

    def statements(self) -> list[ast.stmt]:
        """The statements that cover this line, from the outermost."""
        return [
            node
            for node in _nodes(self.filename)
            if isinstance(node, ast.stmt) and node.lineno <= self.line <= (node.end_lineno or 0)
        ]

    def names_read(self) -> list[str]:
        names = (
            n for n in _nodes(self.filename) if isinstance(n, ast.Name) and n.lineno == self.line
        )
        return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Load)))

    def guard(self) -> "Place | None":
        """The heading of the block that this line is in, unless that block is a function."""
        for block in [each for each in self.statements() if each.lineno < self.line][::-1]:
            if isinstance(block, Function):
                break
            if isinstance(block, GUARDS):
                return self._replace(line=block.lineno)
        return None

    def sources(self) -> list["Place"]:
        """The nearest line that changes each variable that this line reads."""
        everything = (node for outer in self.statements()[:1] for node in ast.walk(outer))
        lines = [node for node in everything if isinstance(node, ast.stmt)]
        lines.sort(key=lambda node: (node.lineno > self.line, abs(node.lineno - self.line)))
        nearest: dict[str, Place] = {}
        for line in lines:
            if (place := self._replace(line=line.lineno)) != self and place.names_read():
                nearest = dict.fromkeys(_changed_by(line), place) | nearest
        return [nearest[name] for name in self.names_read() if name in nearest]

    def quote(self) -> Text:
        """Without the file's name, which in a notebook is a number that keeps changing."""
        names = [node.name for node in self.statements() if isinstance(node, Function)]
        code = linecache.getline(self.filename, self.line).strip()
        if not names:
            return say("quote-line", "line {line}: {code}", line=self.line, code=code)
        return quoted(names[-1], self.line, code)


def _changed_by(line: ast.stmt) -> list[str]:
    match line:
        case (
            ast.Assign([target])
            | ast.AugAssign(target)
            | ast.Expr(ast.Call(ast.Attribute(target)))  # such as `results.append(...)`
        ):
            return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
    return []


def lines_with(kind: type[ast.stmt | ast.ExceptHandler], filename: str) -> set[Place]:
    return {Place(filename, node.lineno) for node in _nodes(filename) if isinstance(node, kind)}


def is_own(filename: str) -> bool:
    return is_theirs(filename) and not is_installed(filename)


def in_frames(frames: Iterable[tuple[FrameType, int]]) -> list[Place]:
    generated = ("<string>", "__init__")  # by a dataclass
    return [
        Place(frame.f_code.co_filename, line or 0)
        for frame, line in frames
        if is_own(frame.f_code.co_filename)
        and (frame.f_code.co_filename, frame.f_code.co_name) != generated
    ]


def in_traceback(error: BaseException) -> list[Place]:
    return in_frames(traceback.walk_tb(error.__traceback__))


def origin(coroutine: Any) -> list[Place]:
    """The attendee's line that made the coroutine, directly or one call down. May be empty."""
    return [Place(name, line) for name, line, _ in (coroutine.cr_origin or ())[:2] if is_own(name)][
        :1
    ]


def running() -> list[Place]:
    """The attendee's lines that are running in this step of the loop, from the outermost."""
    frames: list[tuple[FrameType, int]] = []
    for frame, line in traceback.walk_stack(frame_at(1)):
        if frame.f_code is STEP:
            return in_frames(reversed(frames))
        frames.append((frame, line))
    return []


def unwrapped(function: object) -> object:
    while inner := getattr(function, "func", None) or getattr(function, "__wrapped__", None):
        function = inner
    return function


def definition(function: object) -> Function | None:
    """The syntax of a function of the attendee's."""
    code: CodeType | None = getattr(unwrapped(function), "__code__", None)
    if code is None or not is_own(code.co_filename):
        return None
    for node in _nodes(code.co_filename):
        if isinstance(node, Function):
            first = min(part.lineno for part in (node, *node.decorator_list))
            if (node.name, first) == (code.co_name, code.co_firstlineno):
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
            is_helper = isinstance(value, FunctionType) and is_own(value.__code__.co_filename)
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


def _nodes(filename: str) -> list[ast.AST]:
    return _parse("".join(linecache.getlines(filename)))


@lru_cache(maxsize=32)
def _parse(text: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(text)))
    except SyntaxError:  # the file has been edited since it was run
        return []
