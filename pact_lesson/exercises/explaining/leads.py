"""What was seen to go wrong -> the attendee's line that led to it.

A lead needs both a symptom and a way of writing that is known to cause that symptom.
"""

import ast
from collections.abc import Callable

from .. import source
from ..parts import Finding, Trial, Wait
from ..scenarios.script import Script
from ..words import numbered

Shape = Callable[[ast.AST, Trial], str | None]
Loop = ast.For | ast.AsyncFor | ast.While
TOO_FEW = {"too few at once", "size of a batch", "late start", "idle worker", "too slow"}
TOO_MANY = {"too many at once", "too much held", "over the rate", "refused"}
RESULTS = {"wrong result", "no result", "missing result", "order of results", "swallowed error"}
LIMITS = ("Rate", "Rates", "Semaphore", "Retry")
UNFINISHED = {"work left running", "result not ready", "missing result"}


def follow(finding: Finding, trial: Trial) -> Finding | None:
    for shape, causes in SHAPES.items():
        if finding.cause in causes:
            for place, node in source.at_home(trial.function):
                if lead := shape(node, trial):
                    kept = finding.places[:1] if finding.cause == "crash" else ()
                    return finding.at(*kept).adding(lead, place)
    return None


def waiting(finding: Finding, waits: list[Wait]) -> Finding:
    """A pause or a slot says more than the `gather` that waits for everything."""
    waits = [wait for wait in waits if wait.places]
    pauses = [w for w in waits if w.on.endswith(("sleep", "acquire", "__aenter__"))]
    for wait in pauses or waits[:1]:
        text = f"Just after {finding.moment:.2f} s, your function was waiting here:"
        return finding.adding(text, (wait.places if pauses else wait.places[:1])[-1])
    return finding


def _and_for_a_comma(node: ast.AST, trial: Trial) -> str | None:
    match node:
        case ast.AsyncWith(items=[ast.withitem(ast.BoolOp(values=parts))]):
            both = ", ".join(map(ast.unparse, parts))
            return f"`and` or `or` enters only one of the two. Use a comma: `async with {both}:`."
        case ast.Call(args=[ast.BoolOp(values=[ast.Call(), ast.Call()])]):
            return "`and` or `or` keeps only one of the two calls. Use a comma between them."
    return None


def _task_outside_the_group(node: ast.AST, trial: Trial) -> str | None:
    is_plain = isinstance(node, ast.Call) and ast.unparse(node.func) == "asyncio.create_task"
    if is_plain and (group := source.task_group_around(node)):
        text = "The TaskGroup does not wait for a task that `asyncio.create_task` makes."
        return f"{text} Use `{group}.create_task`."
    return None


def _awaited_as_it_is_made(node: ast.AST, trial: Trial) -> str | None:
    match node:
        case ast.Await(ast.Call(ast.Attribute(attr="create_task"))) if _loop_around(node):
            return (
                "This `await` waits for the new asyncio Task to end before the loop makes the "
                "next one. Make each task without `await`."
            )
    return None


def _waits_between_cancellations(node: ast.AST, trial: Trial) -> str | None:
    loop = next((outer for outer in source.around(node) if isinstance(outer, ast.For)), None)
    if not (isinstance(node, ast.Await) and loop):
        return None
    if f"{ast.unparse(loop.target)}.cancel()" in map(ast.unparse, _inside(loop)):
        return (
            "This `await` is inside the loop, so the next task is cancelled only when this one "
            "has stopped. Cancel all of them first, and wait for them after the loop."
        )
    return None


def _length_for_the_end_of_a_slice(node: ast.AST, trial: Trial) -> str | None:
    match node:
        case ast.Subscript(
            whole, ast.Slice(ast.expr() as start, ast.Name("size" | "concurrency" as size))
        ):
            if _loop_around(node) and not isinstance(start, ast.Constant):
                items, first = ast.unparse(whole), ast.unparse(start)
                return (
                    "The second number of a slice is where it ends, and not its length. "
                    f"Write `{items}[{first} : {first} + {size}]`."
                )
    return None


def _one_coroutine_repeated(node: ast.AST, trial: Trial) -> str | None:
    match node:
        case ast.BinOp(ast.List([ast.Call() as call]), ast.Mult(), number):
            code = ast.unparse(call)
            return (
                f"`[{code}] * ...` calls the function only once, and repeats that one coroutine. "
                f"Write `[{code} for _ in range({ast.unparse(number)})]`."
            )
    return None


