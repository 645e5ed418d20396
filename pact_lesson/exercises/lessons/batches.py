"""Some tasks together, and then the next."""

import asyncio
from typing import Any

from ...control import split_into_batches
from ..cases import SEVEN, SIZES, scripted, succeeding
from ..exercise import exercise
from ..rules import IN_BATCHES, calls
from ..script import Script, Tasks


async def _batched(tasks: Tasks, concurrency: int) -> list[Any]:
    results = []
    for batch in split_into_batches(tasks, concurrency):
        calls = [task() for task in batch]
        results += await asyncio.gather(*calls, return_exceptions=True)
    return results


async def _grouped(tasks: Tasks, size: int) -> list[Any]:
    groups = []
    for start in range(0, len(tasks), size):
        batch = tasks[start : start + size]
        calls = [task() for task in batch]
        groups.append(await asyncio.gather(*calls))
    return groups


async def _ramp_up(tasks: Tasks, concurrency: int) -> list[Any]:
    results: list[Any] = []
    size = 1
    while len(results) < len(tasks):
        batch = tasks[len(results) : len(results) + size]
        results += await asyncio.gather(*[task() for task in batch])
        size = min(2 * size, concurrency)
    return results


in_batches = batched = exercise(_batched, succeeding(5, concurrency=SIZES), rules=IN_BATCHES)
grouped = exercise(_grouped, succeeding(5, size=SIZES), rules=IN_BATCHES)
ramp_up = exercise(
    _ramp_up,
    [
        *succeeding(7, concurrency=(4, 3, 20, 1, 2, 5)),
        *(scripted(Script(SEVEN * 5), concurrency=most) for most in (6, 50)),
    ],
    rules=(calls.too_many, *IN_BATCHES),
)
