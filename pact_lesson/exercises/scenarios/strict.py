"""The lessons' services, made to stop the run at a misuse that would only confuse later."""

from dataclasses import dataclass
from functools import cached_property

from ...simulation.scenarios.delete_users import DeleteUsers
from ...simulation.scenarios.insert_rows import InsertRows
from ...simulation.scenarios.process_file import ProcessFile
from ...simulation.scenarios.scenario import Report
from ..parts import Finding
from ..running.loop import stop, stop_here
from ..words import brief, count, kind

ORDER = "The order is: connect, create the table, insert every row, disconnect."


@dataclass(frozen=True, repr=False)
class Accounts(DeleteUsers):
    async def delete_user(self, user: int) -> int:
        if not isinstance(user, int) or user not in range(self.users):
            text = f"`delete_user` was given {brief(user)}. It needs the number of one user."
            stop(Finding("wrong argument", text, about="delete_user"))
        return await super().delete_user(user)


@dataclass(frozen=True, repr=False)
class Database(InsertRows):
    async def connect(self) -> None:
        self._begin("connect", after=None)
        await super().connect()
        self._ended.add("connect")

    async def create_table(self) -> None:
        self._begin("create_table", after="connect")
        await super().create_table()
        self._ended.add("create_table")

    async def insert(self, row: int) -> int:
        if not isinstance(row, int) or row not in range(self.rows):
            rows = f"The rows are numbered 0 to {self.rows - 1}" if self.rows else "It has no rows"
            text = f"`insert` was given {brief(row)}, but the table has no such row. {rows}."
            stop(Finding("wrong argument", text, about="insert"))
        self._begin("insert", after="create_table")
        return await super().insert(row)

    async def disconnect(self) -> None:
        self._begin("disconnect", after="connect")
        if self.recorder.open:
            text = f"`disconnect` was called with {count(self.recorder.open, 'insert')} unfinished."
            advice = "Wait until each insert has ended or has been cancelled."
            stop_here(Finding("steps out of order", f"{text} {advice}"))
        await super().disconnect()

    def report(self, duration: float) -> Report:
        report = super().report(duration)
        return report._replace(facts={**report.facts, "steps": self._begun})

    def _begin(self, step: str, after: str | None) -> None:
        if "disconnect" in self._begun:
            problem = "after `disconnect`"
        elif step in self._begun and step != "insert":
            problem = "a second time"
        elif after and after not in self._ended:
            problem = f"before `{after}` had succeeded"
        else:
            self._begun.add(step)
            return
        stop(Finding("steps out of order", f"`{step}` was called {problem}. {ORDER}", about=step))

    @cached_property
    def _begun(self) -> set[str]:
        return set()

    @cached_property
    def _ended(self) -> set[str]:
        return set()


@dataclass(frozen=True, repr=False)
class File(ProcessFile):
    async def process(self, line: str) -> int:
        if not isinstance(line, str):
            given = f"a value of type {kind(line)}"
        elif line.removesuffix("\n") not in self._rows:
            given = f"{brief(line[:30])}, which is not one whole line"
        else:
            return await super().process(line)
        advice = "It needs one line, as a str. `lines(file.chunks())` gives the lines one by one."
        stop(Finding("not a line", f"`process` was given {given}. {advice}", about="process"))
