"""A database that wants its steps in order, and not too many statements at once."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from typing import Any

from ...control.arguments import Task, whole
from ...i18n import say
from ..errors import Refused, ServiceError
from ..runs.wording import INSERTED
from .scenario import (
    MOST_TASKS,
    Latency,
    OpenCalls,
    Scenario,
    SeededValues,
    ServiceReport,
    check_failing,
    sampler,
)

STEP = 0.01  # seconds to connect, to create the table, or to disconnect


@dataclass
class _State:
    latency: SeededValues
    failing: set[int]
    rows: set[int] = field(default_factory=set)
    connected: bool = False
    table: bool = False
    open: OpenCalls = field(default_factory=OpenCalls)


@dataclass(frozen=True, repr=False)
class InsertRows(Scenario):
    """`connect`, `create_table`, `insert` for each row from 0, `disconnect`.

    With more than `comfortable` statements open, a new one's latency is multiplied by
    `(open / comfortable) ** 2`. Beyond `max_open` they are refused.
    """

    rows: int = 100_000
    _: KW_ONLY
    comfortable: int = 25
    max_open: int = 100
    latency: Latency = (0.002, 0.04)
    failing: Collection[int] = ()
    table_fails: bool = False

    verb = INSERTED
    handle = "db"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "rows", whole("rows", self.rows, 0, MOST_TASKS))
        whole("comfortable", self.comfortable)
        whole("max_open", self.max_open)
        sampler("latency", self.latency)
        check_failing(self.failing, self.rows, "rows")

    async def connect(self) -> None:
        await asyncio.sleep(STEP)
        self._state.connected = True

    async def create_table(self) -> None:
        self._need_connection()
        await asyncio.sleep(STEP)
        if self.table_fails:
            raise ServiceError("PERMISSION_DENIED : The table can't be created.")
        self._state.table = True

    async def insert(self, row: int) -> int:
        """Insert one row, and return its number."""
        if row not in range(self.rows):
            raise ValueError(f"There is no row {row!r}: they are numbered 0 to {self.rows - 1}")
        state = self._state
        with self.recorder.call(row):
            self._need_connection()
            if not state.table:
                raise ServiceError("NO_SUCH_TABLE : Create the table first.")
            refused = state.open.count >= self.max_open
            crowding = 1 if refused else max(1, (state.open.count + 1) / self.comfortable) ** 2
            await state.open.hold(state.latency.next(row) * crowding)
            if refused:
                raise Refused(f"TOO_MANY_STATEMENTS : At most {self.max_open} can be open.")
            self._need_connection()
            if row in state.failing or row in state.rows:
                raise ServiceError(f"CONSTRAINT_FAILED : Row {row} can't be inserted.")
            state.rows.add(row)
        return row

    async def disconnect(self) -> None:
        """Close the connection. Statements that are still open fail."""
        self._state.connected = False
        await asyncio.sleep(STEP)

    @property
    def size(self) -> int:
        return self.rows

    def tasks(self) -> list[Task[int]]:
        return [partial(self.insert, row) for row in range(self.rows)]

    async def around(self, job: Callable[[], Awaitable[Any]]) -> Any:
        await self.connect()
        try:
            await self.create_table()
            return await job()
        finally:
            await self.disconnect()

    def report(self, duration: float) -> ServiceReport:
        state = self._state
        load = state.open.load(say("calls\nopen"), self.max_open)
        remarks = (say("connection left open"),) if state.connected else ()
        return ServiceReport(
            self.rows, len(state.rows), load, {"connected": state.connected}, remarks
        )

    def _need_connection(self) -> None:
        if not self._state.connected:
            raise ServiceError("NOT_CONNECTED : The connection is closed.")

    @cached_property
    def _state(self) -> _State:
        latency = SeededValues(sampler("latency", self.latency), self.rows, self.seed)
        return _State(latency, set(self.failing))