def _only_one_worker(node: ast.AST, trial: Trial) -> str | None:
    match node:
        case ast.Call(ast.Name("worker")) if len(set(trial.run.details.caller)) == 1:
            if not _loop_around(node):
                return "This line starts only one worker. Start `concurrency` of them."
    return None


def _block_without_a_wait(node: ast.AST, trial: Trial) -> str | None:
    if not isinstance(node, ast.AsyncWith) or "TaskGroup" in ast.unparse(node.items[0]):
        return None
    if any(isinstance(n, ast.Await | ast.AsyncFor | ast.AsyncWith) for n in _inside(node)):
        return None
    if any(source.last_name(n) == "create_task" for n in _inside(node)):
        return (
            "This block gives its slot back as soon as the asyncio Task is made, before the "
            "work starts. Acquire the slot here, and release it when the work has ended."
        )
    return "Nothing is awaited inside this block, so the call does not run inside its slot."


def _a_loop_for_each_worker(node: ast.AST, trial: Trial) -> str | None:
    function = source.function_around(node)
    if not (isinstance(node, ast.For) and function and source.function_around(function)):
        return None
    match node.iter:
        case ast.Call(ast.Name("enumerate"), [ast.Name(name)]):
            if name not in ast.unparse(function.args):
                return (
                    "Each worker makes its own `enumerate` here, so each one counts from 0. "
                    "Call `enumerate` once, outside the worker, and let the workers share it."
                )
        case ast.Name(name) if trial.run.retries and name not in ast.unparse(function.args):
            return (
                f"Each worker goes through all of `{name}` from the start. The workers must "
                "share one iterator, such as `enumerate(tasks)`, and not a list."
            )
    return None


def _leaves_in_the_first_turn(node: ast.AST, trial: Trial) -> str | None:
    loop = next(source.around(node))
    if not isinstance(node, ast.Return | ast.Break) or not isinstance(loop, Loop):
        return None
    if node in loop.body and not any(isinstance(n, ast.Continue) for n in ast.walk(loop)):
        word = type(node).__name__.lower()
        return f"This `{word}` is inside the loop, so the loop ends in its first turn."
    return None


def _call_under_a_condition(node: ast.AST, trial: Trial) -> str | None:
    if isinstance(node, ast.If) and _loop_around(node) and not node.orelse:
        calls = [n for n in _inside(node) if isinstance(n, ast.Call) and not n.args]
        if any(isinstance(call.func, ast.Name) for call in calls):
            return (
                f"The call is inside this `if`, so it is skipped when `{ast.unparse(node.test)}` "
                "is False. Look at the indentation."
            )
    return None


def _replaced_in_a_loop(node: ast.AST, trial: Trial) -> str | None:
    match node:
        case ast.Assign([ast.Name(name)], value) if _loop_around(node):
            lines = getattr(source.function_around(node), "body", [])
            texts = [ast.unparse(line) for line in lines]
            collects = f"return {name}" in texts and {f"{name} = []", f"{name} = 0"} & {*texts}
            if collects and name not in map(source.last_name, ast.walk(value)):
                return (
                    f"This line replaces `{name}` in each turn of the loop, so the earlier "
                    "results are lost. Use what it already holds, too."
                )
    return None


def _test_for_another_error(node: ast.AST, trial: Trial) -> str | None:
    script = trial.case.scenario
    if not isinstance(script, Script) or not trial.run.failed:
        return None
    classes = [each.__name__ for each in script.error.__mro__]
    match node:
        case ast.Call(ast.Name("isinstance"), [_, ast.Name(name)]) if name not in classes:
            failed = sorted({span.task for span in trial.run.spans if span.status == "failed"})
            return (
                f"{numbered('task', failed).capitalize()} raised {classes[0]}, but this line "
                f"tests for {name}. `Exception` covers every error of a task."
            )
        case ast.Compare(ast.Name(), [_], [ast.Name(name)]) if name in classes:
            return (
                "This compares with a class, and an error is not equal to its class. "
                f"`isinstance(..., {name})` tests whether a value is such an error."
            )
    return None


def _result_thrown_away(node: ast.AST, trial: Trial) -> str | None:
    """Only for what surely gives a result. A pool or a worker may keep its own elsewhere."""
    match node:
        case ast.Expr(ast.Await(ast.Call(called, arguments))):
            name = source.last_name(called)
            is_a_loops_task = not arguments and source.binding(called)
            is_all = name == "gather" and trial.run.results in (None, [])
            is_all = is_all and not trial.run.cancelled and "worker" not in ast.unparse(node)
            if is_a_loops_task or is_all or name in ("task", "brew", "process", "summarise"):
                return "This line waits for a result, but does not keep it or return it."
    return None


