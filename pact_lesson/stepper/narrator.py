"""Decides which moments are steps, and says what happened in each and why."""

import asyncio
import inspect
import sys
from types import FrameType
from typing import Any

from ..i18n import filled, say, say_counted
from ..simulation import slips
from ..simulation.errors import Deadlock
from ..simulation.inspection.coroutines import unstarted
from ..simulation.inspection.files import is_users_file
from ..simulation.inspection.frames import frames_of, frames_of_this_step
from ..simulation.internals import frame_at, is_unwinding
from . import names, phrases
from .changes import Actor, Change, changes
from .ending import EndingNarrator, advice
from .journal import Journal
from .steps import Kind
from .tracked_task import TrackedTask
from .waits import wait_of

STARTS = say("{task} starts.")


class Narrator:
    def __init__(self, journal: Journal) -> None:
        self.journal, self.loop, self.listing = journal, journal.loop, journal.listing
        self.made: list[Any] = []  # new tasks that no step has reported yet
        self.running: TrackedTask | None = None
        self.main: TrackedTask | None = None
        self._seen: set[int] = set()  # the lines already reached in this turn
        self._calls: dict[int, str] = {}  # by the id of its frame, before the arguments can change
        self.ending = EndingNarrator(journal)
        self._news: list[Change] = []  # from the callbacks since the last turn

    def callback_ran(self, owner: object) -> None:
        """A callback gets a step only if it printed. Its changes are told before the next turn."""
        if printed := self.journal.printed:
            what = say("The event loop runs a callback.")
            self._news.append(Change(what, say("Its turn had come.")))
        self._news += changes(self.journal, self.made, type(owner))
        if printed:
            self._between_turns()

    def turn_starts(self, it: TrackedTask) -> None:
        self._between_turns()
        self.running = it
        it.state, it.raised, self._seen = "running", None, set(it.lines)
        error, due = it.next_error(), it.wait and it.wait.due
        kind: Kind = "event"
        if error is not None and it.wait is None:
            what = say("{task} gets `CancelledError` before its first line.")
            why = [say("It was cancelled before it started, so none of it runs.")]
        elif error is not None:
            what = say("{task} gets `{error}` at its `await`.", error=type(error).__name__)
            why = [say("The error is raised at the place where the asyncio task had paused.")]
            if it.wait and it.wait.kind is phrases.GROUP:
                why.append(
                    say(
                        "The `TaskGroup` holds the error back until all of its asyncio tasks have "
                        "stopped."
                    )
                )
        elif due and (late := names.seconds(self.loop.now - due)) != names.seconds(0):
            what = say("{task} continues, {time} late.", time=late)
            why = [
                say(
                    "It was due at {time}, but the event loop was blocked.", time=names.seconds(due)
                )
            ]
        elif not self.journal.steps:
            what = STARTS
            why = [
                say(
                    "It is the first asyncio task. An asyncio task runs until it has to wait, or "
                    "until it ends."
                )
            ]
        else:
            what, kind = say("{task} continues.") if it.wait else STARTS, "detail"
            why = [say("It was the first ready asyncio task, so the event loop gives it a turn.")]
        self.journal.add(filled(what, task=str(it)), why, kind)

    def traced(self, frame: FrameType, event: str, details: Any) -> None:
        line = self.listing.number(frame.f_code.co_filename, frame.f_lineno)
        if not (it := self.running) or not line or self.journal.ended:
            return
        is_coroutine = frame.f_code.co_flags & inspect.CO_COROUTINE
        is_new = event == "call" and frame.f_lineno == frame.f_code.co_firstlineno
        if is_new:
            self._calls[id(frame)] = names.call(frame)
        if event == "exception" and isinstance(details[1], Exception):
            it.raised = None if isinstance(details[1], StopIteration) else details[1]
        elif event == "line":
            it.raised = None  # the code goes on, so it may have caught the error
            if (line,) != it.lines[:1]:
                self._catch_up()
            self._stand_at(frame)
            self._enter_handler(frame, line)
            self.journal.ran.add(line)
        elif event == "return":
            self._catch_up()
            if not is_coroutine:
                self._stand_at(frame.f_back)
        elif is_new and is_coroutine:
            self._catch_up()
            self._stand_at(frame)
            if len(it.lines) > 1:
                what = say("{task} goes into `{call}`.", call=names.call(frame))
                why = say(
                    "Awaiting a coroutine makes no new asyncio task. The same asyncio task runs "
                    "it, and goes past line {line} only when it has returned.",
                    line=it.lines[1],
                )
                self.journal.add(filled(what, task=str(it)), why, "detail")

    def will_block(self) -> None:
        """A step before the clock moves, so that what was just printed has the earlier time."""
        self._stand_at(frame_at(0))
        self._catch_up()
        what = say("A callback calls `time.sleep`.")
        if self.running:
            what = say("{task} calls `time.sleep`.", task=str(self.running))
        self.journal.add(what, slips.BLOCKING_SLEEP, "detail")

    def blocked(self, since: int) -> None:
        changes(self.journal, self.made, None)
        who = say("A callback blocks the loop for {time} with `time.sleep`.")
        if self.running:
            who = say("{task} blocks the loop for {time} with `time.sleep`.")
        what = [filled(who, task=str(self.running), time=names.seconds(self.loop.now - since))]
        if held := self.journal.in_state("ready"):
            what.append(
                say_counted("{tasks} cannot run.", count=len(held), tasks=names.tasks(held))
            )
        self.journal.add(what, slips.BLOCKING_SLEEP, "problem", self._line())

    def forgot(self, coroutine: Any, after_error: bool = False) -> None:
        if self.journal.ended:
            return
        lines = (self.listing.number(file, line) for file, line, _ in coroutine.cr_origin)
        line = next(filter(None, lines), None)
        self.listing.numbers([coroutine.cr_frame])  # to show the lines that didn't run
        self.ending.forgotten.append(name := names.call(coroutine.cr_frame))
        what = say("`{call}` never runs, because nothing awaits it.", call=name)
        look = say("Look for a missing `await`.")
        if line:
            look = say("Look for a missing `await` on line {line}.", line=line)
        why = [slips.NEVER_AWAITED, look]
        if after_error:
            why.append(say("It may also be that an error comes before its `await` is reached."))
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
        why = say(
            "A real program would wait forever. Look at what each asyncio task is waiting for."
        )
        self.journal.end(slips.DEADLOCK, why, "problem")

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
            what = say("The code was stopped here, because it waits for something real.")
            why = slips.REAL_WAIT
        else:
            what = say("The code was stopped here, because it ran for a long time without pausing.")
            why = say("No other asyncio task can run meanwhile. Look for a loop that never ends.")
        self.journal.end(what, why, "problem", self._line())

    def _between_turns(self) -> None:
        news, self._news = self._news, []
        clock, steps = names.seconds(self.loop.now), self.journal.steps
        if steps and clock != steps[-1].clock:
            what = say("The clock moves to {time}.", time=clock)
            why = say(
                "No asyncio task was ready, so the event loop waited for the next thing that was "
                "due."
            )
            news.insert(0, Change(what, why))
        self._tell(news)

    def _task_pauses(self, it: TrackedTask) -> None:
        frames = list(frames_of(it.task.get_coro()))[::-1]
        self._catch_up()
        it.lines = self.listing.numbers(frames)
        it.wait = wait_of(it.task, self.loop, self._name)
        it.state = "ready" if it.wait.kind is phrases.TURN else "waiting"
        shown = [frame for frame in frames if is_users_file(frame.f_code.co_filename)]
        inside = self._calls.get(id(shown[0])) if shown and shown[0] is not frames[-1] else None
        if self.journal.in_state("ready"):
            why = say(
                "While it is paused, the event loop is free to run an asyncio task that is ready."
            )
        elif len(self.journal.in_state("waiting")) > 1:
            why = say("Now every asyncio task is waiting, so there is nothing to run.")
        else:
            why = say("There is no other asyncio task that could use this time.")
        self.journal.add(it.wait.pause(str(it), inside), why)

    def _task_ends(self, it: TrackedTask) -> None:
        error = it.error
        hint = advice(error) if error else None  # first, because `advice` may close coroutines
        if it is self.main:
            self._find_forgotten(after_error=error is not None)
        it.state = "done"
        what, _ = it.outcome()
        if it is self.main:
            self.ending.first_task_ends(it, what)
        elif it.is_the_librarys:
            why = say("The library keeps each result and each error, for the code that awaits it.")
            self.journal.add(what, why, "problem" if it.raised else "event")
        elif error is not None:
            why = say(
                "The error ends this asyncio task. The asyncio task keeps it, for any code that "
                "awaits the asyncio task."
            )
            self.journal.add(what, hint or why, "problem", self.listing.blame(error))
        elif it.task.cancelled():
            why = say("`CancelledError` has left its function, so the asyncio task is done.")
            self.journal.add(what, why)
        else:
            why = say("Its function has ended, so the asyncio task is done.")
            self.journal.add(what, why)
        self._news += changes(self.journal, self.made, str(it))

    def _find_forgotten(self, after_error: bool) -> None:
        owned = {task.get_coro() for task in asyncio.all_tasks(self.loop)}
        held = [each for each in unstarted() if each not in owned]
        for coroutine in sorted(held, key=lambda each: (each.cr_origin, names.call(each.cr_frame))):
            self.forgot(coroutine, after_error)

    def _enter_handler(self, frame: FrameType, line: int) -> None:
        block, error = self.listing.handlers.get(line), sys.exception()
        if block == "finally" and not is_unwinding(frame):
            error = None  # this error was caught already, by an `except` further out
        if block and error is not None and line not in self._seen:
            what = say("{task} goes into its `{block}` block.", block=block)
            why = say("The block catches `{error}`, so the asyncio task goes on from here.")
            if block == "finally":
                why = say(
                    "A `finally` block always runs, even after `{error}`. Then the error goes on."
                )
            name = type(error).__name__
            self.journal.add(filled(what, task=str(self.running)), filled(why, error=name))
        self._seen.add(line)

    def _catch_up(self) -> None:
        """Tell what the running task's latest line has done to the others."""
        it = self.running
        by: Actor = str(it) if it else None
        if it and it.wait and it.wait.kind is phrases.WAIT_FOR and not self.journal.ran:
            by = "`wait_for`"  # before Python 3.12, `wait_for` cancels in the waiting task's turn
        self._tell(changes(self.journal, self.made, by))

    def _tell(self, news: list[Change]) -> None:
        if news:
            whats = [change.what for change in news]
            if len(whats) > 4:
                whats[3:] = [say("The list of asyncio tasks shows the other changes.")]
            self.journal.add(whats, news[0].why)

    def _stand_at(self, frame: FrameType | None) -> None:
        if self.running and frame:
            self.running.lines = self.listing.numbers(frames_of_this_step(frame))

    def _line(self) -> int | None:
        return self.running.lines[0] if self.running and self.running.lines else None

    def _name(self, task: object) -> str:
        watched = self.journal.tasks.get(task)
        return watched.name if watched else str(say("another asyncio task"))
