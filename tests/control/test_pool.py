import asyncio
import itertools
from contextlib import suppress
from contextvars import ContextVar
from functools import partial

import pytest
from helpers import Boom, Jobs, from_list, now, virtual

from pact_lesson import Rate, Retry, Unfinished, pool, results_so_far, stream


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


@pytest.mark.parametrize("wrap", [iter, from_list])
@virtual
async def test_a_source_that_breaks_gives_up_the_results_so_far(wrap):
    def source():
        yield from Jobs([1] * 100).tasks
        raise Boom

    with pytest.raises(Unfinished) as caught:
        await pool(wrap(source()), 7, rate=Rate(3), fail_fast=False)
    assert isinstance(caught.value.__cause__, Boom)
    assert caught.value.results == results_so_far(caught.value) == list(range(100))


@virtual
async def test_failing_fast_keeps_the_results_and_says_which_tasks_were_called():
    jobs = Jobs([1, 9, 2, 1, 1], fails=[2])
    with pytest.raises(Boom) as caught:
        await pool(jobs.tasks, 5, rate=Rate(3, per=5))
    first, cancelled, failed = results_so_far(caught.value)
    assert (first, failed) == (0, caught.value)
    assert isinstance(cancelled, Unfinished)
    assert "may have happened" in str(cancelled)


@virtual
async def test_wait_for_keeps_the_results():
    with pytest.raises(TimeoutError) as caught:
        await asyncio.wait_for(pool(Jobs([1] * 9).tasks, 1), 2.5)
    assert results_so_far(caught.value)[:2] == [0, 1]
    assert results_so_far(KeyError()) == []


@pytest.mark.parametrize("error", [Boom, asyncio.CancelledError])
@virtual
async def test_a_source_that_cannot_start_raises_at_once(error):
    class Broken:
        def __aiter__(self):
            raise error

    with pytest.raises(Boom if error is Boom else RuntimeError):
        await pool(Broken(), 3, fail_fast=False)
    assert now() == 0


@pytest.mark.parametrize("wrap", [iter, from_list])
@virtual
async def test_workers_start_only_as_they_are_needed(wrap):
    async def census():
        await asyncio.sleep(1)
        return len(asyncio.all_tasks())

    assert max(await pool(wrap([census] * 3), 10**6)) < 10


@pytest.mark.parametrize("wrap", [iter, from_list])
@virtual
async def test_the_sources_context_reaches_no_task(wrap):
    page = ContextVar("page", default=None)

    async def reads():
        await asyncio.sleep(1)
        return page.get()

    def source():
        token = page.set(1)
        yield from [reads] * 5
        page.reset(token)

    assert await pool(wrap(source()), 2) == [None] * 5


@virtual
async def test_endless_instant_tasks_can_be_timed_out():
    jobs = Jobs([0])
    asyncio.get_running_loop().call_soon(asyncio.current_task().cancel)
    with pytest.raises(asyncio.CancelledError):
        await pool(itertools.repeat(jobs.tasks[0]), 2)
    assert len(jobs.started) < 1000


@virtual
async def test_a_reader_that_breaks_hears_of_a_failure_it_has_not_seen():
    with pytest.raises(Boom):
        async with stream(Jobs([1, 2, 3], fails=[2]).tasks, 3) as outcomes:
            async for _ in outcomes:
                await asyncio.sleep(9)
                break
    assert [outcome.value for outcome in outcomes.unread] == [1]
    assert list(outcomes.unfinished) == [2]


@virtual
async def test_a_cancelled_reader_finds_the_rest_in_unread():
    jobs = Jobs([1] * 100, fails=[50])
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(8.5), stream(jobs.tasks, 100, fail_fast=False) as outcomes:
            async for _ in outcomes:
                await asyncio.sleep(1)
    assert [outcome.task for outcome in outcomes.unread] == jobs.tasks[8:]
    assert outcomes.unread[50 - 8].error is jobs.errors[50]


