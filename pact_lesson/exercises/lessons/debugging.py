"""Code that waits for ever."""

import asyncio
from functools import partial
from typing import Any

from ...control.arguments import Task
from ..cases import in_lists
from ..exercise import exercise
from ..rules import ALL_DONE, calls, limits, outcome
from ..script import Script, Tasks, together


async def _all_parts(jobs: list[Tasks], concurrency: int) -> list[Any]:
    slots = asyncio.Semaphore(concurrency)

    async def call(task: Task[Any]) -> Any:
        async with slots:
            return await task()

    return await together([partial(together, [partial(call, t) for t in job]) for job in jobs])


all_parts = exercise(
    _all_parts,
    in_lists([(2, 2, 2), (4, 1, 2, 3), (2, 0, 5), (5,), ()], concurrency=(3, 1, 2, 5, 20)),
    rules=(calls.too_many, *ALL_DONE, outcome.results, limits.too_slow),
    first_argument=Script.lists,
)
