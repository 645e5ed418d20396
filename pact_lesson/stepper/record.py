"""Runs a coroutine on a virtual loop that tells a narrator of everything it does."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from contextlib import redirect_stdout
from typing import Any

from ..i18n import say
from ..simulation.clock.guard import Guard
from ..simulation.clock.loop import VirtualLoop
from ..simulation.clock.session import run_on
from ..simulation.errors import Deadlock, Endless
from ..simulation.inspection.coroutines import report_never_awaited
from ..simulation.internals import callback_of, task_of
from . import names
from .journal import Journal
from .narrator import Narrator
from .steps import Steps
from .tracing import tracing

PATIENCE = 2  # seconds of work between two steps


class SteppingLoop(VirtualLoop):
    def __init__(self) -> None:
        super().__init__()
        self.journal = Journal(self)
        self.narrator = Narrator(self.journal)

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        if getattr(coro, "__name__", "") == "<genexpr>":  # Python 3.11 would fail later, obscurely
            raise TypeError("a coroutine was expected, got a generator")
        task = super().create_task(coro, **options)
        self.narrator.made.append(task)
        return task

    def take_step(self, handle: asyncio.Handle) -> None:
        if self.journal.ended:
            return super().take_step(handle)
        if watched := self.journal.tasks.get(task_of(handle)):
            self.narrator.turn_starts(watched)
            with tracing(self.narrator.traced):
                super().take_step(handle)
            self.narrator.turn_ends()
        else:
            owner = getattr(callback_of(handle), "__self__", None)
            super().take_step(handle)
            self.narrator.callback_ran(owner)

    def block(self, seconds: float) -> None:
        if self.journal.ended:
            return super().block(seconds)
        since = self.now
        self.narrator.will_block()
        super().block(seconds)
        self.narrator.blocked(since)

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        """Add a step for a callback's error. A task's error gets its step when the task ends."""
        if "handle" in context and isinstance(error := context.get("exception"), Exception):
            what = say("A callback failed with `{error}`.", error=names.error(error))
            why = say("The event loop reports such an error and goes on.")
            self.journal.add(what, why, "problem")

    def record(self, coroutine: Coroutine[Any, Any, object]) -> None:
        """Run the coroutine. As in `asyncio.run`, ready tasks get one more turn after it ends."""
        main, noticed = super().create_task(coroutine), asyncio.Event()
        main.add_done_callback(lambda _: noticed.set())
        self.narrator.main = self.journal.watch(main)
        try:
            self._run_until(noticed.is_set)
            if not self.journal.ended:
                self._finish(self.narrator.cancels_the_rest())
            if not self.journal.ended:
                self._finish(self.narrator.closes(list(self.generators)))
            if not self.journal.ended:
                self.narrator.ending.program_ends(self.narrator.main)
        except (Deadlock, Endless) as error:
            self.narrator.stopped(error)

    def _finish(self, tasks: list[Any]) -> None:
        self._run_until(lambda: all(task.done() for task in tasks))

    def _run_until(self, done: Callable[[], bool]) -> None:
        if not self.spin(lambda: self.journal.ended or done()):
            self.narrator.deadlocked()


def record_steps(coroutine: Coroutine[Any, Any, object]) -> Steps:
    """Run the coroutine on the virtual clock. Errors and mistakes become steps."""
    _check(coroutine)
    loop = SteppingLoop()
    guard = Guard(PATIENCE, lambda: len(loop.journal.steps))
    with redirect_stdout(loop.journal), report_never_awaited(loop.narrator.forgot):
        run_on(loop, lambda: loop.record(coroutine), guard, coroutine)
    return loop.journal.result()


def _check(given: object) -> None:
    if inspect.iscoroutinefunction(given):
        name = getattr(given, "__name__", "main")
        raise TypeError(
            f"step_through needs a coroutine, and {name} is a function. Call it, with brackets "
            f"and any arguments: step_through({name}())"
        )
    if asyncio.isfuture(given):
        raise TypeError(
            "gather and create_task have already put this work on the notebook's own loop. Await "
            "it inside an `async def main():`, and then write step_through(main())"
        )
    if not inspect.iscoroutine(given):
        raise TypeError(
            "step_through needs a call of an `async def` function, as in step_through(main()), "
            f"not {names.value(given)}"
        )
    if inspect.getcoroutinestate(given) != inspect.CORO_CREATED:
        raise ValueError(
            "This coroutine has already run, and a coroutine runs only once. Make a new one: "
            f"step_through({given.__name__}())"
        )
