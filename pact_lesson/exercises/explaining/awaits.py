"""A missing `await`."""

import ast
import asyncio
import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple

from .. import source
from ..parts import Finding, Trial
from ..source import Place
from ..words import described

CAUSE = "never awaited"
# Nothing that is used in one of these can be awaited afterwards.
DEAD_ENDS = (
    ast.Expr, ast.If, ast.While, ast.Assert, ast.UnaryOp, ast.BinOp, ast.Compare, ast.AugAssign,
    ast.Subscript, ast.For, ast.comprehension,
)  # fmt: skip


class Unawaited(NamedTuple):
    """The call of an async function, by its line and the function's name."""

    place: Place
    name: str

    @classmethod
    def of(cls, coroutine: Any) -> "Unawaited | None":
        # The second frame, because a task may be a thin function around the real one.
        places = source.own(frame[:2] for frame in (coroutine.cr_origin or ())[:2])
        return cls(places[0], coroutine.__name__) if places else None

    def call(self) -> ast.Call | None:
        calls = [
            node
            for node in self.place.nodes()
            if isinstance(node, ast.Call) and not isinstance(next(source.around(node)), ast.Await)
        ]
        named = [call for call in calls if source.last_name(call.func) == self.name]
        tasks = [c for c in calls if not c.args and not isinstance(c.func, ast.Attribute)]
        return next(iter(named or tasks), None)

    def is_dropped(self) -> bool:
        """Whether the code has no way to await it, whatever the case."""
        return (call := self.call()) is not None and _goes_nowhere(call)


def missing(made: Unawaited) -> Finding:
    call = made.call()
    code = ast.unparse(call) if call else ""
    if not code or len(code) > 40:
        code = f"{ast.unparse(call.func) if call else made.name}(...)"
    why = "Calling an async function only makes a coroutine. It does not run it."
    if made.name == "gather":
        why = "Without `await`, your function does not wait for the work or get its results."
    fix = f"Write `await {code}`."
    if call and isinstance(next(source.around(call)), ast.ListComp | ast.GeneratorExp):
        fix = (
            "To run the coroutines at the same time, give them to `await asyncio.gather(*...)`. "
            f"To run them one after another, write `await {code}`."
        )
    if (
        call
        and made.name not in ("acquire", "sleep", "put", "gather")
        and (group := source.task_group_around(call))
    ):
        fix = f"Give it to the TaskGroup: `{group}.create_task({code})`."
    text = f"`{code}` was never awaited. {why} {fix}"
    if call and isinstance(source.function_around(call), ast.FunctionDef):
        text += " The function around it must then be defined with `async def`."
    return Finding(CAUSE, text).at(made.place)


def in_results(trial: Trial) -> Finding | None:
    """For a function that returned the work, in place of what the work gives."""
    run = trial.run
    for item in flattened(run.results):
        if inspect.iscoroutine(item) and (made := Unawaited.of(item)):
            return missing(made)
        if isinstance(item, type) and trial.expected.error:
            continue  # the rules say that it should be raised
        if not callable(item) and not asyncio.isfuture(item):
            continue
        seen = "returned" if item is run.results else "returned a list that holds"
        text = f"your function {seen} {described(item)}, in place of a result."
        finding = Finding("not a result", text).at(*_returns(trial.function))
        if asyncio.isfuture(item) and (run.outlived or run.left_running):
            return finding._replace(cause=CAUSE).adding("`await` it to get its result.")
        if asyncio.isfuture(item):
            each = "" if item is run.results else " Do that for each one in the list."
            return finding.adding(f"It has ended, so `.result()` gives its result.{each}")
        for place, node in source.at_home(trial.function):
            is_called = getattr(next(source.around(node)), "func", None) is node
            is_it = isinstance(node, ast.Attribute) and node.attr == getattr(item, "__name__", "")
            if is_it and not is_called:
                return finding.at(place).adding(f"`{ast.unparse(node)}` is named, but not called.")
        return finding if run.spans else finding.adding("No task was ever called.")
    return None


def _returns(function: object) -> list[Place]:
    defined = source.definition(function)
    return [
        place
        for place, node in source.at_home(function)
        if isinstance(node, ast.Return) and not isinstance(node.value, ast.Constant)
        if defined and source.function_around(node) is defined[1]
    ]


def flattened(value: object, depth: int = 3) -> Iterator[object]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set) and depth:
        for item in list(value)[:100]:
            yield from flattened(item, depth - 1)
    else:
        yield value


def _goes_nowhere(value: ast.AST, through_variable: bool = True) -> bool:
    match next(source.around(value)):
        case ast.BoolOp() as either:
            return _goes_nowhere(either, through_variable)
        case ast.IfExp(test=test):
            return test is value
        case ast.Assign(targets=[ast.Name(id=name)]) if through_variable:
            uses = [
                node
                for node in ast.walk(source.function_around(value) or value)
                if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load)
            ]
            return bool(uses) and all(_goes_nowhere(use, False) for use in uses)
        case parent:
            return isinstance(parent, DEAD_ENDS)
