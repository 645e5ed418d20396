"""A database that must be left in order."""

from dataclasses import dataclass
from functools import cached_property, partial

from ...control import pool
from ...i18n import Message, say, say_counted
from ...simulation.scenarios.insert_rows import InsertRows
from ...simulation.scenarios.scenario import ServiceReport
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import calls, outcome, timing
from ..running.loop import stop
from ..values import numbered, short_repr

ORDER = say(
    "The order is: `connect`, `create_table`, `insert` for each row, and `disconnect`. Each step "
    "must have ended before the next one starts."
)


@dataclass(frozen=True, repr=False)
class Database(InsertRows):
    """Stops at the first step that is out of order, before it causes a more confusing error."""

    async def connect(self) -> None:
        self._begin("connect", after=None)
        await super().connect()
        self._steps["connect"] = True

    async def create_table(self) -> None:
        self._begin("create_table", after="connect")
        await super().create_table()
        self._steps["create_table"] = True

    async def insert(self, row: int) -> int:
        if not isinstance(row, int) or row not in range(self.rows):
            text = say(
                "`insert` was given `{given}`, but the table has no such row. Rows are numbered "
                "from 0, and `db.rows` is {rows}.",
                id="wrong-row",
                given=short_repr(row),
                rows=self.rows,
            )
            stop(found("wrong argument", text))
        self._begin("insert", after="create_table")
        return await super().insert(row)

    async def disconnect(self) -> None:
        self._begin("disconnect", after="connect")
        if self.recorder.open:
            text = say(
                "`disconnect` was called while an insert was running.", id="disconnect-early"
            )
            stop(found("steps out of order", text, ORDER))
        await super().disconnect()

    def report(self, duration: float) -> ServiceReport:
        report = super().report(duration)
        return report._replace(facts={**report.facts, "steps": set(self._steps)})

    def _begin(self, step: str, after: str | None) -> None:
        if "disconnect" in self._steps:
            text = say("`{step}` was called after `disconnect`.", id="after-disconnect", step=step)
        elif step in self._steps and step != "insert":
            text = say("`{step}` was called a second time.", id="step-again", step=step)
        elif after and not self._steps.get(after):
            text = say(
                "`{step}` was called before `{after}` had succeeded.",
                id="step-early",
                step=step,
                after=after,
            )
        else:
            self._steps[step] = False
            return
        stop(found("steps out of order", text, ORDER))

    @cached_property
    def _steps(self) -> dict[str, bool]:
        """The steps that have begun, and whether each has succeeded."""
        return {}


def _tables() -> list[Case]:
    def case(db: Database, concurrency: int, *twists: Message) -> Case:
        size = say_counted("{count} row", "{count} rows", count=db.rows)
        return Case((size, *twists), db, {"concurrency": concurrency}, len(twists) + (db.rows < 3))

    sizes = ((7, 3), (12, 4), (9, 1), (10, 20), (60, 5), (1, 3), (0, 3))
    no_table = say("the table cannot be created")
    return [
        *(case(Database(rows, seed=rows), concurrency) for rows, concurrency in sizes),
        *(
            case(Database(7, failing=(row,)), 3, say("row {row} fails", row=row))
            for row in (4, 0, 6)
        ),
        case(Database(8, table_fails=True), 3, no_table),
    ]


def _every_step(trial: CaseResult) -> Finding | None:
    for step in ("connect", "create_table"):
        if step not in trial.run.facts["steps"]:
            return found(
                "missing step", say("`{step}` was never called.", id="step-missing", step=step)
            )
    return None


def _disconnected(trial: CaseResult) -> Finding | None:
    if not trial.run.facts["connected"]:
        return None
    text = say(
        "The connection was still open when your function ended. It must be closed when the "
        "function returns, when it raises an error, and when it is cancelled. A `finally` block "
        "runs in all three cases.",
        id="left-open",
    )
    return found("connection left open", text, in_picture=False)


async def _load_table(db: InsertRows, concurrency: int) -> None:
    await db.connect()
    try:
        await db.create_table()
        tasks = (partial(db.insert, row) for row in range(db.rows))
        await pool(tasks, concurrency)
    finally:
        await db.disconnect()


load_table = exercise(
    _load_table,
    _tables(),
    rules=(
        calls.repeated,
        calls.too_many,
        _every_step,
        _disconnected,
        calls.left_running,
        outcome.swallowed,
        calls.lost_without_error,
        calls.all_finished,
        timing.too_few,
        outcome.escaped,
        outcome.wrong_error,
    ),
    cleanup_rules=[_disconnected],
    row_names=numbered(say_counted("row {rows}", "rows {rows}")),
)
