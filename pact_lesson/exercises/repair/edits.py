"""Small edits of expressions. A hint says where the edit is, and leaves the new code unsaid.

An edit may pass by making up for a mistake that lies elsewhere, so most hints give no reason.
"""

import ast
import builtins
import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

from ...i18n import say
from ..parts import found
from .code import Code, Edit, changed, edit, expression

# `code` is filled in with the piece of the attendee's code that the edit replaces.
LOOK = found("", say("Look at `{code}`.", id="hint-look"))
ERROR_CLASS = found("", say("Look at the class of error, `{code}`.", id="hint-class"))
QUOTES = found("", say("`{code}` is a text, so it needs quotes around it.", id="hint-quotes"))
COMMA = found(
    "", say("`and` and `or` give only one of their sides. A comma keeps both.", id="hint-comma")
)
INSTANCE = found(
    "",
    say(
        "Test the class of an error with `isinstance`, which knows of subclasses.",
        id="hint-instance",
    ),
)
MADE_ONCE = found("", say("`{code}` makes one item, and repeats that same item.", id="hint-once"))
ARGUMENT = found("", say("The call `{code}` needs one more argument.", id="hint-argument"))

ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Pow)
COMPARISONS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
# Names that are easily taken for each other.
ALIKE = ({"min", "max"}, {"any", "all"}, {"append", "extend", "add"}, {"acquire", "release"})
# What is often left out around a value, which is `it` here.
AROUND = (
    "await it()", "enumerate(it)", "iter(it)", "list(it)", "len(it)", "[it]", "it[0]",
    "it.result()", "it.value", "it.slot()", "it.chunks()", "it.exceptions[0]",
    "_asyncio_.create_task(it)",
)  # fmt: skip
AROUND_A_NUMBER = ("range(it)", "[it]", "max(it, 1)", "it or 1")


def one_thing_wrong(code: Code) -> Iterator[Edit]:
    for node in _expressions(code):
        match node:
            case ast.BinOp(left, op, right):
                # Deleting comes first, or `x - 1` would be repaired as `x * 1`.
                yield from (edit(LOOK, node, part) for part in (left, right))
                for other in set_aside(ARITHMETIC, op):
                    yield edit(LOOK, node, changed(node, op=other()))
                yield edit(LOOK, node, changed(node, left=right, right=left))
                if isinstance(left, ast.List) and len(left.elts) == 1:
                    again = expression("[it for _ in range(times)]", it=left.elts[0], times=right)
                    yield edit(MADE_ONCE, node, again)
                if isinstance(right, ast.BinOp):  # brackets are missing, as in `a + b / 2`
                    first = ast.BinOp(left, op, right.left)
                    yield edit(LOOK, node, changed(right, left=first))
            case ast.Compare(ops=[comparison]):
                for test in set_aside(COMPARISONS, comparison):
                    yield edit(LOOK, node, changed(node, ops=[test()]))
                if _is_an_error_class(code.value_of(kind := node.comparators[0])):
                    it = (getattr(node.left, "args", None) or [node.left])[0]  # also `type(it)`
                    yield edit(INSTANCE, node, expression("isinstance(it, kind)", it=it, kind=kind))
            case ast.BoolOp(joint, parts):
                yield edit(COMMA, node, ast.Tuple(parts, ast.Load()))
                either = ast.Or() if isinstance(joint, ast.And) else ast.And()
                yield edit(LOOK, node, changed(node, op=either))
                yield from (edit(LOOK, node, part) for part in parts)
            case ast.UnaryOp(ast.Not(), inner):
                yield edit(LOOK, node, inner)
            case ast.Constant(bool(truth)):
                yield edit(LOOK, node, ast.Constant(not truth))
            case ast.Constant(int(number)):
                yield from (edit(LOOK, node, ast.Constant(number + d)) for d in (1, -1))
            case ast.Constant(str(text)) if text != text.lower():
                yield edit(LOOK, node, ast.Constant(text.lower()))
            case ast.Starred(inner) | ast.Subscript(inner) | ast.List([inner]):
                yield edit(LOOK, node, inner)
            case ast.Call(args=[inner], keywords=[]):
                yield edit(LOOK, node, inner)
            case ast.Name(name) if name not in code.variables(node) and not code.value_of(node):
                yield edit(QUOTES, node, ast.Constant(name))
        yield from _other_names(node, code)
    for owner in code.nodes():
        if test := getattr(owner, "test", None):
            yield edit(LOOK, test, ast.UnaryOp(ast.Not(), test))
        for field in ("args", "keywords", "elts", "items"):
            if isinstance(getattr(owner, field, None), list) and hasattr(owner, "lineno"):
                yield from _reordered_or_shorter(owner, field, getattr(owner, field))
            if field in ("args", "items"):
                yield from _with_commas(owner, field)


def another_variable(code: Code, use: type[ast.expr_context]) -> Iterator[Edit]:
    """`use` is Load for a name that is read, and Store for one that is assigned."""
    for node in code.nodes():
        if not isinstance(node, ast.Constant | ast.Name) or inspect.isroutine(code.value_of(node)):
            continue
        if isinstance(getattr(node, "ctx", ast.Load()), use):
            for name in code.variables(node):
                other = ast.Name(name, use())
                if code.is_number(other) and getattr(code.parents[node], "iter", None) is node:
                    yield edit(LOOK, node, expression("range(it)", it=other))
                elif (isinstance(node, ast.Name) and name != node.id) or (
                    isinstance(node, ast.Constant) and code.is_number(other) == code.is_number(node)
                ):
                    yield edit(LOOK, node, other)


