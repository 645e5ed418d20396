"""A wait between batches."""

import asyncio
from functools import partial
from typing import Any

from ...control import batches
from ..cases import SIZES, WAITS, in_lists, succeeding
from ..exercise import exercise
from ..rules import IN_BATCHES
from ..script import Script, Tasks, together


async def _in_rounds(rounds: list[Tasks], interval: float) -> list[Any]:
    return await batches.pact([partial(together, tasks) for tasks in rounds], 1, interval)


async def _on_the_beat(tasks: Tasks, concurrency: int, period: float) -> list[Any]:
    now = asyncio.get_running_loop().time
    results: list[Any] = []
    due = now()
    for batch in batches.split_into_batches(tasks, concurrency):
        await asyncio.sleep(due - now())
        due = now() + period
        results += await together(batch)
    return results


with_pauses = throttled = exercise(
    batches.throttled, succeeding(5, concurrency=SIZES, interval=WAITS), rules=IN_BATCHES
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
