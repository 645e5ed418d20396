"""What a recording holds, and its text form. In sentences, code stands between backticks."""

from dataclasses import dataclass
from typing import Literal

from ..i18n import Message, paragraph, say
from ..simulation.inspection.reprs import strip_addresses

State = Literal["running", "ready", "waiting", "done"]
# A "detail" is left out of the text form. A "problem" is a mistake, an error or a limit.
Kind = Literal["detail", "event", "problem"]
MOST_ROWS = 30


@dataclass(frozen=True)
class TaskState:
    name: str
    state: State
    note: Message | None
    lines: tuple[int, ...]  # the task's own line, and then the lines of the calls that led there


@dataclass(frozen=True)
class Step:
    """One thing that happened, and how everything stood just afterwards."""

    what: tuple[Message, ...]  # sentences
    why: tuple[Message, ...]
    kind: Kind
    clock: str
    tasks: tuple[TaskState, ...]
    ran: tuple[int, ...]  # the lines run since the previous step; `printed` covers the same period
    printed: str
    blamed: int | None  # the line that a problem is on


@dataclass(frozen=True, repr=False)
class Steps:
    source: tuple[str, ...]  # the functions that took part. Lines are numbered from 1
    names: tuple[str, ...]  # of the tasks, in the order they were made
    steps: tuple[Step, ...]

    def __repr__(self) -> str:
        rows = [row for step in self.steps for row in self._rows(step)]
        if (extra := len(rows) - MOST_ROWS) > 0:
            cut = say("... {count} more lines ...", count=extra + 1)
            rows[MOST_ROWS - 5 : -4] = [("", str(cut))]
        width, before = max(len(clock) for clock, _ in rows), ""
        lines = []
        for clock, text in rows:
            lines.append(f"{'' if clock == before else clock:>{width}}  {text}".rstrip())
            before = clock
        return "\n".join(lines)

    def _rows(self, step: Step) -> list[tuple[str, str]]:
        texts = [f"| {strip_addresses(line)}" for line in step.printed.splitlines()]
        if step.kind != "detail":
            texts.append(paragraph(step.what).replace("`", ""))
        if step.blamed:
            code = self.source[step.blamed - 1].strip()
            blamed = say("line {line}: {code}", line=step.blamed, code=code)
            texts.append(f"  {blamed}")
        return [(step.clock, text) for text in texts]
