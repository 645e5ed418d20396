"""Edits that undo a known slip of the language. Each has a sentence that explains the slip."""

import ast
import asyncio
import re
import time
import uuid
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from ...i18n import say
from ...simulation.inspection import source
from .. import ideas
from ..parts import found
from .code import Code, Edit, Replacements, assigned, changed, edit, expression
from .edits import LOOK

AWAIT = say("An `await` is missing before `{code}`.", id="hint-await")
MISSING_AWAIT = found("never awaited", AWAIT, idea=ideas.CALL_ONLY_MAKES_A_COROUTINE)
NOT_WAITED_FOR = found("never awaited", AWAIT, idea=ideas.STARTING_IS_NOT_WAITING)
NEEDLESS_AWAIT = found("", say("Look at the `await` in `{code}`.", id="hint-no-await"))
MISSING_STAR = found("missing *", *LOOK.texts, idea=ideas.GATHER_NEEDS_A_STAR)
NOT_CALLED = found(
    "not called",
    say(
        "`{code}` does not call the function. Round brackets after its name call it.",
        id="hint-call",
    ),
)
NEEDLESS_LAMBDA = found(
    "not called", say("Ask yourself whether you need the `lambda` in `{code}`.", id="hint-lambda")
)
CALLED_EARLY = found(
    "called too early",
    say(
        "`{code}` calls the function now, but the function is needed for later. If it takes "
        "arguments, write `partial(function, argument)`. If not, leave out the round brackets.",
        id="hint-later",
    ),
)
LATE_LAMBDA = found("", *LOOK.texts, idea=ideas.LAMBDA_READS_LATE)
MISSING_ASYNC = found(
    "missing async",
    say("This line has to wait, so it needs the word `async`.", id="hint-async"),
)
NEEDLESS_ASYNC = found(
    "needless async",
    say("This line has nothing to wait for, so it needs no `async`.", id="hint-no-async"),
)
BLOCKING_SLEEP = found("blocking sleep", *LOOK.texts, idea=ideas.SLEEP_BLOCKS)
WRONG_CLOCK = found(
    "wrong clock",
    say(
        "This reads the real clock, which does not move while the simulation waits. Use "
        "`time.monotonic()`.",
        id="hint-clock",
    ),
)
SECOND_LOOP = found("second event loop", *LOOK.texts, idea=ideas.LOOP_IS_RUNNING)
MISSING_NONLOCAL = found(
    "missing nonlocal",
    say(
        "An inner function that assigns to a variable gets a new variable of its own. To share "
        "the outer one, it must begin with `nonlocal` and the variable's name.",
        id="hint-nonlocal",
    ),
)
LOST_UPDATE = found(
    "lost update",
    say("Give this `await` a line of its own.", id="hint-lost-update"),
    idea=ideas.UPDATE_GETS_LOST,
)
AWAIT_IN_BRACKETS = found(
    "never awaited",
    say(
        "An `await` applies to all that follows it. To use the result of `{code}` in the same "
        "line, put round brackets around the `await` and that call.",
        id="hint-await-brackets",
    ),
)
MADE_EACH_TIME = found(
    "not shared",
    say(
        "`{code}` makes a new object each time that it runs. Make it further out, so that the "
        "same one is used again.",
        id="hint-shared",
    ),
)
RELEASED_EARLY = found(
    "slot returned early",
    say(
        "`async with` gives the slot back as soon as its block ends. To give it back later, take "
        "it with `acquire`.",
        id="hint-acquire",
    ),
)
PLAIN_STRING = found(
    "",
    say(
        "Only a string with an `f` before it fills in what is between curly brackets.", id="hint-f"
    ),
)
ASYNC_FORMS = {
    ast.FunctionDef: ast.AsyncFunctionDef,
    ast.For: ast.AsyncFor,
    ast.With: ast.AsyncWith,
}
PLAIN_FORMS = {with_async: plain for plain, with_async in ASYNC_FORMS.items()}


def slips_in(code: Code) -> Iterator[Edit]:
    yield from _simulated_clock(code)
    for node in code.nodes():
        if isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", None), ast.Store):
            yield from _in_expression(node, code)
        elif isinstance(node, ast.stmt):
            yield from _in_statement(node, code)
        for loop in getattr(node, "generators", ()):
            hint = NEEDLESS_ASYNC if loop.is_async else MISSING_ASYNC
            yield edit(hint, loop, changed(loop, is_async=1 - loop.is_async), node)


def awaits_a_call(slip: Edit) -> bool:
    return slip.hint.id == AWAIT.id and isinstance(next(iter(slip.replacements)), ast.Call)


