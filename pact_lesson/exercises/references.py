"""A right answer to each exercise. Its Run is the expected one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from ..control.arguments import Task
from ..control.batches import pact, split_into_batches
from ..control.lines import lines
from ..control.pool import pool
from ..control.rate import Rate
from ..control.search import find_limit
from ..simulation.errors import QuotaExceeded
from ..simulation.scenarios.delete_users import DeleteUsers
from ..simulation.scenarios.insert_rows import InsertRows
from ..simulation.scenarios.process_file import ProcessFile
from .story_rules import TWO_LIMITS

Tasks = list[Task[Any]]
Probe = Callable[[float], Awaitable[bool]]


async def together(tasks: Tasks, fail_fast: bool = True) -> list[Any]:
    return await pact(tasks, max(len(tasks), 1), fail_fast=fail_fast)


async def delete_these(api: DeleteUsers, users: list[int]) -> list[Any]:
    return await together([partial(api.delete_user, user) for user in users])


async def who_failed(tasks: Tasks) -> list[int]:
    results = await together(tasks, fail_fast=False)
    return [index for index, result in enumerate(results) if isinstance(result, Exception)]


async def paced(tasks: Tasks, gap: float) -> list[Any]:
    return await pact(tasks, 1, gap)


async def ramp_up(tasks: Tasks, concurrency: int) -> list[Any]:
    results: list[Any] = []
    size = 1
    while batch := tasks[len(results) : len(results) + size]:
        results += await together(batch)
        size = min(2 * size, concurrency)
    return results


async def on_the_beat(tasks: Tasks, concurrency: int, period: float) -> list[Any]:
    now = asyncio.get_running_loop().time
    results: list[Any] = []
    due = now()
    for batch in split_into_batches(tasks, concurrency):
        await asyncio.sleep(due - now())
        due = now() + period
        results += await together(batch)
    return results


async def give_up_after(tasks: Tasks, concurrency: int, max_failures: int) -> list[Any]:
    results: list[Any] = []
    for batch in split_into_batches(tasks, concurrency):
        results += await together(batch, fail_fast=False)
        if sum(isinstance(result, Exception) for result in results) >= max_failures:
            break
    return results


async def load_table(db: InsertRows, concurrency: int) -> None:
    await db.around(lambda: pool(db.tasks(), concurrency))


async def within_rate(tasks: Tasks, calls: int) -> list[Any]:
    return await pool(tasks, calls, rate=Rate(calls))


async def two_limits(tasks: Tasks) -> list[Any]:
    burst, steady = (Rate(*limit) for limit in TWO_LIMITS)

    async def call(task: Task[Any]) -> Any:
        async with burst.slot():
            return await task()

    return await pool([partial(call, task) for task in tasks], len(tasks), rate=steady)


async def _retrying(
    task: Task[Any], attempts: int, wait: Callable[[int, QuotaExceeded], float]
) -> Any:
    for failures in range(attempts - 1):
        try:
            return await task()
        except QuotaExceeded as error:
            await asyncio.sleep(wait(failures, error))
    return await task()


async def keep_trying(task: Task[Any], attempts: int, backoff: float) -> Any:
    return await _retrying(task, attempts, lambda failures, _: backoff * 2**failures)


async def obey(task: Task[Any], attempts: int) -> Any:
    return await _retrying(task, attempts, lambda _, error: error.retry_after or 1)


async def total_amount(file: ProcessFile, concurrency: int) -> int:
    async def tasks() -> AsyncIterator[Task[int]]:
        async for line in lines(file.chunks()):
            yield partial(file.process, line)

    return sum(await pool(tasks(), concurrency))


async def bisect(probe: Probe, low: float, high: float, precision: float) -> float:
    return (await find_limit(probe, low, high, precision=precision)).best


async def open_search(probe: Probe, low: float, precision: float) -> float:
    while await probe(2 * low):
        low *= 2
    return await bisect(probe, low, 2 * low, precision)
