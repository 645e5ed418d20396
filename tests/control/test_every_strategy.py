"""The rules on failure and cancellation, which hold for pact, pool and stream alike."""

import asyncio
import dataclasses
from contextvars import ContextVar
from random import Random

import pytest
from helpers import Boom, Jobs, from_list, now, virtual

from pact_lesson import Unfinished, pact, pool, run_virtual, stream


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


async def messy():
    try:
        await asyncio.sleep(9)
    finally:
        raise KeyError("in cleanup")


@virtual
async def test_an_error_during_cleanup_is_noted_on_the_first(strategy):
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


@pytest.mark.parametrize("turns", range(1, 7))
@virtual
async def test_no_instant_task_starts_once_the_caller_is_cancelled(strategy, turns):
    jobs = Jobs([0] * 5000)
    caller = asyncio.create_task(strategy(jobs.tasks, 10))
    for _ in range(turns):
        await asyncio.sleep(0)
    caller.cancel()
    await asyncio.sleep(0)  # the turn in which it was cancelled may have a batch ready
    started = len(jobs.started)
    await asyncio.wait([caller])
    assert caller.cancelled()
    assert len(jobs.started) == started < 5000


@pytest.mark.parametrize("fail_fast", [True, False])
@pytest.mark.parametrize("concurrency", [1, 10])
@virtual
async def test_blocking_functions_stop_the_job_at_the_first(strategy, fail_fast, concurrency):
    called = []
    with pytest.raises(TypeError, match="in a thread"):
        await strategy([lambda: called.append(1)] * 10, concurrency, fail_fast=fail_fast)
    assert called == [1]


@pytest.mark.parametrize("strategy", [pact, pool, fed_pool])
@virtual
async def test_a_mistake_lets_open_calls_finish_and_keeps_their_results(strategy):
    first, second, third = Jobs([1, 2, 1]).tasks
    with pytest.raises(Unfinished) as caught:
        await strategy([first, second, int, third], 3, fail_fast=False)
    assert isinstance(caught.value.__cause__, TypeError)
    assert caught.value.results == [0, 1, caught.value.__cause__]


@virtual
async def test_each_task_starts_from_its_callers_context(strategy):
    user = ContextVar("user")
    user.set("caller")

    async def sets():
        token = user.set("first")
        await asyncio.sleep(1)
        user.reset(token)  # only works in the context that set it
        user.set("first again")
        return await reads()

    async def reads():
        return user.get()

    def sets_before_awaiting():
        user.set("third")
        return reads()

    results = await strategy([sets, reads, sets_before_awaiting, reads], 1)
    assert (results, user.get()) == (["first again", "caller", "third", "caller"], "caller")


@dataclasses.dataclass(frozen=True)
class Frozen(Exception):
    code: int

    def __bool__(self):
        return False


def test_an_odd_exception_is_raised_as_it_is(strategy):
    async def fails():
        raise Frozen(7)

    with pytest.raises(Frozen) as caught:
        run_virtual(strategy([fails], 1))
    assert "Task 0 failed" in caught.value.__notes__[0]


@virtual
async def test_the_note_counts_what_earlier_batches_finished(strategy):
    with pytest.raises(Boom) as caught:
        await strategy(Jobs([1] * 4 + [1, 9], fails=[4]).tasks, 2)
    assert "4 finished and 1 were cancelled" in caught.value.__notes__[0]


@virtual
async def test_a_stray_cancellation_leaves_the_next_tasks_timeout_working(strategy):
    async def impatient():
        async with asyncio.timeout(1):
            await asyncio.sleep(9)

    async def cancelling():
        return asyncio.current_task().cancelling()

    results = await strategy([cancels_itself, impatient, cancelling], 1, fail_fast=False)
    assert [type(results[1]), results[2]] == [TimeoutError, 0]


@virtual
async def test_an_error_during_cleanup_is_noted_on_a_cancellation(strategy):
    with pytest.raises(TimeoutError) as caught:
        async with asyncio.timeout(1):
            await strategy([messy], 1)
    assert "in cleanup" in caught.value.__context__.__notes__[-1]


@pytest.mark.parametrize("fail_fast", [True, False])
def test_nothing_starts_when_the_loop_shuts_down(strategy, fail_fast, caplog):
    jobs = Jobs([99] * 50)

    async def main():
        job = asyncio.create_task(strategy(jobs.tasks, 3, fail_fast=fail_fast))
        while len(jobs.started) < 3:
            await asyncio.sleep(0)
        return job

    assert asyncio.run(main()).cancelled()
    assert (jobs.started, caplog.text) == ([0, 1, 2], "")
