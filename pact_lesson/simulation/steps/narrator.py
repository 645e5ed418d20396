"""Decides which moments are steps, and says what happened in each and why."""

import asyncio
import inspect
import sys
import traceback
from itertools import takewhile
from types import FrameType
from typing import Any

from ..clock.loop import REAL_WAITS
from ..errors import Deadlock
from ..internals import STEP, frame_at
from . import words
from .changes import Change, changes
from .ending import Ending, advice
from .forgotten import unstarted
from .journal import Journal
from .listing import is_shown
from .waits import KNOWN, TURN, WAIT_FOR, frames_of, wait_of
from .watched import Watched

LOOP = "The event loop"
CANCELLERS: dict[type, str] = {
    asyncio.Timeout: "The time limit has passed, so the timeout",
    asyncio.TaskGroup: "A task has failed, so the `TaskGroup`",
}


class Narrator:
    def __init__(self, journal: Journal) -> None:
        self.journal, self.loop, self.listing = journal, journal.loop, journal.listing
        self.made: list[Any] = []  # tasks that no step has told of yet
        self.running: Watched | None = None
        self.main: Watched | None = None
        self._seen: set[int] = set()  # the lines of this turn
        self.ending = Ending(journal)
        self._news: list[Change] = []  # from the callbacks since the last turn

    def callback_ran(self, owner: object) -> None:
        """Unless it printed, it gets no step: what it did is told before the next turn."""
        if printed := self.journal.printed:
            self._news.append(Change("The event loop runs a callback.", "Its turn had come."))
        self._news += changes(self.journal, self.made, CANCELLERS.get(type(owner), LOOP))
        if printed:
            self._between_turns()

    def turn_starts(self, it: Watched) -> None:
        self._between_turns()
        self.running = it
        it.state, self._seen = "running", set(it.lines)
        error, due = it.next_error(), it.wait and it.wait.due
        what = f"{it} {'continues' if it.wait else 'starts'}."
        why = "It was the first ready task, so the event loop gives it a turn."
        if error is not None and it.wait is None:
            what = f"{it} gets `CancelledError` before its first line."
            self.journal.add(what, "It was cancelled before it started, so none of it runs.")
        elif error is not None:
            what = f"{it} gets `{type(error).__name__}` at its `await`."
            why = "The error is raised at the place where the task had paused."
            if it.wait and it.wait.what == KNOWN["TaskGroup.__aexit__"].what:
                why += " The `TaskGroup` holds it back until all of its tasks have stopped."
            self.journal.add(what, why)
        elif due and words.seconds(late := self.loop.now - due) != "0 s":
            why = f"It was due at {words.seconds(due)}, but the event loop was blocked."
            self.journal.add(f"{it} continues, {words.seconds(late)} late.", why)
        elif not self.journal.steps:
            why = "It is the first task. A task runs until it has to wait, or until it ends."
            self.journal.add(what, why)
        else:
            self.journal.add(what, why, "detail")

    def traced(self, frame: FrameType, event: str) -> None:
        line = self.listing.number(frame.f_code.co_filename, frame.f_lineno)
        if not (it := self.running) or not line or self.journal.ended:
            return
        is_coroutine = frame.f_code.co_flags & inspect.CO_COROUTINE
        if event == "line":
            if (line,) != it.lines[:1]:
                self._catch_up()
            self._stand_at(frame)
            self._enter_handler(line)
            self.journal.ran.add(line)
        elif event == "return":
            self._catch_up()
            if not is_coroutine:
                self._stand_at(frame.f_back)
        elif event == "call" and is_coroutine and frame.f_lineno == frame.f_code.co_firstlineno:
            self._catch_up()
            self._stand_at(frame)
            if len(it.lines) > 1:
                why = (
                    "Awaiting a coroutine makes no new task. The same task runs it, and goes past "
                    f"line {it.lines[1]} only when it has returned."
                )
                self.journal.add(f"{it} goes into `{words.call(frame)}`.", why, "detail")

    def will_block(self) -> None:
        """A step before the clock moves, to which whatever was just printed belongs."""
        self._stand_at(frame_at(0))
        self._catch_up()
        why = "`time.sleep` is an ordinary function, so the event loop does not get control back."
        self.journal.add(f"{self.running or 'A callback'} calls `time.sleep`.", why, "detail")

    def blocked(self, since: int) -> None:
        changes(self.journal, self.made, LOOP)
        length = words.seconds(self.loop.now - since)
        what = f"{self.running or 'A callback'} blocks the loop for {length} with `time.sleep`."
        if held := self.journal.names("ready"):
            what += f" {words.listed(held)} cannot run."
        why = (
            "`time.sleep` does not pause the task, so the clock moves while no other task gets a "
            "turn. `await asyncio.sleep(...)` would let the others run."
        )
        self.journal.add(what, why, "problem", self._line())

    def forgot(self, coroutine: Any, after_error: bool = False) -> None:
        if self.journal.ended:
            return
        lines = (self.listing.number(file, line) for file, line, _ in coroutine.cr_origin)
        line = next(filter(None, lines), None)
        self.listing.numbers([coroutine.cr_frame])  # to show the lines that didn't run
        self.ending.forgotten.append(name := words.call(coroutine.cr_frame))
        what = f"`{name}` never runs, because nothing awaits it."
        why = (
            "Calling an `async def` function only makes a coroutine, and does not run it. "
            f"Look for a missing `await`{f' on line {line}' if line else ''}."
        )
        if after_error:
            why += " It may also be that an error comes before its `await` is reached."
        self.journal.add(what, why, "problem", line)

    def turn_ends(self) -> None:
        if not (it := self.running) or self.loop.fatal is not None:
            return
        if it.task.done():
            self._task_ends(it)
        else:
            self._task_pauses(it)
        self.running = None

    def deadlocked(self) -> None:
        self._between_turns()
        what = "This is a deadlock: every task is waiting, and nothing is left to wake one."
        why = "A real program would wait forever. Look at what each task is waiting for."
        self.journal.end(what, why, "problem")

    def cancels_the_rest(self) -> list[Any]:
        self._between_turns()
        left = [task for task in self.journal.tasks if not task.done()]
        for task in left:
            task.cancel()
        self._tell(changes(self.journal, self.made, "`asyncio.run`"))
        return left

    def closes(self, generators: list[Any]) -> list[Any]:
        closing = [self.loop.create_task(each.aclose()) for each in generators]
        self._tell(changes(self.journal, self.made, "`asyncio.run`"))
        return closing

    def stopped(self, error: Exception) -> None:
        if isinstance(error, Deadlock):
            what = "The code was stopped here, because it waits for something real."
            why = REAL_WAITS
        else:
            what = "The code was stopped here, because it ran for a long time without pausing."
            why = "No other task can run meanwhile. Look for a loop that never ends."
        self.journal.end(what, why, "problem", self._line())

    def _between_turns(self) -> None:
        news, self._news = self._news, []
        clock, steps = words.seconds(self.loop.now), self.journal.steps
        if steps and clock != steps[-1].clock:
            why = "No task was ready, so the event loop waited for the next thing that was due."
            news.insert(0, Change(f"The clock moves to {clock}.", why))
        self._tell(news)

    def _task_pauses(self, it: Watched) -> None:
        frames = list(frames_of(it.task.get_coro()))[::-1]
        self._catch_up()
        it.lines = self.listing.numbers(frames)
        it.wait = wait_of(it.task, self.loop, self._name)
        it.state = "ready" if it.wait is TURN else "waiting"
        theirs = [frame for frame in frames if is_shown(frame.f_code.co_filename)]
        inside = f" in `{words.call(theirs[0])}`" if theirs and theirs[0] is not frames[-1] else ""
        if self.journal.names("ready"):
            why = "While it is paused, the event loop is free to run a task that is ready."
        elif len(self.journal.names("waiting")) > 1:
            why = "Now every task is waiting, so there is nothing to run."
        else:
            why = "There is no other task that could use this time."
        self.journal.add(f"{it} waits{inside} for {it.waiting_for()}.", why)

    def _task_ends(self, it: Watched) -> None:
        error = it.error
        hint = advice(error) if error else ""  # first, for it may close some coroutines
        if it is self.main:
            self._find_forgotten(after_error=error is not None)
        it.state = "done"
        what = f"{it} {it.outcome()}."
        if it is self.main:
            self.ending.first_task_ends(it, what)
        elif error is not None:
            why = "The error ends this task. The task keeps it, for any code that awaits the task."
            self.journal.add(what, hint or why, "problem", self.listing.blame(error))
        elif it.task.cancelled():
            self.journal.add(what, "`CancelledError` has left its function, so the task is done.")
        else:
            self.journal.add(what, "Its function has ended, so the task is done.")
        self._news += changes(self.journal, self.made, str(it))

    def _find_forgotten(self, after_error: bool) -> None:
        owned = {task.get_coro() for task in asyncio.all_tasks(self.loop)}
        held = [each for each in unstarted() if each not in owned]
        for coroutine in sorted(held, key=lambda each: (each.cr_origin, words.call(each.cr_frame))):
            self.forgot(coroutine, after_error)

    def _enter_handler(self, line: int) -> None:
        block, error = self.listing.handlers.get(line), sys.exception()
        if block and error is not None and line not in self._seen:
            name = f"`{type(error).__name__}`"
            why = f"The block catches {name}, so the task goes on from here."
            if block == "finally":
                why = f"A `finally` block always runs, even after {name}. Then the error goes on."
            self.journal.add(f"{self.running} goes into its `{block}` block.", why)
        self._seen.add(line)

    def _catch_up(self) -> None:
        """Tell what the running task's latest line has done to the others."""
        it = self.running
        by = str(it or LOOP)
        if it and it.wait and it.wait.what == WAIT_FOR.what and not self.journal.ran:
            by = "`wait_for`"  # before Python 3.12 it cancels in this task's turn
        self._tell(changes(self.journal, self.made, by))

    def _tell(self, news: list[Change]) -> None:
        if news:
            whats = [change.what for change in news]
            if len(whats) > 4:
                whats[3:] = ["The list of tasks shows the other changes."]
            self.journal.add(" ".join(whats), news[0].why)

    def _stand_at(self, frame: FrameType | None) -> None:
        if self.running and frame:
            stack = (each for each, _ in traceback.walk_stack(frame))
            mine = takewhile(lambda each: each.f_code is not STEP, stack)
            self.running.lines = self.listing.numbers(mine)

    def _line(self) -> int | None:
        return self.running.lines[0] if self.running and self.running.lines else None

    def _name(self, task: object) -> str:
        return self.journal.tasks[task].name if task in self.journal.tasks else "another task"
