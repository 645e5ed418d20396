import asyncio

import pytest
from helpers import Boom, Jobs, from_list, virtual

from pact_lesson import pool, record


@pytest.mark.parametrize("wrap", [list, iter, from_list])
@virtual
async def test_your_own_tasks_give_a_run_timed_from_its_start(wrap):
    await asyncio.sleep(100)
    tasks = wrap(Jobs([1, 3, 1], fails=[2]).tasks)
    run = await record(pool, tasks, quota=5, refused=Boom, concurrency=2, fail_fast=False)
    assert run.spans == ((0, 0, 1, "succeeded"), (1, 0, 3, "succeeded"), (2, 1, 2, "refused"))
    assert (run.duration, run.done, run.total, run.load.limit) == (3, 2, 3, 5)


@virtual
async def test_every_task_is_accounted_for_after_a_failure():
    tasks = Jobs([1, 9, 1, 1], fails=[2]).tasks
    run = await record(pool, tasks, refused=lambda error: error.args[5] == 429, concurrency=2)
    assert isinstance(run.error, Boom)
    assert run.statuses == ("succeeded", "cancelled", "failed", "never started")


@virtual
async def test_work_that_outlives_the_strategy_is_waited_for():
    async def gather(tasks):
        await asyncio.gather(*(task() for task in tasks))

    run = await record(gather, Jobs([1, 5], fails=[0]).tasks)
    assert (run.duration, run.end, run.outlived) == (1, 5, 1)


@virtual
async def test_a_mistake_that_starts_nothing_raises():
    with pytest.raises(ValueError, match="concurrency"):
        await record(pool, Jobs([1]).tasks, concurrency=0)
    with pytest.raises(TypeError, match="coroutine"):
        await record(pool, [asyncio.sleep(1)], concurrency=1)