def _never_used(node: ast.AST, trial: Trial) -> str | None:
    """A batch, or a limit, that is made and then forgotten."""
    match node:
        case ast.For(ast.Name("batch" as name) | ast.Tuple([_, ast.Name("batch" as name)])):
            pass
        case ast.Assign([ast.Name(name)], ast.Call(made)) if source.last_name(made) in LIMITS:
            pass
        case _:
            return None
    uses = [n for _, n in source.at_home(trial.function) if getattr(n, "id", "") == name]
    return f"Your function never uses `{name}`." if len(uses) == 1 and trial.run.spans else None


def _rate_for_each_second(node: ast.AST, trial: Trial) -> str | None:
    per = getattr(trial.case.scenario, "per", 1)
    match node:
        case ast.Call(ast.Name("Rate"), [_], []) if per != 1:
            return f"Without `per=`, a Rate counts each second. This service counts {per:g} s."
    return None


def _slot_of_a_semaphore(node: ast.AST, trial: Trial) -> str | None:
    names = {source.last_name(each) for _, each in source.at_home(trial.function)}
    if not isinstance(node, ast.Call) or source.last_name(node.func) != "release":
        is_release = isinstance(node, ast.Attribute) and node.attr == "release"
        if is_release and "acquire" not in names:
            return "Your function gives slots back, but it never takes one with `acquire`."
    elif "acquire" in names and not names & {"sleep", "call_later", "call_at"}:
        return "This line gives the slot back at once, but the service counts a call for longer."
    return None


def _first_error_raised(node: ast.AST, trial: Trial) -> str | None:
    """Only on the way that the error took out of the function."""
    lines = [p.line for p in source.in_traceback(trial.run.error)] if trial.run.error else []
    if not isinstance(node, ast.Call) or node.lineno not in lines:
        return None
    name, code = source.last_name(node.func), ast.unparse(node)
    if "worker" in code:
        return None
    if name == "gather" and "return_exceptions=True" not in code:
        return "Without `return_exceptions=True`, `gather` raises the first error."
    if name in ("pool", "pact") and "fail_fast=False" not in code:
        return f"Without `fail_fast=False`, `{name}` raises the first error."
    return "`run_together` raises the first error of its tasks." if name == "run_together" else None


def _list_misused(node: ast.AST, trial: Trial) -> str | None:
    match node:
        case ast.Assign(value=ast.Call(ast.Attribute(attr="append" | "extend" as method))):
            return (
                f"`{method}` changes the list and returns None, so do not assign what it returns."
            )
        case ast.AugAssign(value=ast.Await(ast.Call(ast.Name(), []))):
            if isinstance(trial.run.results, list):
                return "`+=` adds each part of the result to the list. `append` adds it whole."
    return None


def _loop_around(node: ast.AST) -> bool:
    for outer in source.around(node):
        if isinstance(outer, source.Function):
            break
        if isinstance(outer, Loop) or hasattr(outer, "generators"):
            return True
    return False


def _inside(block: ast.If | ast.For | ast.AsyncWith) -> list[ast.AST]:
    return [node for line in block.body for node in ast.walk(line)]


# Each way of writing, and the causes that it explains.
SHAPES: dict[Shape, set[str]] = {
    _and_for_a_comma: {"missing drink", *TOO_MANY},
    _task_outside_the_group: UNFINISHED,
    _awaited_as_it_is_made: TOO_FEW,
    _waits_between_cancellations: {"not cancelled"},
    _length_for_the_end_of_a_slice: {"no end", "lost task", "size of a batch"},
    _one_coroutine_repeated: TOO_FEW,
    _only_one_worker: TOO_FEW,
    _block_without_a_wait: TOO_MANY,
    _a_loop_for_each_worker: {"repeated task", *RESULTS},
    _leaves_in_the_first_turn: {"lost task", "gave up early", "not close enough", "wrong round"},
    _call_under_a_condition: {"lost task"},
    _replaced_in_a_loop: {"lost results", "repeated task", "no end", *RESULTS},
    _test_for_another_error: {"wrong result", "should not have started"},
    _never_used: {"repeated task", "size of a batch", "lost task", *TOO_MANY},
    _rate_for_each_second: {"refused"},
    _slot_of_a_semaphore: {"refused"},
    _first_error_raised: {"error escaped"},
    _list_misused: {"wrong result", "no result", "crash"},
    _result_thrown_away: {"no result", "wrong result", "not a result", "repeated task"},
}
