"""The rules on failure and cancellation, which hold for pact, pool and stream alike."""

import asyncio
from random import Random

import pytest
from helpers import Boom, Jobs, from_list, now, virtual

from pact_lesson import pact, pool, stream


async def streamed(tasks, concurrency, **options):
    async with stream(tasks, concurrency, **options) as outcomes:
        found = sorted([outcome async for outcome in outcomes])
    return [outcome.error or outcome.value for outcome in found]


async def fed_pool(tasks, concurrency, **options):
    return await pool(from_list(tasks), concurrency, **options)


@pytest.fixture(params=[pact, pool, streamed, fed_pool])
def strategy(request):
    return request.param


@virtual
async def test_no_tasks_give_no_results(strategy):
    assert await strategy([], 3) == []
    assert await strategy(iter(()), 3) == []


@pytest.mark.parametrize("duration", [0, 1])
@virtual
async def test_nothing_starts_after_a_failure(strategy, duration):
    jobs = Jobs([duration] * 100, fails=[3])
    at_failure = []

    async def failing():
        try:
            await jobs.run(3, duration)
        finally:
            at_failure.extend(jobs.started)

    with pytest.raises(Boom):
        await strategy([*jobs.tasks[:3], failing, *jobs.tasks[4:]], 3)
    await asyncio.sleep(10)
    assert jobs.started == at_failure
    assert len(jobs.started) <= 6


@virtual
async def test_the_tasks_own_error_comes_after_cleanup_with_a_note(strategy):
    jobs = Jobs([1, 2, 9, 9], fails=[1], cleanup=0.5)
    with pytest.raises(Boom) as caught:
        await strategy(jobs.tasks, 4)
    assert caught.value is jobs.errors[1]
    assert (now(), sorted(jobs.cancelled)) == (2.5, [2, 3])
    (note,) = caught.value.__notes__
    assert "Task 1 failed" in note
    assert "1 finished and 2 were cancelled" in note


@virtual
async def test_an_error_during_cleanup_is_noted_on_the_first(strategy):
    async def messy():
        try:
            await asyncio.sleep(9)
        finally:
            raise KeyError("in cleanup")

    with pytest.raises(Boom) as caught:
        await strategy([messy, *Jobs([1], fails=[0]).tasks], 2)
    assert "in cleanup" in caught.value.__notes__[1]


@virtual
async def test_a_task_that_raises_before_it_is_awaited_is_collected(strategy):
    error = Boom()

    def broken():
        raise error

    assert await strategy([*Jobs([1, 1]).tasks, broken], 2, fail_fast=False) == [0, 1, error]


async def awaits_a_cancelled_future():
    future = asyncio.get_running_loop().create_future()
    future.cancel()
    await future


async def cancels_itself():
    asyncio.current_task().cancel()
    await asyncio.sleep(1)


@pytest.mark.parametrize("stray", [awaits_a_cancelled_future, cancels_itself])
@virtual
async def test_a_stray_cancellation_is_that_tasks_failure(strategy, stray):
    first, *rest = await strategy([stray, *Jobs([1, 1]).tasks], 1, fail_fast=False)
    assert isinstance(first, RuntimeError)
    assert isinstance(first.__cause__, asyncio.CancelledError)
    assert rest == [0, 1]
    with pytest.raises(RuntimeError, match="Task 0 was cancelled"):
        await strategy([stray], 1)


@pytest.mark.parametrize("fail_fast", [True, False])
@virtual
async def test_cancelling_the_caller_twice_still_waits_for_cleanup(strategy, fail_fast):
    jobs = Jobs([5] * 10, cleanup=1)
    caller = asyncio.create_task(strategy(jobs.tasks, 3, fail_fast=fail_fast))
    for _ in range(2):
        await asyncio.sleep(0.5)
        caller.cancel()
    with pytest.raises(asyncio.CancelledError):
        await caller
    assert (now(), jobs.started, sorted(jobs.cancelled)) == (1.5, [0, 1, 2], [0, 1, 2])


@virtual
async def test_a_timeout_around_the_call_is_a_timeout(strategy):
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(1.5):
            await strategy(Jobs([1] * 10).tasks, 2, fail_fast=False)
    assert now() == 1.5


@virtual
async def test_ctrl_c_is_never_collected(strategy):
    async def interrupted():
        await asyncio.sleep(1)
        raise KeyboardInterrupt

    jobs = Jobs([5] * 5)
    with pytest.raises(KeyboardInterrupt):
        await strategy([interrupted, *jobs.tasks], 2, fail_fast=False)
    assert jobs.started == jobs.cancelled == [0]


@pytest.mark.parametrize("fail_fast", [True, False])
@virtual
async def test_started_work_in_place_of_a_task_shows_the_fix(strategy, fail_fast):
    for wrong in (asyncio.sleep(1), asyncio.get_running_loop().create_future()):
        with pytest.raises(TypeError, match=r"Task 0 is a (coroutine|future).*partial"):
            await strategy([wrong], 2, fail_fast=fail_fast)


@pytest.mark.parametrize("concurrency", [0, -1, 2.5, float("nan"), True, "3", None])
@virtual
async def test_a_bad_concurrency_is_refused_before_anything_starts(strategy, concurrency):
    jobs = Jobs([1])
    with pytest.raises((ValueError, TypeError), match="concurrency"):
        await strategy(jobs.tasks, concurrency)
    assert jobs.started == []


@pytest.mark.parametrize("seed", range(25))
@virtual
async def test_nothing_outlives_the_call_however_it_ends(strategy, seed):
    dice = Random(seed)
    durations = [dice.choice([0, 0.1, 0.2, 0.5]) for _ in range(30)]
    jobs = Jobs(durations, dice.sample(range(30), dice.randint(0, 2)), dice.choice([0, 0.3]))
    size = dice.randint(1, 6)
    try:
        async with asyncio.timeout(dice.choice([0.1, 0.5, 1, 99])):
            results = await strategy(jobs.tasks, size, fail_fast=dice.random() < 0.5)
        assert results == [jobs.errors.get(i, i) for i in range(30)]
    except (Boom, TimeoutError):
        pass
    assert jobs.open == 0
    assert jobs.peak <= size
    assert jobs.started == list(range(len(jobs.started)))


@virtual
async def test_ctrl_c_during_cleanup_outranks_the_failure(strategy):
    async def interrupted():
        try:
            await asyncio.sleep(9)
        finally:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        await strategy([interrupted, *Jobs([1], fails=[0]).tasks], 2)


@pytest.mark.parametrize("turns", [1, 2, 3])
@virtual
async def test_no_instant_task_starts_once_the_caller_is_cancelled(strategy, turns):
    jobs = Jobs([0] * 500)

    async def pauses():
        await asyncio.sleep(0)

    caller = asyncio.create_task(strategy([*[pauses] * 30, *jobs.tasks], 10))
    for _ in range(turns):
        await asyncio.sleep(0)
    caller.cancel()
    await asyncio.wait([caller])
    assert jobs.started == []


@virtual
async def test_a_blocking_function_as_a_task_is_explained(strategy):
    with pytest.raises(TypeError) as caught:
        await strategy([int], 1)
    assert "in a thread" in caught.value.__notes__[0]
