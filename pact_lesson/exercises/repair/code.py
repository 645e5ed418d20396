"""The attendee's function as syntax, and the function again after an edit."""

import ast
import asyncio
import copy
import datetime
import textwrap
import time
from collections.abc import Iterator, Sequence
from functools import partial
from types import CodeType, FunctionType
from typing import Any, NamedTuple, cast

from ...i18n import filled
from ...simulation.inspection import functions, source
from ...simulation.inspection.source import Place
from ...simulation.internals import running_loop
from ...simulation.runs.strategy import Strategy
from ..parts import Finding
from ..running.loop import CheckingLoop, stop
from .copies import is_plain_error_class, plain_copy

LARGEST = 10**6  # the largest factor in edited code, or `size **= size` would never end
Replacements = dict[ast.AST, ast.AST | Sequence[ast.AST]]


class Edit(NamedTuple):
    hint: Finding  # what to tell the attendee if the edit passes
    lines: tuple[int, ...]
    replacements: Replacements  # a new node may contain the one that it replaces

    def told(self, filename: str) -> Finding:
        """The hint, with its lines and the piece of code that it is about."""
        code = textwrap.shorten(ast.unparse(next(iter(self.replacements))).partition("\n")[0], 60)
        texts = tuple(filled(text, code=code.replace("`", "'")) for text in self.hint.texts)
        return self.hint._replace(texts=texts).at(*(Place(filename, line) for line in self.lines))


def edit(hint: Finding, old: Any, new: ast.AST | list[ast.stmt], *shown: Any) -> Edit:
    """`shown` are the nodes whose lines to quote, if not the line of `old`."""
    return Edit(hint, tuple(node.lineno for node in shown or (old,)), {old: new})


def changed(node: Any, **fields: Any) -> Any:
    """A copy of the node, with other values in these fields."""
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def expression(code: str, **parts: ast.expr) -> ast.expr:
    """The syntax of `code`, in which each name among `parts` stands for that node."""

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parts.get(node.id, node)

    tree = ast.parse(code, mode="eval").body
    for node in ast.walk(tree):
        vars(node).pop("lineno", None)  # so that it gets the line where it is put
    filled: ast.expr = Fill().visit(tree)
    return filled


class Code:
    """A function, and the helpers from its own cell. Other cells may hold the course's code."""

    def __init__(
        self, function: FunctionType, first_argument: object, kinds: dict[str, type]
    ) -> None:
        self.filename = functions.filename_of(function)
        self._function = plain_copy(function)
        outer: dict[str, Any] = {}  # the values of the names that the code doesn't define
        self.functions: list[source.Function] = []
        for each in functions.with_helpers(function):
            if functions.filename_of(each) == self.filename and (
                tree := functions.definition(each)
            ):
                outer |= functions.outer_values(each)
                self.functions.append(tree)
        self.error_classes = {
            name: value
            for name, value in function.__globals__.items()
            if is_plain_error_class(value)
        }
        self.parents = {
            child: node for node in self.nodes() for child in ast.iter_child_nodes(node)
        }
        self._untouched: dict[ast.AST, Any] = {}  # copies that every edit can share
        self.first_argument, self.kinds = first_argument, kinds
        self._known = (
            {**outer, function.__code__.co_varnames[0]: first_argument}
            if function.__code__.co_argcount
            else outer
        )

    def nodes(self) -> Iterator[ast.AST]:
        for function in self.functions:
            yield from ast.walk(function)

    def around(self, node: ast.AST) -> list[ast.AST]:
        """The nodes that enclose `node`, from the innermost to a top-level function."""
        parent = self.parents.get(node)
        return [parent, *self.around(parent)] if parent else []

    def variables(self, node: ast.AST) -> list[str]:
        """The names that are given a value in the outermost function around the node."""
        return [name for outer in self.around(node)[-1:] for name in assigned(outer)]

    def value_of(self, node: ast.AST) -> object:
        """What a name such as `asyncio.gather` means, where that is known before the code runs."""
        if isinstance(node, ast.Attribute):
            return getattr(self.value_of(node.value), node.attr, None)
        return self._known.get(node.id) if isinstance(node, ast.Name) else None

    def is_number(self, node: ast.AST) -> bool:
        """A guess, from the node's syntax and the types that were seen in the failing run."""
        match node:
            case ast.Constant(value):
                return type(value) in (int, float)
            case ast.Name(name):
                return self.kinds.get(name) in (int, float)
            case ast.BinOp(left, _, right):
                return self.is_number(left) and self.is_number(right)
            case ast.Call(function):
                return self.value_of(function) in (len, min, max, round, int, time.monotonic)
            case ast.Attribute():  # an attribute of an object that we don't know may be a number
                return isinstance(self.value_of(node), int | float | None)
        return False

    def compiled(self, replacements: Replacements) -> CodeType:
        """Raises SyntaxError if the edit makes no sense."""
        return compile(self.edited(replacements), self.filename, "exec")

    def edited(self, replacements: Replacements) -> ast.Module:
        touched = {each for node in replacements for each in (node, *self.around(node))}

        def copied(node: Any, left: Replacements, line: int) -> Any:
            """With the replacements made. A new node gets the line of the node around it."""
            if isinstance(node, list):
                copies = (copied(each, left, line) for each in node)
                return [part for c in copies for part in (c if isinstance(c, list) else [c])]
            if not isinstance(node, ast.AST):
                return node
            if node in self._untouched and node not in touched:
                return self._untouched[node]
            line = getattr(node, "lineno", line)
            if node in left:
                return copied(left[node], {k: v for k, v in left.items() if k is not node}, line)
            fields = {name: copied(value, left, line) for name, value in ast.iter_fields(node)}
            new = _with_limits(_node(type(node), line, **fields), line)
            if node in self.parents and node not in touched:
                self._untouched[node] = new
            return new

        return ast.Module(copied(self.functions[::-1], replacements, 1), [])

    def function(self, compiled: CodeType) -> Strategy:
        """Each run gets fresh copies of what the function uses, so no run affects the next."""
        twin = plain_copy(self._function)
        names = twin.__globals__
        for each in functions.with_helpers(twin):
            if functions.filename_of(each) == self.filename:
                names |= functions.outer_values(each)  # what was in a closure is now a global
        names |= self.error_classes | HELPERS
        exec(compiled, names)
        function: Strategy = names[twin.__name__]
        return function


