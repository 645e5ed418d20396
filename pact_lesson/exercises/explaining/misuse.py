"""A crash, explained by the values on its line. A fix is given only where they prove it."""

import ast
import inspect
import re
from collections.abc import Iterator
from functools import partial

from ...simulation.scenarios.scenario import Scenario
from .. import source
from ..parts import Finding, Trial
from ..words import described, listed
from . import values
from .values import Held

FROM_A_FILE = "tasks, one for each line, such as `tasks_of(file)`"
NEEDS = {
    "lines": "chunks of bytes, which `file.chunks()` gives",
    "pool": FROM_A_FILE,
    "stream": FROM_A_FILE,
}
# What Python says, and what the line needed.
WANTED = {
    r"not callable": "a function to call",
    r"not iterable|has no len|not subscriptable|must be an iterable|is a service": "a collection",
    r"not supported between|unsupported operand|as an integer": "a number",
}


def explain(error: BaseException, trial: Trial) -> Finding | None:
    held = values.at_crash(error)
    if isinstance(error, KeyError):
        return _nothing_stored(error, held, trial)
    if not isinstance(error, TypeError | AttributeError | ValueError):
        return None
    named = [each for each in held if _is_named(each, error)]
    return (
        _not_pairs(error, named, trial)
        or _list_as_a_task(named, trial)
        or _service_as_data(named)
        or _function_as_a_value(error, named)
    )


def evidence(error: BaseException, finding: Finding) -> Finding:
    """Add the values that Python's message names only by their type."""
    named = [each for each in values.at_crash(error) if _is_named(each, error)]
    named = [each for each in named if each.place == named[0].place][:2]
    if not named or not isinstance(error, TypeError | AttributeError):
        return finding
    seen = listed([each.told() for each in named])
    return finding.adding(f"Here, {seen}.", *(each.origin() for each in named))


def _is_named(held: Held, error: BaseException) -> bool:
    text = str(error)
    if held.is_called != ("not callable" in text) and "argument must be callable" not in text:
        return False
    if isinstance(error, AttributeError) and source.last_name(held.parent) != error.name:
        return False
    name = "function|method" if held.is_function else type(held.value).__name__
    is_named = re.search(rf"(?:'|object |got |not |^)(?:[\w.]+[._])?(?:{name})\b", text)
    is_wrapped = source.last_name(getattr(held.parent, "func", held.parent)) == "partial"
    return bool(is_named) and not is_wrapped


def _nothing_stored(error: KeyError, held: list[Held], trial: Trial) -> Finding | None:
    number, run = error.args[0] if error.args else None, trial.run
    stores = [each for each in held if isinstance(each.value, dict)]
    if not stores or type(number) is not int or number not in range(run.total):
        return None
    text = f"nothing was stored in `{stores[0].code}` for task {number}."
    span = next((span for span in run.spans if span.task == number), None)
    if span is None:
        text += " That task never ran."
    elif span.status == "failed":
        text += f" That task failed at {span.end:.2f} s."
        if not trial.expected.error:
            text += " The worker must catch the error, store it as that task's result, and go on."
    elif span.status == "succeeded":
        text += f" That task ran, so its result was not kept, or not under the key {number}."
    else:
        text += " That task had not finished."
    return Finding("missing result", text).at(stores[0].place)


def _not_pairs(error: BaseException, named: list[Held], trial: Trial) -> Finding | None:
    """`for number, item in items`, or `for item, number in enumerate(items)`."""
    crashed = source.in_traceback(error)[-1:]
    for place, node in source.written(trial.function):
        match node:
            case ast.For(target=ast.Tuple(elts=[first, second]), iter=items):
                names, code = f"{ast.unparse(first)}, {ast.unparse(second)}", ast.unparse(items)
            case _:
                continue
        used = [each for each in named if source.binding(each.node) is first]
        if code.startswith("enumerate("):
            if _is_swapped(error, used, [e for e in named if source.binding(e.node) is second]):
                text = "`enumerate` gives the position first, and the item second."
                swap = f"Write `for {ast.unparse(second)}, {ast.unparse(first)} in {code}`."
                return Finding("wrong value", f"{text} {swap}").at(place)
        elif not code.startswith("zip(") and (
            ("unpack" in str(error) and crashed == [place]) or (used and callable(used[0].value))
        ):
            text = f"this loop splits each item of `{code}` into `{names}`, but the items have no"
            finding = Finding("missing enumerate", f"{text} numbers.").at(place)
            if made := source.binding(items):
                fix = f"Put `enumerate(...)` around the value that you give to `{code}`."
                return finding.adding(fix, place.of(made))
            return finding.adding(f"`enumerate({code})` gives each item with its position.")
    return None


