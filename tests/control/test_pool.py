import asyncio
import itertools
from functools import partial

import pytest
from helpers import Boom, Jobs, from_list, now, virtual

from pact_lesson import Rate, pool, stream


@virtual
async def test_a_worker_takes_the_next_task_the_moment_it_is_free():
    jobs = Jobs([5, 1, 1, 1, 3])
    assert await pool(jobs.tasks, 2) == [0, 1, 2, 3, 4]
    assert jobs.starts == [0, 0, 1, 2, 3]


@pytest.mark.parametrize("wrap", [iter, from_list])
@virtual
async def test_tasks_are_pulled_only_for_a_free_worker(wrap):
    pulled = []

    def source():
        for task in Jobs([1] * 5).tasks:
            pulled.append(now())
            yield task

    await pool(wrap(source()), 2)
    assert pulled == [0, 0, 1, 1, 2]


@virtual
async def test_the_pool_outlasts_a_source_that_runs_dry():
    async def source():
        for task in Jobs([1] * 3).tasks:
            await asyncio.sleep(2)
            yield task

    assert await pool(source(), 5) == [0, 1, 2]
    assert now() == 7


@virtual
async def test_outcomes_come_as_they_finish():
    jobs = Jobs([3, 1, 2], fails=[2])
    async with stream(jobs.tasks, 3, fail_fast=False) as outcomes:
        seen = [(now(), o.index, o.value, o.error) async for o in outcomes]
    assert seen == [(1, 1, 1, None), (2, 2, None, jobs.errors[2]), (3, 0, 0, None)]


@pytest.mark.parametrize("duration", [0, 1])
@virtual
async def test_an_endless_source_is_read_only_a_little_ahead_and_then_closed(duration):
    jobs, log = Jobs([]), []

    async def source():
        try:
            for index in itertools.count():
                log.append(index)
                yield partial(jobs.run, index, duration)
        finally:
            await asyncio.sleep(1)
            log.append("closed")

    async with stream(source(), 4) as outcomes:
        for read in (1, 2, 3):
            await anext(outcomes)
            await asyncio.sleep(100)
            assert read + 4 <= len(log) <= read + 2 * 4 + 1
    assert log[-1] == "closed"


@virtual
async def test_a_readers_error_stops_the_work_and_closes_a_plain_generator():
    jobs = Jobs([1, 5, 5, 5, 5])
    source = (task for task in jobs.tasks)
    with pytest.raises(KeyError):
        async with stream(source, 2) as outcomes:
            async for _ in outcomes:
                raise KeyError
    assert sorted(jobs.cancelled) == [1, 2]
    assert list(source) == []


@virtual
async def test_a_failure_never_cancels_the_reader_or_drops_what_finished():
    seen = []
    async with stream(Jobs([1, 2, 3, 9], fails=[2]).tasks, 4) as outcomes:
        with pytest.raises(Boom):
            async for outcome in outcomes:
                await asyncio.sleep(10)
                seen.append(outcome.value)
    assert seen == [0, 1]


@virtual
async def test_a_reader_may_time_out_and_read_on():
    async with stream(Jobs([5]).tasks, 1) as outcomes:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(outcomes), 1)
        assert [outcome.value async for outcome in outcomes] == [0]


@pytest.mark.parametrize("wrap", [iter, from_list])
@pytest.mark.parametrize(("fail_fast", "finished"), [(True, [0]), (False, [0, 1])])
@virtual
async def test_the_sources_error_reaches_the_reader(wrap, fail_fast, finished):
    def source():
        yield from Jobs([1, 2]).tasks
        raise Boom

    seen = []
    with pytest.raises(Boom):
        async with stream(wrap(source()), 2, fail_fast=fail_fast) as outcomes:
            async for outcome in outcomes:
                seen.append(outcome.value)
    assert seen == finished


@pytest.mark.parametrize("option", [{"rate": 10}, {"retry": 3}, {"timeout": 0}])
def test_a_bad_option_is_named(option):
    with pytest.raises((TypeError, ValueError), match=next(iter(option))):
        stream([], 1, **option)


@virtual
async def test_a_tasks_stop_async_iteration_is_not_the_end_of_the_stream():
    with pytest.raises(RuntimeError, match="StopAsyncIteration"):
        async with stream([lambda: anext(from_list([]))], 1) as outcomes:
            await anext(outcomes, None)


@pytest.mark.parametrize("fail_fast", [True, False])
@virtual
async def test_a_source_that_fails_to_close_is_heard(fail_fast):
    async def source():
        try:
            for task in Jobs([1] * 9).tasks:
                yield task
        finally:
            raise OSError("commit failed")

    with pytest.raises(OSError, match="commit failed"):
        async with stream(source(), 2, fail_fast=fail_fast) as outcomes:
            await anext(outcomes)


@virtual
async def test_a_source_that_fails_to_close_does_not_hide_the_tasks_error():
    def source():
        try:
            yield from Jobs([1] * 9, fails=[0]).tasks
        finally:
            raise OSError("commit failed")

    with pytest.raises(Boom) as caught:
        await pool(source(), 2)
    assert "commit failed" in "".join(caught.value.__notes__)


@virtual
async def test_tasks_that_were_only_queueing_do_not_count_as_cancelled():
    with pytest.raises(Boom) as caught:
        await pool(Jobs([1, 5] * 9, fails=[0]).tasks, 18, rate=Rate(2))
    assert "0 finished and 1 were cancelled" in caught.value.__notes__[0]
