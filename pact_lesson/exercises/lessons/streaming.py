"""A file that is read only as fast as its lines are dealt with."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from ...control import lines, pool, stream
from ...i18n import say, say_counted
from ...simulation.scenarios.process_file import ProcessFile
from ..cases import pick, random_cases
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import calls, limits, outcome, timing
from ..running.loop import stop
from ..script import AnyTask
from ..values import numbered, short_repr

MOST_LINES_HELD = 150  # room for a queue of 100, the running calls and a chunk


@dataclass(frozen=True, repr=False)
class File(ProcessFile):
    """It stops the run when `process` gets anything but a line."""

    async def process(self, line: str) -> int:
        if not isinstance(line, str) or line.removesuffix("\n") not in self._rows:
            text = say(
                "`process` was given `{given}`, but it needs one whole line, as a `str`.",
                id="not-a-line",
                given=short_repr(line[:30] if isinstance(line, str | bytes) else line),
            )
            stop(found("not a line", text))
        return await super().process(line)


LINES = numbered(say_counted("file line {rows}", "file lines {rows}"))


def _files() -> list[Case]:
    def case(size: int, concurrency: int, seed: int) -> Case:
        length = 30 if seed % 2 == 0 else 80
        file = File(size, line_length=length, latency=(0.05, 0.4), calls_per_line=1, seed=seed)
        about = say_counted("a file of {count} line", "a file of {count} lines", count=size)
        return Case((about,), file, {"concurrency": concurrency}, twists=size < 3)

    def make(dice: Random) -> Case:
        return case(pick(dice, range(8, 30)), pick(dice, range(2, 7)), pick(dice, range(99)))

    sizes = ((7, 3), (12, 4), (8, 1), (9, 20), (403, 10), (2, 3), (1, 3), (0, 3))
    return [*(case(*size, seed) for seed, size in enumerate(sizes, 1)), *random_cases(make, 6)]


def _small_memory(trial: CaseResult) -> Finding | None:
    file = trial.case.scenario
    assert isinstance(file, ProcessFile)
    held = trial.run.facts["memory"] // file.line_length
    if held <= MOST_LINES_HELD:
        return None
    text = say(
        "At one moment, {held} lines had been read and were not yet processed. The most allowed "
        "is {most}. The loop that reads the file must itself wait while all the workers are busy.",
        id="too-much-held",
        held=held,
        most=MOST_LINES_HELD,
    )
    return found("too much held", text)


async def with_backpressure(file: ProcessFile, concurrency: int) -> None:
    async def tasks() -> AsyncIterator[AnyTask]:
        async for line in lines(file.chunks()):
            yield partial(file.process, line)

    await pool(tasks(), concurrency)


async def _largest_amount(file: ProcessFile, concurrency: int) -> int:
    slots = asyncio.Semaphore(concurrency)
    largest = 0

    async def process(line: str) -> None:
        nonlocal largest
        try:
            amount = await file.process(line)
            largest = max(largest, amount)
        finally:
            slots.release()

    async with asyncio.TaskGroup() as group:
        async for line in lines(file.chunks()):
            await slots.acquire()
            group.create_task(process(line))
    return largest


async def _total_amount(file: ProcessFile, concurrency: int) -> Any:
    async def tasks() -> AsyncIterator[AnyTask]:
        async for line in lines(file.chunks()):
            yield partial(file.process, line)

    total: Any = 0
    async with stream(tasks(), concurrency) as outcomes:
        async for each in outcomes:
            total += each.value
    return total


RULES = (
    calls.left_running,
    calls.repeated,
    calls.too_many,
    outcome.escaped,
    calls.lost,
    calls.all_finished,
    _small_memory,
    timing.too_few,
    timing.wait_at_end,
    limits.too_slow,
)
WITH_A_RESULT = (*RULES, outcome.results)
process_file = exercise(with_backpressure, _files(), rules=RULES, row_names=LINES)
largest_amount = exercise(_largest_amount, _files(), rules=WITH_A_RESULT, row_names=LINES)
total_amount = exercise(_total_amount, _files(), rules=WITH_A_RESULT, row_names=LINES)
