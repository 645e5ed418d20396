"""A call with too many arguments, or too few. Python's own words count `self`, and name classes."""

import ast
import inspect
import re
from contextlib import suppress

from ..parts import Finding
from ..words import count
from . import values
from .values import Held

MISFIT = r"\(\) (?:missing \d+ required|takes .* given|got an unexpected keyword|got multiple)"


def explain(error: BaseException) -> Finding | None:
    if not isinstance(error, TypeError) or not re.search(MISFIT, str(error)):
        return None
    for held in values.at_crash(error):
        if held.is_called and isinstance(call := held.parent, ast.Call):
            with suppress(TypeError, ValueError):  # it has no signature
                if finding := _misfit(held, call, str(error)):
                    return finding.at(held.place)
    return None


def _misfit(held: Held, call: ast.Call, said: str) -> Finding | None:
    signature = inspect.signature(held.value)  # type: ignore[arg-type]
    spread = any(isinstance(each, ast.Starred) for each in call.args)
    if spread and not said.startswith(f"{held.code}()"):
        return None
    with suppress(TypeError):
        if not spread:
            signature.bind(*call.args, **{each.arg or "": 0 for each in call.keywords})
            return None
    parameters = list(signature.parameters.values())
    shown = ", ".join(map(_as_written, parameters))
    if held.origin() and not call.args:
        text = f"a task is called with no arguments, but this one still needs `{shown}`."
        return Finding("wrong arguments", f"{text} `partial(function, value)` fills that in.")
    given = count(len(call.args) + len(call.keywords), "argument")
    if spread:
        given = "one argument for each item after `*`"
    text = f"this line gives `{held.code}` {given}, but the call must look like this:"
    text += f" `{held.code}({shown})`."
    if held.code.endswith("Retry") and len(call.args) > 1:
        text += " Several errors go together in one tuple, with round brackets of its own."
    return Finding("wrong arguments", text)


def _as_written(parameter: inspect.Parameter) -> str:
    if parameter.kind is parameter.VAR_KEYWORD:
        return "name=value, ..."
    if parameter.kind is parameter.VAR_POSITIONAL:
        return f"*{parameter.name}"
    by_name = parameter.kind is parameter.KEYWORD_ONLY or parameter.default is not parameter.empty
    return parameter.name + "=..." * by_name
