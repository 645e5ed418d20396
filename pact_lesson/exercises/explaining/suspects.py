"""Lines that look right and aren't. Each is named only beside the symptom that it causes."""

import ast
import traceback
from types import FrameType

from .. import source
from ..parts import Finding
from ..source import Place

ACTIONS = ("release", "cancel", "set", "task_done", "disconnect", "connect", "create_table")


def uncalled_method(function: object) -> Finding | None:
    for place, node in source.written(function):
        if isinstance(node, ast.Expr) and source.last_name(node.value) in ACTIONS:
            code = ast.unparse(node)
            text = f"`{code}` only names the method, and does not call it. Write `{code}()`."
            return Finding("not called", text).at(place)
    return None


def lambda_without_a_call(function: object) -> Finding | None:
    for place, node in source.at_home(function):
        match node:
            case ast.Lambda(body=ast.Call(ast.Name("partial")) as body):
                advice = f"`{ast.unparse(body)}` is already a task. Remove the `lambda:`."
            case ast.Lambda(body=ast.Attribute() as body):
                advice = f"It names `{ast.unparse(body)}`, but does not call it."
            case _:
                continue
        text = "this `lambda` returns another function, but a task must return a coroutine."
        return Finding("not called", f"{text} {advice}").at(place)
    return None


def lost_update(function: object) -> Place | None:
    """A line that reads a shared variable, then waits, and then writes it."""
    for place, node in source.written(function):
        match node:
            case ast.AugAssign(target=target, value=value):
                reads: list[ast.expr] = [target]
            case ast.Assign(targets=[target], value=value):
                name = ast.unparse(target)
                parts = [part for part in ast.walk(value) if isinstance(part, ast.expr)]
                reads = [part for part in parts if ast.unparse(part) == name]
            case _:
                continue
        waits = [_position(part) for part in ast.walk(value) if isinstance(part, ast.Await)]
        if reads and waits and min(map(_position, reads)) < max(waits) and _is_shared(target):
            return place
    return None


def missed_by_except(error: BaseException) -> Finding | None:
    """For an error that should have been caught, and went through a `try` that has an `except`."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        for place in source.in_frames([(frame, line)]):
            for node in reversed(place.nodes()):
                if not isinstance(node, ast.Try) or not node.handlers:
                    continue
                if not node.body[0].lineno <= line <= (node.body[-1].end_lineno or 0):
                    continue
                if any(_catches(handler, error, frame) for handler in node.handlers):
                    return None
                first, name = node.handlers[0], type(error).__name__
                return Finding(
                    "wrong except",
                    f"`except {ast.unparse(first.type or first)}` does not catch {name}, so that "
                    "error came out of your function. Name a class that covers this error.",
                ).at(place.of(first))
    return None


def _catches(handler: ast.ExceptHandler, error: BaseException, frame: FrameType) -> bool:
    try:
        code = ast.unparse(handler.type) if handler.type else "BaseException"
        return isinstance(error, eval(code, frame.f_globals, dict(frame.f_locals)))
    except Exception:  # if we can't tell, we accuse nobody
        return True


def _position(node: ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _is_shared(target: ast.expr) -> bool:
    return not isinstance(target, ast.Name) or any(
        isinstance(node, ast.Nonlocal | ast.Global) and target.id in node.names
        for node in ast.walk(source.function_around(target) or target)
    )