@virtual
async def test_stop_lets_open_calls_end_and_starts_no_more():
    jobs = Jobs([1, 5, 2, 1, 1, 1, 1], fails=[2])
    limits = {"rate": Rate(3, per=60), "retry": Retry(Boom, backoff=60)}
    async with stream(jobs.tasks, 4, **limits) as outcomes:
        asyncio.get_running_loop().call_later(3, outcomes.stop)
        seen = [outcome.value async for outcome in outcomes]
    assert (seen, now(), jobs.started, jobs.cancelled) == ([0, 1], 5, [0, 1, 2], [])
    assert outcomes.unfinished == {index: jobs.tasks[index] for index in (2, 3, 4)}


@virtual
async def test_after_stop_a_failure_cancels_nothing():
    seen = []
    with pytest.raises(Boom):
        async with stream(Jobs([1, 2, 3], fails=[1]).tasks, 3) as outcomes:
            async for outcome in outcomes:
                outcomes.stop()
                seen.append(outcome.value)
    assert seen == [0, 2]


@virtual
async def test_a_stream_is_opened_once():
    outcomes = stream([], 1)
    with pytest.raises(TypeError, match="async with"):
        await anext(outcomes)
    async with outcomes:
        pass
    with pytest.raises(RuntimeError, match="once"):
        await outcomes.__aenter__()


@virtual
async def test_a_generator_around_a_stream_hears_of_a_failure_when_it_is_closed():
    async def values():
        async with stream(Jobs([1, 2], fails=[1]).tasks, 2) as outcomes:
            async for outcome in outcomes:
                yield outcome.value

    await anext(reader := values())
    await asyncio.sleep(9)
    with pytest.raises(Boom):
        await reader.aclose()


@virtual
async def test_a_readers_own_error_is_not_blamed_on_a_task():
    with pytest.raises(KeyError) as caught:
        async with stream(Jobs([1], fails=[0]).tasks, 1):
            await asyncio.sleep(9)
            raise KeyError
    assert caught.value.__notes__ == ["Also raised, while stopping: Boom: 0"]


@virtual
async def test_leaving_after_a_failure_does_not_cut_a_cleanup_short():
    jobs = Jobs([1, 9], fails=[0], cleanup=5)
    with pytest.raises(Boom):
        async with stream(jobs.tasks, 2):
            await asyncio.sleep(2)
    assert (now(), jobs.cancelled) == (6, [1])


@virtual
async def test_a_list_is_checked_whole_before_anything_starts():
    jobs = Jobs([1])
    with pytest.raises(TypeError, match="Task 1"):
        await pool([*jobs.tasks, None], 1)
    assert jobs.started == []


@virtual
async def test_a_task_that_cancels_the_caller_is_the_last_to_start():
    caller, jobs = asyncio.current_task(), Jobs([0] * 9)

    async def cancels():
        caller.cancel()

    with pytest.raises(asyncio.CancelledError):
        await pool([cancels, *jobs.tasks], 1)
    assert jobs.started == []


@virtual
async def test_after_stop_nothing_more_is_taken_from_the_source():
    jobs = Jobs([1] * 3)
    async with stream(iter(jobs.tasks), 1) as outcomes:
        asyncio.get_running_loop().call_later(0.5, outcomes.stop)
        assert [outcome.value async for outcome in outcomes] == [0]
    assert outcomes.unfinished == {}


@virtual
async def test_a_source_may_stop_its_own_stream():
    jobs = Jobs([1])

    def source():
        outcomes.stop()
        yield jobs.tasks[0]

    async with stream(source(), 1) as outcomes:
        assert [outcome async for outcome in outcomes] == []
    assert (jobs.started, list(outcomes.unfinished)) == ([], [0])


@virtual
async def test_a_source_that_swallows_its_cancellation_is_closed_all_the_same():
    async def source():
        while True:
            with suppress(asyncio.CancelledError):
                await asyncio.sleep(9)
            yield Jobs([1]).tasks[0]

    async with stream(source(), 1) as outcomes:
        await asyncio.sleep(1)
    assert (now(), list(outcomes.unfinished)) == (1, [0])


@virtual
async def test_a_tasks_own_timeout_error_is_left_as_it_is():
    async def times_out():
        raise TimeoutError("the client's")

    with pytest.raises(TimeoutError, match="the client's"):
        await pool([times_out], 1, timeout=9)
