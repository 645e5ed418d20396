"""Some tasks together, and then the next."""

from typing import Any

from ...control import batches
from ..cases import SEVEN, SIZES, scripted, succeeding
from ..exercise import exercise
from ..rules import IN_BATCHES, calls
from ..script import Script, Tasks, together


async def _grouped(tasks: Tasks, size: int) -> list[Any]:
    return [await together(batch) for batch in batches.split_into_batches(tasks, size)]


async def _ramp_up(tasks: Tasks, concurrency: int) -> list[Any]:
    results: list[Any] = []
    size = 1
    while batch := tasks[len(results) : len(results) + size]:
        results += await together(batch)
        size = min(2 * size, concurrency)
    return results


in_batches = batched = exercise(batches.batched, succeeding(5, concurrency=SIZES), rules=IN_BATCHES)
grouped = exercise(_grouped, succeeding(5, size=SIZES), rules=IN_BATCHES)
ramp_up = exercise(
    _ramp_up,
    [
        *succeeding(7, concurrency=(4, 3, 20, 1, 2, 5)),
        *(scripted(Script(SEVEN * 5), concurrency=most) for most in (6, 50)),
    ],
    rules=(calls.too_many, *IN_BATCHES),
)
