"""What is known about one task."""

import asyncio
from dataclasses import dataclass
from typing import Any

from ..i18n import Message, say
from ..simulation.internals import awaited_by, error_is_unseen, error_of, will_be_cancelled
from . import names
from .steps import State, TaskState
from .waits import Wait


@dataclass(eq=False)
class TrackedTask:
    task: Any
    name: str
    lines: tuple[int, ...]
    state: State = "ready"
    wait: Wait | None = None  # the latest one, so None before the first pause
    cancels: int = 0  # how many cancel requests have been reported in a step
    is_the_librarys: bool = False  # such a task ends in the same way, however its call has ended
    raised: BaseException | None = None  # out of the user's code, in the latest turn

    def __str__(self) -> str:
        return f"`{self.name}`"

    def can_go_on(self, now: int) -> bool:
        """Whether the wait is over, counting a timer that came due while `time.sleep` blocked."""
        future, due = awaited_by(self.task), self.wait and self.wait.due
        return future is None or future.done() or (due is not None and due <= now)

    def next_error(self) -> BaseException | None:
        """What the task's `await` will raise on the next turn."""
        future = awaited_by(self.task)
        if will_be_cancelled(self.task) or (future is not None and future.cancelled()):
            return asyncio.CancelledError()
        return None if future is None else error_of(future)

    @property
    def error(self) -> BaseException | None:
        return error_of(self.task)

    @property
    def unseen_error(self) -> bool:
        return error_is_unseen(self.task)

    def outcome(self) -> tuple[Message, Message]:
        """How the task ended: as a sentence, and as a note beside its name."""
        task = str(self)
        if self.is_the_librarys and self.raised:
            error = names.error(self.raised)
            return (
                say("{task} has ended, after `{error}` in its call.", task=task, error=error),
                say("failed with `{error}`", error=error),
            )
        if self.is_the_librarys:
            return say("{task} has ended.", task=task), say("has ended")
        if self.task.cancelled():
            return (
                say("{task} was cancelled.", task=task),
                say("was cancelled"),
            )
        if self.error is not None:
            error = names.error(self.error)
            return (
                say("{task} failed with `{error}`.", task=task, error=error),
                say("failed with `{error}`", error=error),
            )
        if self.task.result() is None:
            return (
                say("{task} finished.", task=task),
                say("finished"),
            )
        value = names.value(self.task.result())
        return (
            say("{task} returned `{value}`.", task=task, value=value),
            say("returned `{value}`", value=value),
        )

    def snapshot(self, now: int) -> TaskState:
        lines = () if self.state == "done" else self.lines
        return TaskState(self.name, self.state, self._note(now), lines)

    def _note(self, now: int) -> Message | None:
        if self.state == "done":
            return self.outcome()[1]
        if self.state == "waiting":
            assert self.wait
            return self.wait.waiting()
        if self.state == "running":
            return say("on line {line}", line=self.lines[0]) if self.lines else None
        if isinstance(self.next_error(), asyncio.CancelledError):
            return say("will get `CancelledError`")
        if self.wait is None:
            return say("has not started")
        if (due := self.wait.due) is not None and due < now:
            return say("late: it was due at {time}", time=names.seconds(due))
        return self.wait.why_it_ended(now)
