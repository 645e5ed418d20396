"""The attendee's own code: its lines, and its syntax where Python still has the text."""

import ast
import dis
import inspect
import linecache
import traceback
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from ..simulation.blame import is_installed, is_theirs

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Place(NamedTuple):
    filename: str
    line: int

    def nodes(self) -> list[ast.AST]:
        """Whatever covers this line, from the outermost."""
        return [
            node
            for node in _parse("".join(linecache.getlines(self.filename)))
            if isinstance(node, ast.stmt | ast.expr)
            and node.lineno <= self.line <= (node.end_lineno or 0)
        ]

    def of(self, node: ast.stmt | ast.expr | ast.ExceptHandler) -> "Place":
        return Place(self.filename, node.lineno)

    def quote(self) -> str:
        """Without the file's name, which in a notebook is a number that keeps changing."""
        names = [f"in {node.name}, " for node in self.nodes() if isinstance(node, Function)]
        text = linecache.getline(self.filename, self.line).strip()
        return f"  {''.join(names[-1:])}line {self.line}: {text}".removesuffix(": ")


def own(lines: Iterable[tuple[str, int]]) -> list[Place]:
    return [Place(name, line) for name, line in lines if is_theirs(name) and not is_installed(name)]


def in_frames(frames: Iterable[tuple[FrameType, int]]) -> list[Place]:
    return own((frame.f_code.co_filename, line or 0) for frame, line in frames)


def in_traceback(error: BaseException) -> list[Place]:
    return in_frames(traceback.walk_tb(error.__traceback__))


def running() -> list[Place]:
    """Their lines that are running now, from the outermost, without the caller of `check`."""
    frames = []
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code.co_qualname == "VirtualLoop.spin":
            break
        frames.append((frame, line))
    return in_frames(reversed(frames))


def unwrapped(function: object) -> object:
    while inner := getattr(function, "func", None) or getattr(function, "__wrapped__", None):
        function = inner
    return function


def definition(function: object) -> tuple[Place, Function] | None:
    code: CodeType | None = getattr(unwrapped(function), "__code__", None)
    if code is None or not own([(code.co_filename, 0)]):
        return None
    for node in _parse("".join(linecache.getlines(code.co_filename))):
        if isinstance(node, Function):
            first = min(part.lineno for part in (node, *node.decorator_list))
            if (node.name, first) == (code.co_name, code.co_firstlineno):
                return Place(code.co_filename, node.lineno), node
    return None


def written(function: object) -> list[tuple[Place, ast.stmt | ast.expr]]:
    """All the syntax of a function and of the helpers that it names, the function's first."""
    functions: list[Any] = [unwrapped(function)]
    found = []
    for each in functions:
        if defined := definition(each):
            place, tree = defined
            nodes = [node for node in ast.walk(tree) if isinstance(node, ast.stmt | ast.expr)]
            nodes.sort(key=lambda node: (node.lineno, node.col_offset))
            found += [(place.of(node), node) for node in nodes]
            for name in _global_names(each.__code__):
                helper = each.__globals__.get(name)
                if inspect.isfunction(helper) and helper not in functions:
                    functions.append(helper)
    return found


def around(node: ast.AST) -> Iterator[ast.AST]:
    """What contains `node`, from the innermost."""
    while parent := getattr(node, "parent", None):
        yield (node := parent)


def function_around(node: ast.AST) -> Function | None:
    return next((each for each in around(node) if isinstance(each, Function)), None)


def last_name(node: ast.AST) -> str:
    """`gather`, for both `gather` and `asyncio.gather`."""
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _global_names(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _global_names(step.argval)


@lru_cache(maxsize=32)
def _parse(text: str) -> list[ast.AST]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError:  # the file has been edited since it was run
        return []
    for node in nodes:
        for child in ast.iter_child_nodes(node):
            vars(child)["parent"] = node if child._fields else None  # operators are shared
    return nodes
