"""Edits of whole lines: where they stand, and what kind of statement they are."""

import ast
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from ...i18n import say
from ...simulation.inspection import source
from ..parts import found
from .code import Code, Edit, Replacements, assigned, changed, edit, expression
from .edits import ARITHMETIC, set_aside

MOVE = found(
    "",
    say(
        "Look at the place of this code among the other lines, and at its indentation.",
        id="hint-move",
    ),
)
NEEDLESS = found("", say("Ask yourself whether you need this line.", id="hint-needless"))
CONDITION = found("", say("Ask yourself whether this line should always run.", id="hint-condition"))
THIS_LINE = found("", say("Look at this line.", id="hint-line"))
NOT_RETURNED = found(
    "", say("A `return` is missing on this line, or just after it.", id="hint-return")
)
APPEND = found("", say("`+=` adds each part of a value. `append` adds it whole.", id="hint-append"))
FIRST_VALUE = found("", say("A variable needs its first value above this line.", id="hint-first"))
BARE_EXCEPT = found("", say("`except` needs the name of a class of errors.", id="hint-except"))


def deletions(code: Code) -> Iterator[Edit]:
    """Try these before any move, or a move to below a `return` would get the credit."""
    for line in code.nodes():
        if isinstance(line, ast.stmt) and not isinstance(line, source.Function | ast.Pass):
            yield edit(NEEDLESS, line, ast.Pass())


def lines_wrong(code: Code) -> Iterator[Edit]:
    for owner in code.nodes():
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(owner, field, None), list):
                for at, line in enumerate(block):
                    yield from _moves(line, block[at - 1] if at else None, block[at + 1 : at + 2])
                    yield from _moves_out(line, code)
                    yield from _other_kinds(line, code)
        if isinstance(owner, ast.ExceptHandler) and owner.type is None:
            yield edit(BARE_EXCEPT, owner, changed(owner, type=expression("Exception")))
        if isinstance(owner, source.Function):
            yield from _first_values(owner, code)
        if isinstance(owner, source.Function) and not isinstance(owner.body[-1], ast.Return):
            for name in code.variables(owner.body[0]):
                longer = changed(owner, body=[*owner.body, ast.Return(expression(name))])
                yield edit(NOT_RETURNED, owner, longer, _last_line(owner))


def _first_values(function: source.Function, code: Code) -> Iterator[Edit]:
    """For each variable that is used before any line has given it a value."""
    known = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    for line in function.body:
        known |= {getattr(line, "name", "")}
        names = [node for node in ast.walk(line) if isinstance(node, ast.Name)]
        for name in dict.fromkeys(
            n.id for n in names if n.id not in known and not code.value_of(n)
        ):
            known.add(name)
            is_set_here = isinstance(line, ast.Assign) and name in assigned(line)
            for value in () if is_set_here else ("[]", "{}", "0", "1", "False"):
                first = ast.Assign([ast.Name(name, ast.Store())], expression(value))
                yield edit(FIRST_VALUE, line, [first, line])


def _other_kinds(line: ast.stmt, code: Code) -> Iterator[Edit]:
    match line:
        case ast.Expr(ast.Yield(value)):
            yield edit(THIS_LINE, line, ast.Return(value))
        case ast.Expr(value):
            yield edit(NOT_RETURNED, line, ast.Return(value))
            yield edit(THIS_LINE, line, ast.Raise(value, None))
            # Keeping a None, as from `append`, only helps by accident. But a task may return one.
            kept = (
                value if isinstance(value, ast.Await) else expression("_something_(it)", it=value)
            )
            for name in code.variables(line):
                yield edit(THIS_LINE, line, ast.Assign([ast.Name(name, ast.Store())], kept))
        case ast.Return(ast.expr() as value):
            for other in (ast.Raise(value, None), ast.Expr(ast.Yield(value)), ast.Expr(value)):
                yield edit(THIS_LINE, line, other)
        case ast.Raise(ast.expr() as value):
            yield edit(THIS_LINE, line, ast.Return(value))
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            for operator in (ast.Add(), ast.Mult()):
                yield edit(THIS_LINE, line, ast.AugAssign(target, operator, value))
            yield edit(THIS_LINE, line, ast.Expr(value))
        case ast.AugAssign(target, present, value):
            for kind in set_aside(ARITHMETIC, present):
                yield edit(THIS_LINE, line, changed(line, op=kind()))
            yield edit(THIS_LINE, line, ast.Assign([target], value))
            yield edit(
                APPEND, line, ast.Expr(expression(f"{ast.unparse(target)}.append(it)", it=value))
            )
        case ast.If(test, body, []):
            yield edit(THIS_LINE, line, ast.While(test, body, []))
        case ast.Break() | ast.Continue() | ast.Pass():
            for jump in set_aside((ast.Break, ast.Continue, ast.Raise), line):
                yield edit(THIS_LINE, line, jump())


