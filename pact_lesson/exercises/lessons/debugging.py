"""Code that waits for ever."""

import asyncio
from typing import Any

from ..cases import in_lists
from ..exercise import exercise
from ..rules import ALL_DONE, calls, limits, outcome
from ..script import AnyTask, Script, Tasks


async def _all_parts(jobs: list[Tasks], concurrency: int) -> Any:
    slots = asyncio.Semaphore(concurrency)

    async def call(task: AnyTask) -> Any:
        async with slots:
            return await task()

    async def run(job: Tasks) -> Any:
        return await asyncio.gather(*[call(task) for task in job])

    return await asyncio.gather(*[run(job) for job in jobs])


all_parts = exercise(
    _all_parts,
    in_lists([(2, 2, 2), (4, 1, 2, 3), (2, 0, 5), (5,), ()], concurrency=(3, 1, 2, 5, 20)),
    rules=(calls.too_many, *ALL_DONE, limits.slots_come_back, outcome.results, limits.too_slow),
    first_argument=Script.lists,
)
