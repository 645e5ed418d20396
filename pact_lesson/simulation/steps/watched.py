"""What is known about one task."""

import asyncio
from dataclasses import dataclass
from typing import Any

from ..internals import awaited_by, error_is_unseen, error_of, will_be_cancelled
from . import words
from .steps import State, TaskState
from .waits import Wait


@dataclass(eq=False)
class Watched:
    task: Any
    name: str
    lines: tuple[int, ...]
    state: State = "ready"
    wait: Wait | None = None  # the latest one, so None before the first pause
    cancels: int = 0  # how many requests have been told

    def __str__(self) -> str:
        return f"`{self.name}`"

    def can_go_on(self, now: int) -> bool:
        """Its timer may be due while `time.sleep` keeps the loop from noticing."""
        future, due = awaited_by(self.task), self.wait and self.wait.due
        return future is None or future.done() or (due is not None and due <= now)

    def next_error(self) -> BaseException | None:
        """What its `await` will raise when it has its turn."""
        future = awaited_by(self.task)
        if will_be_cancelled(self.task) or (future is not None and future.cancelled()):
            return asyncio.CancelledError()
        return None if future is None else error_of(future)

    def waiting_for(self) -> str:
        assert self.wait
        what, _, due, limit = self.wait
        if limit is not None and self.wait.is_limited:
            return f"{what}, with a time limit at {words.seconds(limit)}"
        return what if due is None else f"{what}, at {words.seconds(due)}"

    @property
    def error(self) -> BaseException | None:
        return error_of(self.task)

    @property
    def unseen_error(self) -> bool:
        return error_is_unseen(self.task)

    def outcome(self) -> str:
        if self.task.cancelled():
            return "was cancelled"
        if self.error is not None:
            return f"failed with `{words.error(self.error)}`"
        result = self.task.result()
        return "finished" if result is None else f"returned `{words.value(result)}`"

    def snapshot(self, now: int) -> TaskState:
        lines = () if self.state == "done" else self.lines
        return TaskState(self.name, self.state, self._note(now), lines)

    def _note(self, now: int) -> str:
        if self.state == "done":
            return self.outcome()
        if self.state == "waiting":
            return f"for {self.waiting_for()}"
        if self.state == "running":
            return f"on line {self.lines[0]}" if self.lines else ""
        if isinstance(self.next_error(), asyncio.CancelledError):
            return "will get `CancelledError`"
        if self.wait is None:
            return "has not started"
        if self.wait.due is not None and self.wait.due < now:
            return f"late: it was due at {words.seconds(self.wait.due)}"
        return self.wait.why_over(now)