def _moves(line: Any, above: Any, below: list[Any]) -> Iterator[Edit]:
    """`above` and `below` are the neighbours of the line in its block."""
    for following in below:
        swapped: Replacements = {line: changed(following), following: changed(line)}
        if isinstance(line, ast.If) and isinstance(following, ast.If) and not line.orelse:
            joined: Replacements = {following: [], line: changed(line, orelse=[changed(following)])}
            yield Edit(THIS_LINE, (following.lineno,), joined)
        yield Edit(MOVE, (line.lineno, following.lineno), swapped)
        if isinstance(getattr(following, "body", None), list):
            inside = changed(following, body=[changed(line), *following.body])
            yield Edit(MOVE, (line.lineno,), {line: [], following: inside})
    if isinstance(getattr(above, "body", None), list):
        inside = changed(above, body=[*above.body, changed(line)])
        yield Edit(MOVE, (line.lineno,), {line: [], above: inside})
    if isinstance(body := getattr(line, "body", None), list):
        for kept in range(1, len(body)):
            yield edit(MOVE, line, [changed(line, body=body[:kept]), *body[kept:]], body[kept])
        if not isinstance(line, source.Function):
            yield edit(NEEDLESS, line, body)
            if len(body) == 1 and isinstance(getattr(inner := body[0], "body", None), list):
                inside_out = changed(inner, body=[changed(line, body=inner.body)])
                yield edit(MOVE, line, inside_out, line, inner)


def _moves_out(line: ast.stmt, code: Code) -> Iterator[Edit]:
    for block in code.around(line)[:-1]:
        if isinstance(block, ast.stmt) and _can_leave(line, code):
            yield Edit(MOVE, (line.lineno,), {line: ast.Pass(), block: [changed(line), block]})


def _can_leave(line: ast.stmt, code: Code) -> bool:
    """Emptying a `try` only makes up for a mistake in its `except` or its `finally`."""
    parent = code.parents[line]
    return not (isinstance(parent, ast.Try) and parent.body == [line])


def conditions_missing(code: Code) -> Iterator[Edit]:
    for line in code.nodes():
        if isinstance(code.parents.get(line), ast.If):
            continue  # it has a condition already
        if isinstance(line, ast.Expr | ast.AugAssign | ast.Raise | ast.Break):
            for name in code.variables(line):
                yield edit(CONDITION, line, ast.If(expression(name), [line], []))


def _last_line(block: Any) -> ast.AST:
    return _last_line(block.body[-1]) if isinstance(getattr(block, "body", None), list) else block


def lines_moved_far(code: Code) -> Iterator[Edit]:
    lines = [node for node in code.nodes() if isinstance(node, ast.stmt) and node in code.parents]
    for line, other in permutations(lines, 2):
        if not isinstance(line, source.Function) and other not in ast.walk(line):
            moved: Replacements = {line: ast.Pass(), other: [changed(line), other]}
            if line not in ast.walk(other) and _can_leave(line, code):
                yield Edit(MOVE, (line.lineno,), moved)
