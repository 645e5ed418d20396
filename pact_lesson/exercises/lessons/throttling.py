"""A wait between batches."""

import asyncio
import time
from typing import Any

from ...control import split_into_batches
from ..cases import SIZES, WAITS, in_lists, succeeding
from ..exercise import exercise
from ..rules import IN_BATCHES
from ..script import Script, Tasks


async def _throttled(tasks: Tasks, concurrency: int, interval: float) -> list[Any]:
    results = []
    for number, batch in enumerate(split_into_batches(tasks, concurrency)):
        if number > 0:
            await asyncio.sleep(interval)
        calls = [task() for task in batch]
        results += await asyncio.gather(*calls, return_exceptions=True)
    return results


async def _in_rounds(rounds: list[Tasks], interval: float) -> list[Any]:
    results = []
    for number, batch in enumerate(rounds):
        if number > 0:
            await asyncio.sleep(interval)
        calls = [task() for task in batch]
        results.append(await asyncio.gather(*calls))
    return results


async def _on_the_beat(tasks: Tasks, concurrency: int, period: float) -> list[Any]:
    results = []
    due = time.monotonic()
    for batch in split_into_batches(tasks, concurrency):
        await asyncio.sleep(due - time.monotonic())
        due = time.monotonic() + period
        results += await asyncio.gather(*[task() for task in batch])
    return results


with_pauses = throttled = exercise(
    _throttled, succeeding(5, concurrency=SIZES, interval=WAITS), rules=IN_BATCHES
)
in_rounds = exercise(
    _in_rounds,
    in_lists([(2, 2), (1, 3, 2), (3,), ()], interval=WAITS),
    rules=IN_BATCHES,
    first_argument=Script.lists,
)
on_the_beat = exercise(
    _on_the_beat, succeeding(5, concurrency=SIZES, period=(1, 0.4, 2.5, 0.7)), rules=IN_BATCHES
)
