"""An exercise that has not been done yet."""

import ast
from collections.abc import Iterator

from ..i18n import say
from ..simulation.inspection import frames, functions, source
from ..simulation.inspection.source import Place
from .parts import Finding, found

NOT_ATTEMPTED = found("not attempted")
CAUSE = NOT_ATTEMPTED.cause


def unfilled(function: object) -> Finding | None:
    for each in functions.with_helpers(function):
        if (tree := functions.definition(each)) and (lines := sorted(_blanks(tree))):
            text = say("Replace the `...` on this line with your own code.", id="blank")
            return found(CAUSE, text).at(Place(functions.filename_of(each), lines[0]))
    if (tree := functions.definition(function)) is None:
        # With no source, search the constants. A `...` alone on its line is compiled away.
        code = getattr(function, "__code__", None)
        return NOT_ATTEMPTED if code and ... in code.co_consts else None
    return NOT_ATTEMPTED if all(map(_does_nothing, tree.body)) else None


def placeholder(error: NotImplementedError) -> Finding:
    """`raise NotImplementedError` is a blank too: notebooks of version 1 have it for `...`."""
    places = frames.in_traceback(error)[-1:]
    around = [n for p in places for n in p.statements() if isinstance(n, source.Function)]
    if not around or sum(not _does_nothing(line) for line in around[-1].body) == 1:
        return NOT_ATTEMPTED
    text = say(
        "This line stops your function, so the code after it never runs. Delete the line.",
        id="placeholder",
    )
    return found(CAUSE, text).at(*places)


def _blanks(node: ast.AST) -> Iterator[int]:
    """The lines with a `...`, except in a type such as `tuple[int, ...]`."""
    if isinstance(node, ast.Constant) and node.value is ...:
        yield node.lineno
    types = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in types:
            yield from _blanks(child)


def _does_nothing(line: ast.stmt) -> bool:
    return isinstance(line, ast.Pass) or (
        isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    )
