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

    def expressions(self) -> list[ast.expr]:
        """Those of the statement on this line, but not of the block under it."""
        lines = [node for node in self.nodes() if isinstance(node, ast.stmt)]
        parts = [p for line in lines[-1:] for p in ast.iter_child_nodes(line)]
        heads = [part for part in parts if isinstance(part, ast.expr | ast.withitem)]
        return [node for head in heads for node in ast.walk(head) if isinstance(node, ast.expr)]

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
    codes = ((frame.f_code, line or 0) for frame, line in frames)
    generated = ("<string>", "__init__")  # by a dataclass
    return own(
        (c.co_filename, line) for c, line in codes if (c.co_filename, c.co_name) != generated
    )


def in_traceback(error: BaseException) -> list[Place]:
    return in_frames(traceback.walk_tb(error.__traceback__))


def stack() -> Iterator[tuple[FrameType, int]]:
    """What is running now, from the innermost, without the caller of `check`."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_qualname != "VirtualLoop.spin":
        yield frame, frame.f_lineno
        frame = frame.f_back


def running() -> list[Place]:
    """Their lines that are running now, from the outermost."""
    return in_frames(stack())[::-1]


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


def at_home(function: object) -> list[tuple[Place, ast.stmt | ast.expr]]:
    """The part of that which is in the function's own cell. Other cells may be the course's."""
    everything = written(function)
    return [each for each in everything if each[0].filename == everything[0][0].filename]


def leading_to(places: list[Place], function: object) -> list[Place]:
    """The last of these lines and, if that is in a helper's cell, their lines that led there."""
    home = at_home(function)
    inside = [place for place in places if home and place.filename == home[0][0].filename]
    if inside[-1:] == places[-1:]:
        return places[-1:]
    helpers = {n.name for place in places for n in place.nodes() if isinstance(n, Function)}
    calls = inside[-1:] or [place for place, node in home if last_name(node) in helpers][:1]
    # The helper is probably right, and was given a wrong value.
    made = [p.of(name) for p in calls for node in p.expressions() if (name := binding(node))]
    return [*made[-1:], *calls, places[-1]]


def binding(node: ast.expr) -> ast.Name | None:
    """Where a variable last got a value, above this use of it."""
    if not isinstance(node, ast.Name):
        return None
    for scope in around(node):
        if isinstance(scope, Function) or hasattr(scope, "generators"):
            stores = [
                each
                for each in ast.walk(scope)
                if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
                if each.id == node.id and (each.lineno < node.lineno or isinstance(scope, ast.expr))
            ]
            if stores:
                return max(stores, key=lambda each: each.lineno)
    return None


def around(node: ast.AST) -> Iterator[ast.AST]:
    """What contains `node`, from the innermost."""
    while parent := getattr(node, "parent", None):
        yield (node := parent)


def function_around(node: ast.AST) -> Function | None:
    return next((each for each in around(node) if isinstance(each, Function)), None)


def task_group_around(node: ast.AST) -> str | None:
    """The name of the TaskGroup whose block holds `node`."""
    for block in around(node):
        for item in getattr(block, "items", ()):
            if "TaskGroup" in ast.unparse(item.context_expr) and item.optional_vars:
                return ast.unparse(item.optional_vars)
    return None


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
            if child._fields or isinstance(child, ast.stmt):  # operators are shared
                vars(child)["parent"] = node
    return nodes
