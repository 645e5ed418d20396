"""Code that waits for ever, or for too long."""

import asyncio
from typing import Any

from ..cases import in_lists, succeeding
from ..exercise import exercise
from ..rules import ALL_DONE, AT_ONCE, calls, limits, outcome
from ..script import AnyTask, Script, Tasks


async def _all_parts(jobs: list[Tasks], concurrency: int) -> Any:
    slots = asyncio.Semaphore(concurrency)

    async def call(task: AnyTask) -> Any:
        async with slots:
            return await task()

    async def run(job: Tasks) -> Any:
        return await asyncio.gather(*[call(task) for task in job])

    return await asyncio.gather(*[run(job) for job in jobs])


async def _crawls(tasks: Tasks) -> list[Any]:
    running = [asyncio.create_task(task()) for task in tasks]
    return await asyncio.gather(*running)


crawls = exercise(_crawls, succeeding(), rules=AT_ONCE)
all_parts = exercise(
    _all_parts,
    in_lists([(2, 2, 2), (4, 1, 2, 3), (2, 0, 5), (5,), ()], concurrency=(3, 1, 2, 5, 20)),
    rules=(calls.too_many, *ALL_DONE, limits.slots_come_back, outcome.results, limits.too_slow),
    first_argument=Script.lists,
)