def assigned(tree: ast.AST) -> list[str]:
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.arg(name) | ast.Name(name, ast.Store()) | ast.ExceptHandler(name=str(name)):
                names.append(name)
    return list(dict.fromkeys(names))


def _with_limits(node: Any, line: int) -> ast.AST:
    """Makes a loop count its turns, and a product check the size of its factors."""

    def call(name: str, *arguments: ast.expr) -> Any:
        function = _node(ast.Name, line, id=name, ctx=ast.Load())
        return _node(ast.Call, line, func=function, args=list(arguments), keywords=[])

    if isinstance(node, source.Loop):
        node.body.insert(0, _node(ast.Expr, line, value=call("_turn_")))
    elif isinstance(getattr(node, "op", None), ast.Mult | ast.Pow):
        name = "_factor_" if isinstance(node.op, ast.Mult) else "_exponent_"
        if isinstance(node, ast.BinOp):
            node.left, node.right = call("_factor_", node.left), call(name, node.right)
        else:
            node.value = call(name, node.value)
    return cast(ast.AST, node)


def _node(kind: type[ast.AST], line: int, /, **fields: Any) -> Any:
    node = kind.__new__(kind)
    vars(node).update(fields, lineno=line, col_offset=0)
    return node


def _turn() -> None:
    """A turn of a loop counts as a step, so that an endless one uses up its steps at once."""
    if isinstance(loop := running_loop(), CheckingLoop):
        loop.count_step()
        if loop.fatal:
            raise loop.fatal


def _at_most(largest: int, value: Any) -> Any:
    return stop() if isinstance(value, int) and abs(value) > largest else value


def _something(value: Any) -> Any:
    return stop() if value is None else value


class _Later(partial[Any]):
    """An edit that puts off a call must not pass because it has made the function into text."""

    def __repr__(self) -> str:
        raise TypeError("This function is only for calling")


# What edited code may use, under names that no attendee has.
HELPERS = {
    "_turn_": _turn,
    "_factor_": partial(_at_most, LARGEST),
    "_exponent_": partial(_at_most, 100),
    "_something_": _something,
    "_asyncio_": asyncio,
    "_datetime_": datetime.datetime,
    "_partial_": _Later,
    "_time_": time,
}