def _in_expression(node: ast.expr, code: Code) -> Iterator[Edit]:
    parent = code.parents[node]
    match node:
        case ast.Await(inner):
            yield edit(NEEDLESS_AWAIT, node, inner)
            for call in (each for each in ast.walk(inner) if isinstance(each, ast.Call)):
                if isinstance(code.parents[call], ast.Attribute | ast.Subscript):
                    moved: Replacements = {call: ast.Await(call), node: inner}
                    yield Edit(AWAIT_IN_BRACKETS, (call.lineno,), moved)
        case ast.Constant(str(text)) if re.fullmatch(r"[^{}]*\{\w+\}[^{}]*", text):
            yield edit(PLAIN_STRING, node, expression(f"f{text!r}"))
        case ast.Call(function, arguments):
            yield from _in_call(node, code)
            if not isinstance(parent, ast.Await):
                makes_a_task = ast.unparse(function).endswith(("create_task", "gather"))
                yield edit(NOT_WAITED_FOR if makes_a_task else MISSING_AWAIT, node, ast.Await(node))
                later = changed(node, func=expression("_partial_"), args=[function, *arguments])
                yield edit(CALLED_EARLY, node, later)  # `partial` refuses what isn't a function
                if not (arguments or node.keywords):
                    yield edit(LOOK, node, function)
            if not isinstance(parent, ast.Await | ast.Expr):
                yield from _made_once(node, code)
        case ast.Name() | ast.Attribute() | ast.Subscript() if not isinstance(
            parent, ast.Attribute
        ):
            if getattr(parent, "func", None) is not node:
                yield edit(NOT_CALLED, node, expression("it()", it=node))
                yield edit(MISSING_AWAIT, node, ast.Await(node))
        case ast.Lambda(arguments, body):
            yield edit(NEEDLESS_LAMBDA, node, body)
            names = sorted(
                {n.id for n in ast.walk(body) if isinstance(n, ast.Name)} & {*code.variables(node)}
            )
            kept = ", ".join(f"{name}={name}" for name in names)
            if not arguments.args:
                yield edit(LATE_LAMBDA, node, expression(f"lambda {kept}: it", it=body))


def _in_call(call: ast.Call, code: Code) -> Iterator[Edit]:
    function = code.value_of(call.func)
    if function is asyncio.gather:
        for argument in call.args:
            yield edit(MISSING_STAR, argument, ast.Starred(argument, ast.Load()))
    elif function is partial and call.args:
        yield edit(NOT_CALLED, call, changed(call, func=call.args[0], args=call.args[1:]))
    elif function is asyncio.run and call.args:
        yield edit(SECOND_LOOP, call, ast.Await(call.args[0]))
    elif function is time.sleep:
        sleep = changed(call, func=expression("_asyncio_.sleep"))
        is_awaited = isinstance(code.parents[call], ast.Await)
        yield edit(BLOCKING_SLEEP, call, sleep if is_awaited else ast.Await(sleep))


def _made_once(call: ast.Call, code: Code) -> Iterator[Edit]:
    """Move the call to above a loop or an inner function on whose variables it doesn't depend."""
    names = {node.id for node in ast.walk(call) if isinstance(node, ast.Name)}
    function = code.value_of(call.func)
    makes_an_object = isinstance(function, type) or function in (iter, uuid.uuid4)
    for block in code.around(call)[:-1]:
        repeats = isinstance(block, source.Function | source.Loop)
        if repeats and names.isdisjoint(assigned(block)):
            first = ast.Assign([ast.Name("_once_", ast.Store())], changed(call))
            both: Replacements = {call: expression("_once_"), block: [first, block]}
            yield Edit(MADE_EACH_TIME if makes_an_object else LOOK, (call.lineno,), both)


def _simulated_clock(code: Code) -> Iterator[Edit]:
    """One edit for all the readings, since a difference needs both from the same clock."""
    clocks = (
        (time.perf_counter, "_time_.monotonic()"),
        (datetime.now, "_datetime_.fromtimestamp(_time_.time())"),
    )
    calls = [node for node in code.nodes() if isinstance(node, ast.Call)]
    for real, simulated in clocks:
        if readings := [call for call in calls if code.value_of(call.func) == real]:
            others: Replacements = {call: expression(simulated) for call in readings}
            yield Edit(WRONG_CLOCK, (readings[0].lineno,), others)


def _in_statement(line: ast.stmt, code: Code) -> Iterator[Edit]:
    for forms, hint in ((ASYNC_FORMS, MISSING_ASYNC), (PLAIN_FORMS, NEEDLESS_ASYNC)):
        # Never suggest removing `async` from a top-level function, even if that would pass.
        if (other := forms.get(type(line))) and (hint is MISSING_ASYNC or line in code.parents):
            yield edit(hint, line, other(**vars(line)))
    if isinstance(line, ast.Assign | ast.AugAssign):
        for wait in ast.walk(line.value):
            if isinstance(wait, ast.Await):
                first = ast.Assign([ast.Name("_awaited_", ast.Store())], changed(wait))
                both: Replacements = {line: [first, line], wait: expression("_awaited_")}
                yield Edit(LOST_UPDATE, (line.lineno,), both)
    if isinstance(line, ast.AsyncWith):
        taken = ast.Expr(expression("await it.acquire()", it=line.items[0].context_expr))
        yield edit(RELEASED_EARLY, line, [taken, *line.body])
    if isinstance(line, source.Function):
        for name in assigned(line) if code.around(line) else ():
            shared = changed(line, body=[ast.Nonlocal([name]), *line.body])
            uses = (n for n in ast.walk(line) if isinstance(n, ast.Name) and n.id == name)
            stored = [use for use in uses if isinstance(use.ctx, ast.Store)]
            yield edit(MISSING_NONLOCAL, line, shared, *stored[:1])
