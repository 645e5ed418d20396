"""Each way in which a task can make one call inside a slot of a rate."""

import asyncio
from functools import partial

from pact_lesson import Rate, pact, pool, with_limits


async def by_slot(task, rate):
    async with rate.slot():
        return await task()


async def by_with_limits(task, rate):
    return await with_limits(task, rate=rate)


async def by_a_pool(task, rate):
    async def source():
        yield task

    return (await pool(source(), 2, rate=rate))[0]


async def in_a_batch(task, rate):
    return (await pact([partial(by_slot, task, rate)]))[0]


async def by_gather(task, rate):
    return (await asyncio.gather(by_slot(task, rate)))[0]


async def by_a_task_group(task, rate):
    try:
        async with asyncio.TaskGroup() as group:
            child = group.create_task(by_slot(task, rate))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return child.result()


async def inside_another_slot(task, rate):
    return await by_slot(partial(by_slot, task, rate), Rate(1000))


WAYS = [
    by_slot,
    by_with_limits,
    by_a_pool,
    in_a_batch,
    by_gather,
    by_a_task_group,
    inside_another_slot,
]
