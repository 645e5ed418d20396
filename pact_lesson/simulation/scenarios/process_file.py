"""A file of transactions in object storage, and a service that each line has to call."""

import asyncio
import math
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from random import Random
from typing import Any

from ...control.arguments import Task, positive, whole
from ...i18n import say
from ..clock.loop import count_progress
from ..errors import Refused, ServiceError
from ..runs.run import Buffer
from ..runs.wording import PROCESSED
from .scenario import MOST_TASKS, Latency, OpenCalls, Scenario, SeededValues, ServiceReport, sampler


@dataclass
class _State:
    latency: SeededValues
    # (time, bytes so far). What has been read and is not done is held in memory.
    read: list[tuple[float, int]] = field(default_factory=lambda: [(0, 0)])
    done: list[tuple[float, int]] = field(default_factory=lambda: [(0, 0)])
    most_held: int = 0
    furthest: int = 0
    freed: set[str] = field(default_factory=set)
    last_row: int = 0
    open: OpenCalls = field(default_factory=OpenCalls)


@dataclass(frozen=True, repr=False)
class ProcessFile(Scenario):
    """`read` or `chunks` downloads the file; `process` makes one line's calls, in turn."""

    lines: int = 3000
    _: KW_ONLY
    line_length: int = 80  # bytes, with the line end
    chunk_size: int = 500
    bandwidth: float = 200_000  # bytes a second
    calls_per_line: int = 3
    max_open: int = 50
    latency: Latency = (0.1, 0.18)

    verb = PROCESSED
    handle = "file"

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, least in {
            "lines": 0,
            "line_length": 20,
            "chunk_size": 1,
            "calls_per_line": 1,
        }.items():
            object.__setattr__(self, name, whole(name, getattr(self, name), least))
        whole("lines", self.lines, 0, MOST_TASKS)
        whole("lines x calls_per_line", self.lines * self.calls_per_line, 0, 3 * MOST_TASKS)
        whole("lines x line_length", self.lines * self.line_length, 0, 10**9)
        whole("max_open", self.max_open)
        positive("bandwidth", self.bandwidth)
        sampler("latency", self.latency)

    async def chunks(self) -> AsyncGenerator[bytes, None]:
        """Download the file a chunk at a time, no faster than it is read."""
        data, state = "".join(line + "\n" for line in self._rows).encode(), self._state
        for start in range(0, len(data), self.chunk_size):
            chunk = data[start : start + self.chunk_size]
            await asyncio.sleep(len(chunk) / self.bandwidth)
            if start >= state.furthest:  # downloading a chunk again is no progress
                state.furthest = start + len(chunk)
                count_progress(asyncio.get_running_loop())
            state.read.append((self.recorder.now(), state.read[-1][1] + len(chunk)))
            state.most_held = max(state.most_held, state.read[-1][1] - state.done[-1][1])
            yield chunk

    async def read(self) -> bytes:
        """Download the whole file."""
        return b"".join([chunk async for chunk in self.chunks()])

    async def process(self, line: str) -> int:
        """Book one transaction, and return its amount in cents."""
        if not isinstance(line, str):
            raise TypeError(f"process takes one line as a str, not {type(line).__name__}")
        state, line = self._state, line.removesuffix("\n")
        # A piece of a line has no row of its own, so it is drawn on the next one.
        row = self._rows.get(line, min(state.last_row + 1, self.lines - 1))
        state.last_row = row if line in self._rows else state.last_row
        now = asyncio.get_running_loop().time
        try:
            with self.recorder.call(row):
                if line not in self._rows:
                    raise ServiceError(f"BAD_RECORD : {line[:30]!r} is not one whole transaction.")
                for call in range(self.calls_per_line):
                    await self._request(row * self.calls_per_line + call)
        finally:
            if line not in state.freed:  # once, however often the line is retried
                state.freed.add(line)
                state.done.append((now(), state.done[-1][1] + len(line) + 1))
        return int(line.split(",")[1])

    @property
    def size(self) -> int:
        return self.lines

    def tasks(self) -> list[Task[int]]:
        return [partial(self.process, line) for line in self._rows]

    async def around(self, job: Callable[[], Awaitable[Any]]) -> Any:
        await self.read()  # making a task for every line needs the whole file first
        return await job()

    def report(self, duration: float) -> ServiceReport:
        state = self._state
        load = state.open.load(say("requests\nopen"), self.max_open)
        billed = math.ceil(round(duration * 1000, 3))
        facts = {"memory": state.most_held, "billed_ms": billed}
        remarks = (
            say("held {kilobytes:.1f} KB", kilobytes=round(state.most_held / 1000, 1)),
            say("billed {milliseconds:,} ms", milliseconds=billed),
        )
        buffer = Buffer(tuple(state.read), tuple(state.done))
        return ServiceReport(
            self.lines, len(self.recorder.succeeded), load, facts, remarks, buffer=buffer
        )

    async def _request(self, number: int) -> None:
        state = self._state
        refused = state.open.count >= self.max_open
        await state.open.hold(state.latency.next(number))
        if refused:
            raise Refused(f"TOO_MANY_REQUESTS : At most {self.max_open} can be open.")

    @cached_property
    def _rows(self) -> dict[str, int]:
        dice = Random(f"amounts {self.seed}")
        starts = (f"{row:06},{100 + int(dice.random() * 9900)}," for row in range(self.lines))
        return {start.ljust(self.line_length - 1, "x"): row for row, start in enumerate(starts)}

    @cached_property
    def _state(self) -> _State:
        calls = self.lines * self.calls_per_line
        return _State(SeededValues(sampler("latency", self.latency), calls, self.seed))