def _is_swapped(error: BaseException, positions: list[Held], items: list[Held]) -> bool:
    """The position is called or looped over, or a task is compared with a number."""
    looped_over = any(getattr(each.parent, "iter", None) is each.node for each in positions)
    is_counted = "not supported between" in str(error) and any(
        callable(each.value) or described(each.value) == "a list of tasks" for each in items
    )
    return looped_over or is_counted or any(each.is_called for each in positions)


def _list_as_a_task(named: list[Held], trial: Trial) -> Finding | None:
    """A helper that runs one task, given all of them."""
    for each in named:
        for helper, given in _arguments(each):
            if not (isinstance(given, list) and given and all(map(callable, given))):
                continue
            for place, node in source.written(trial.function):
                match node:
                    case ast.Call(ast.Name("partial"), [ast.Name(name), whole]):
                        fix = f"partial({name}, task)"
                    case ast.Call(ast.Name(name), [whole]):
                        is_task = each.is_called  # if not, it is used as a list of tasks
                        fix = f"{name}(task)" if is_task else f"partial({name}, task)"
                    case _:
                        continue
                if name == helper == "result_or_error":
                    code = ast.unparse(whole)
                    text = f"`{name}` takes one task, but `{code}` is a whole list of tasks."
                    advice = f"Wrap each task: `[{fix} for task in {code}]`."
                    return Finding("wrong value", f"{text} {advice}").at(place)
    return None


def _arguments(held: Held) -> Iterator[tuple[str, object]]:
    """The name of a function, and a value that was given to it."""
    value = held.value
    if isinstance(value, partial):
        yield from ((getattr(value.func, "__name__", ""), given) for given in value.args)
    elif inspect.iscoroutine(value) and value.cr_frame:
        yield from ((value.__name__, given) for given in value.cr_frame.f_locals.values())
    elif held.is_called and (function := source.function_around(held.node)):
        yield function.name, value


def _service_as_data(named: list[Held]) -> Finding | None:
    for each in named:
        if not isinstance(each.value, Scenario) or isinstance(each.parent, ast.Attribute):
            continue
        receiver = source.last_name(getattr(each.parent, "func", each.parent))
        text = f"`{each.code}` itself is not a collection, so nothing can loop over it."
        if hasattr(each.value, "chunks"):
            advice = f"`lines({each.code}.chunks())` gives its lines."
            if receiver in NEEDS:
                text = f"`{receiver}` was given `{each.code}` itself."
                advice = f"It needs {NEEDS[receiver]}."
            text += f" {advice}"
        return Finding("wrong value", text).at(each.place)
    return None


def _function_as_a_value(error: BaseException, named: list[Held]) -> Finding | None:
    functions = [e for e in named if callable(e.value) and not isinstance(e.value, type)]
    if not functions:
        return None
    held = functions[0]
    is_defined = held.is_function and not source.binding(held.node)
    if is_defined or isinstance(held.parent, ast.Await):
        text = f"`{held.code}` is {described(held.value)}, and this line does not call it."
        return Finding("not called", f"{text} {how_to_call(held)}").at(held.place)
    needed = (
        f"this line needs {wanted}" if (wanted := _wanted(error)) else "this line cannot use it"
    )
    return Finding("wrong value", f"{held.told()}, but {needed}.").at(held.origin(), held.place)


def how_to_call(held: Held) -> str:
    try:
        inspect.signature(held.value).bind()  # type: ignore[arg-type]
    except ValueError:  # Python doesn't know the parameters of every built-in function
        return "Round brackets after its name call it."
    except TypeError:
        return f"Write `{held.code}(...)`, with its argument between the round brackets."
    return f"Write `{held.code}()`."


def _wanted(error: BaseException) -> str | None:
    return next((need for words, need in WANTED.items() if re.search(words, str(error))), None)
