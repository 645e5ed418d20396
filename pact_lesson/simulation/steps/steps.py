"""What a recording holds, and its text form. In sentences, code stands between backticks."""

from dataclasses import dataclass
from typing import Literal

from .words import steady

State = Literal["running", "ready", "waiting", "done"]
# A "detail" is left out of the text form. A "problem" is a mistake, an error or a limit.
Kind = Literal["detail", "event", "problem"]
MOST_ROWS = 30


@dataclass(frozen=True)
class TaskState:
    name: str
    state: State
    note: str
    lines: tuple[int, ...]  # where it stands, and then the lines that called that one


@dataclass(frozen=True)
class Step:
    """One thing that happened, and how everything stood just after it."""

    what: str
    why: str
    kind: Kind
    clock: str
    tasks: tuple[TaskState, ...]
    ran: tuple[int, ...]  # since the step before, as is `printed`
    printed: str
    blamed: int | None  # the line that a problem is on


@dataclass(frozen=True, repr=False)
class Steps:
    source: tuple[str, ...]  # the functions that took part. Line numbers count these from 1
    names: tuple[str, ...]  # of the tasks, in the order they were made
    steps: tuple[Step, ...]

    def __repr__(self) -> str:
        rows = [row for step in self.steps for row in self._rows(step)]
        if (extra := len(rows) - MOST_ROWS) > 0:
            rows[MOST_ROWS - 5 : -4] = [("", f"... {extra + 1} more lines ...")]
        width, before = max(len(clock) for clock, _ in rows), ""
        lines = []
        for clock, text in rows:
            lines.append(f"{'' if clock == before else clock:>{width}}  {text}".rstrip())
            before = clock
        return steady("\n".join(lines))

    def _rows(self, step: Step) -> list[tuple[str, str]]:
        texts = [f"| {line}" for line in step.printed.splitlines()]
        if step.kind != "detail":
            texts.append(step.what.replace("`", ""))
        if step.blamed:
            texts.append(f"  line {step.blamed}: {self.source[step.blamed - 1].strip()}")
        return [(step.clock, text) for text in texts]
