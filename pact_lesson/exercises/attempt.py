"""Runs an attendee's function on one case, watching for what a Run alone doesn't show."""

import asyncio
import copy
import inspect
import re
import traceback
import warnings
from collections.abc import Coroutine, Iterable
from dataclasses import dataclass
from typing import Any

from ..simulation.blame import is_theirs
from ..simulation.clock.loop import VirtualLoop
from ..simulation.errors import Deadlock, Endless, from_service
from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy
from ..simulation.simulate import observe
from .exercise import Case, Caught, Exercise, Finding

PATIENCE = 1.5  # real seconds; a right answer needs a hundredth of that


# Python's words for a beginner's slips, and what they mean here.
MEANINGS = {
    r"partial.*await": "A task is a function, so call it first: `await task()`.",
    r"unhashable type: '(list|tuple)'": "gather takes each awaitable separately: put * in front.",
    r"an awaitable is required": "gather takes coroutines: call each task, as in `task() for ...`.",
    r"await wasn't used with future": "There is an `await` missing in front of gather(...).",
    r"'async_generator' object is not iterable": "Loop over it with `async for`.",
    r"cannot reuse already awaited": "A coroutine runs once. Call the task again for a new one.",
    r"Set of Tasks/Futures is empty": "Unlike gather, asyncio.wait refuses an empty list.",
}


@dataclass
class Attempt:
    run: Run
    hidden: list[BaseException]  # bugs that died in a child task, or were collected as results
    never_awaited: list[str]

    def breakdown(self) -> Finding | None:
        """Why the function didn't get to its end, if it didn't."""
        error = self.run.error
        if error is None or from_service(error):
            return None
        if isinstance(error, NotImplementedError):
            return Finding("not attempted", "")
        if isinstance(error, Caught):
            return error.finding
        if isinstance(error, Deadlock):
            return self.underlying() or Finding("deadlock", str(error))
        if isinstance(error, Endless):
            text = "your function was still going long after the job should have been over."
            advice = "Look for a loop whose condition never changes."
            return self.underlying() or Finding("no end", f"{text} {advice}")
        return _crash(error)

    def underlying(self) -> Finding | None:
        """A slip that would explain whatever else went wrong."""
        if self.hidden:
            return _crash(self.hidden[0])
        if self.never_awaited and not from_service(self.run.error):
            text = f"`{self.never_awaited[0]}(...)` was called but never awaited, so it never ran."
            return Finding("never awaited", f"{text} Calling makes a coroutine; `await` runs it.")
        return None


def attempt(function: Strategy, exercise: Exercise, case: Case) -> Attempt:
    children: list[asyncio.Task[Any]] = []
    options = copy.deepcopy(case.options)

    def remember(loop: Any, work: Any, **settings: Any) -> asyncio.Task[Any]:
        children.append(asyncio.Task(work, loop=loop, **settings))
        return children[-1]

    async def strategy(service: Any) -> Any:
        asyncio.get_running_loop().set_task_factory(remember)
        first = exercise.first_argument(service)
        # By name where the names match; otherwise the attendee has chosen their own.
        if options.keys() <= inspect.signature(function).parameters.keys():
            work = function(first, **options)
        else:
            work = function(first, *options.values())
        if not inspect.isawaitable(work):
            raise TypeError("your function gave nothing to await: define it with `async def`")
        return await work

    strategy.__wrapped__ = function  # type: ignore[attr-defined]  # for its `from time import`
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        run = observe(strategy, case.scenario, {}, True, PATIENCE, _NoBlocking(case.scenario.seed))
    returned = run.results if isinstance(run.results, list | tuple) else [run.results]
    died = [child.exception() for child in children if child.done() and not child.cancelled()]
    hidden = [e for e in (*died, *returned) if isinstance(e, Exception) and not from_service(e)]
    names = [str(w.message).split("'")[1] for w in caught if "never awaited" in str(w.message)]
    for item in returned:
        if isinstance(item, Coroutine):
            names.append(getattr(item, "__name__", "task"))
            item.close()
    return Attempt(run, list(hidden), [name.rpartition(".")[2] for name in names])


class _NoBlocking(VirtualLoop):
    def block(self, seconds: float) -> None:
        text = "time.sleep blocks the event loop, and with it every other task."
        line = _their_line(traceback.extract_stack())
        raise Caught("blocking sleep", f"{text} Use `await asyncio.sleep(...)`.\n{line}")


def _crash(error: BaseException) -> Finding:
    while isinstance(error, BaseExceptionGroup):
        error = next(inner for inner in error.exceptions if not from_service(inner))
    line = _their_line(traceback.extract_tb(error.__traceback__))
    meaning = [text for words, text in MEANINGS.items() if re.search(words, str(error))]
    return Finding(
        "crash", "\n".join([f"{type(error).__name__}: {error}", *meaning, line]).rstrip()
    )


def _their_line(frames: Iterable[traceback.FrameSummary]) -> str:
    theirs = [frame for frame in frames if is_theirs(frame.filename)]
    return "".join(f"  in {f.name}, line {f.lineno}: {f.line}" for f in theirs[-1:])