def something_missing(code: Code) -> Iterator[Edit]:
    for node in (node for node in _expressions(code) if _is_a_plain_value(node, code)):
        if code.is_number(node):
            for form in ("it + 1", "it - 1"):
                yield edit(LOOK, node, expression(form, it=node))
            forms = AROUND_A_NUMBER + AROUND * isinstance(node, ast.Attribute)
        else:
            # Where the value is awaited at once, a new asyncio task would only change the timing.
            forms = AROUND[:-1] if isinstance(code.parents[node], ast.Await) else AROUND
            yield edit(LOOK, node, ast.Starred(node, ast.Load()))
        yield from (edit(LOOK, node, expression(form, it=node)) for form in forms)


def another_number(code: Code) -> Iterator[Edit]:
    """Replace a number with another from the code, or combine the two by arithmetic."""
    numbers = [n for n in _expressions(code) if code.is_number(n) and _is_a_plain_value(n, code)]
    lengths = [
        f"len({name})" for name, kind in code.kinds.items() if kind is list and name.isidentifier()
    ]
    simple = (ast.unparse(node) for node in numbers if not isinstance(node, ast.BinOp))
    variables = [
        name for name, kind in code.kinds.items() if kind in (int, float) and name.isidentifier()
    ]
    terms = dict.fromkeys(["2", *variables, *simple, *lengths])
    for form in (
        "term",
        "it + term",
        "it - term",
        "it * term",
        "it / term",
        "min(it, term)",
        "term - it",
    ):
        for node, term in product(numbers, terms):
            new = expression(form, it=node, term=expression(term))
            yield edit(LOOK, node, new)


def set_aside(kinds: Sequence[Any], present: object) -> list[Any]:
    return [kind for kind in kinds if not isinstance(present, kind)]


def _expressions(code: Code) -> list[ast.expr]:
    nodes = (node for node in code.nodes() if isinstance(node, ast.expr))
    return [node for node in nodes if not isinstance(getattr(node, "ctx", None), ast.Store)]


def _is_a_plain_value(node: ast.expr, code: Code) -> bool:
    """Not a function that is called, the object before a dot, or a result that is thrown away."""
    parent = code.parents[node]
    if getattr(parent, "func", None) is node or isinstance(parent, ast.Attribute | ast.Expr):
        return False
    is_value = isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.BinOp | ast.Subscript)
    return is_value and not callable(code.value_of(node))


def _other_names(node: ast.expr, code: Code) -> Iterator[Edit]:
    field = "attr" if isinstance(node, ast.Attribute) else "id"
    for alike in ALIKE:
        if (name := getattr(node, field, None)) in alike:
            yield from (
                edit(LOOK, node, changed(node, **{field: n})) for n in sorted(alike - {name})
            )
    if _is_an_error_class(value := code.value_of(node)):
        usual = {
            name: getattr(builtins, name)
            for name in ("Exception", "ExceptionGroup", "TimeoutError")
        }
        for name, other in (code.error_classes | usual).items():
            if other is not value:
                yield edit(ERROR_CLASS, node, ast.Name(name, ast.Load()))


def _is_an_error_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def _reordered_or_shorter(owner: ast.AST, field: str, parts: list[Any]) -> Iterator[Edit]:
    for at, part in enumerate(parts):
        before, after = parts[:at], parts[at + 1 :]
        shown = part if hasattr(part, "lineno") else owner
        if after and field != "keywords":
            swapped = changed(owner, **{field: [*before, after[0], part, *after[1:]]})
            yield edit(LOOK, owner, swapped, shown)
        if field == "args" and after and not at:
            yield edit(LOOK, owner, changed(owner, args=[ast.Tuple(parts, ast.Load())]))
        if len(parts) > 1 or field == "keywords":
            yield edit(LOOK, owner, changed(owner, **{field: before + after}), shown)


def _with_commas(owner: Any, field: str) -> Iterator[Edit]:
    for part in getattr(owner, field) if isinstance(getattr(owner, field, None), list) else ():
        if isinstance(both := getattr(part, "context_expr", part), ast.BoolOp):
            parts = [ast.withitem(each) if field == "items" else each for each in both.values]
            yield Edit(COMMA, (both.lineno,), {part: parts})


def an_option_missing(code: Code) -> Iterator[Edit]:
    """Add a keyword argument: a flipped bool, the service's setting, or a variable."""
    for call in (node for node in code.nodes() if isinstance(node, ast.Call)):
        function: Any = code.value_of(call.func)
        if function is partial and call.args:
            function = code.value_of(call.args[0])
        with suppress(TypeError, ValueError):  # the function isn't known, or has no signature
            for name, parameter in inspect.signature(function).parameters.items():
                values = code.variables(call) if parameter.default is None else []
                if isinstance(parameter.default, bool):
                    values = [repr(not parameter.default)]
                elif isinstance(setting := getattr(code.first_argument, name, None), int | float):
                    values = [repr(setting)]
                for value in sorted(values, key=lambda each: each != name):
                    keywords = [*call.keywords, ast.keyword(name, expression(value))]
                    yield edit(ARGUMENT, call, changed(call, keywords=keywords))
