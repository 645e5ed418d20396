"""An exercise that has not been done yet."""

import ast

from .. import source
from ..parts import Finding

CAUSE = "not attempted"


def unfilled(function: object) -> Finding | None:
    defined = source.definition(function)
    for place, node in source.written(function):
        is_blank = isinstance(node, ast.Constant) and node.value is ...
        if is_blank and not _in_a_type(node):
            return Finding(CAUSE, "Replace the `...` on this line with your own code.").at(place)
    if defined is None:  # without the text, a blank shows only if it is used as a value
        code = getattr(function, "__code__", None)
        return Finding(CAUSE, "") if code and ... in code.co_consts else None
    return Finding(CAUSE, "") if all(map(_does_nothing, defined[1].body)) else None


def placeholder(error: NotImplementedError) -> Finding:
    places = source.in_traceback(error)[-1:]
    functions = [node for p in places for node in p.nodes() if isinstance(node, source.Function)]
    if not functions or sum(not _does_nothing(line) for line in functions[-1].body) == 1:
        return Finding(CAUSE, "")
    text = "This line stops your function, so the code after it never runs. Delete the line."
    return Finding(CAUSE, text).at(*places)


def _does_nothing(line: ast.stmt) -> bool:
    return isinstance(line, ast.Pass) or (
        isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    )


def _in_a_type(node: ast.AST) -> bool:
    """As in `tuple[int, ...]`."""
    outer = list(source.around(node))
    types = [getattr(each, name, None) for each in outer for name in ("annotation", "returns")]
    return any(each in types for each in outer)
