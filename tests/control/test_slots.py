"""A slot gets the same promises wherever it is taken."""

import asyncio
from contextlib import asynccontextmanager, suppress
from functools import partial

import pytest
from control.ways import WAYS, by_slot
from helpers import Boom, Jobs, come_back_in, flaky, now, virtual

from pact_lesson import (
    Paused,
    Rate,
    Rates,
    Retry,
    Summarise,
    Unfinished,
    is_refusal,
    pool,
    results_so_far,
    retry_after,
    simulate,
    stream,
    with_limits,
)


@pytest.fixture(params=WAYS)
def limited(request):
    return lambda tasks, rate: [partial(request.param, task, rate) for task in tasks]


class Adapter:
    """It takes a second to let go."""

    def __init__(self):
        self.released = 0

    @asynccontextmanager
    async def slot(self):
        try:
            yield
        finally:
            await asyncio.sleep(1)
            self.released += 1


def stop_at(seconds, outcomes):
    asyncio.get_running_loop().call_later(seconds, outcomes.stop)


@virtual
async def test_with_limits_alone_takes_a_slot_and_a_timeout_for_each_attempt():
    jobs = Jobs([9])
    with pytest.raises(
        TimeoutError, match=r"after 2 s, waiting in run, line \d+: await asyncio.sl"
    ):
        await with_limits(jobs.tasks[0], rate=Rate(1, per=5), retry=Retry(TimeoutError), timeout=2)
    assert jobs.starts == [0, 7, 14]


@virtual
async def test_with_limits_alone_waits_out_a_retry_after():
    starts = []
    assert await with_limits(flaky(starts, come_back_in(30)), retry=Retry(Boom)) == "ok"
    assert starts == [0, 30]


@pytest.mark.parametrize("option", [{"rate": 10}, {"retry": 3}, {"timeout": 0}])
@virtual
async def test_with_limits_names_a_bad_option(option):
    with pytest.raises((TypeError, ValueError), match=next(iter(option))):
        await with_limits(Jobs([0]).tasks[0], **option)


@virtual
async def test_the_timeout_leaves_out_the_wait(limited):
    jobs = Jobs([1, 1, 3, 1])
    results = await pool(limited(jobs.tasks, Rate(1, per=60)), 4, timeout=2, fail_fast=False)
    assert [type(result) for result in results] == [int, int, TimeoutError, int]
    assert jobs.starts == [0, 61, 122, 184]


def test_tokens_with_a_timeout_all_succeed():
    rates = Rates(requests=Rate(500, per=60), tokens=Rate(90_000, per=60))

    async def strategy(api):
        async def ask(text):
            async with rates.slot(tokens=text.tokens + api.longest_summary) as slot:
                slot.settle(tokens=(await api.summarise(text)).tokens)

        await pool([partial(ask, text) for text in api.texts], 50, timeout=30)

    run = simulate(strategy, Summarise())
    assert (run.complete, run.done, run.refused) == (True, 600, 0)


@virtual
async def test_the_timeout_adds_up_a_tasks_calls_and_leaves_out_their_backoff():
    starts = []

    async def pages():
        for _ in range(9):
            await with_limits(flaky(starts, Boom(), duration=1), retry=Retry(Boom, backoff=100))

    with pytest.raises(TimeoutError):
        await pool([pages], 1, timeout=4.5)
    assert (len(starts), now()) == (5, starts[-1] + 0.5)


@virtual
async def test_the_timeout_runs_while_any_call_of_the_task_is_open():
    rate, jobs = Rate(1, per=60), Jobs([9, 1])

    async def both():
        await asyncio.gather(*(by_slot(task, rate) for task in jobs.tasks))

    with pytest.raises(TimeoutError):
        await pool([both], 1, timeout=2)
    assert now() == 2


@virtual
async def test_the_timeout_leaves_out_the_wait_for_a_second_rate():
    jobs, requests, tokens = Jobs([1, 1]), Rate(9), Rate(1, per=60)

    async def both(task):
        async with requests.slot(), tokens.slot():
            return await task()

    assert await pool([partial(both, task) for task in jobs.tasks], 2, timeout=2) == [0, 1]


@virtual
async def test_a_timeout_at_a_lock_names_the_line_with_the_lock():
    lock, rate = asyncio.Lock(), Rate(9)
    renew = flaky([], come_back_in(30))

    async def task():
        async with lock:
            await with_limits(renew, rate=rate, retry=Retry(Boom))

    holder, other = await pool([task, task], 2, timeout=5, fail_fast=False)
    assert holder is None
    assert str(other).endswith(": async with lock:")


@virtual
async def test_after_a_stop_a_task_goes_on_with_all_its_calls(limited):
    jobs = Jobs([2, 2, 1])

    async def pages():
        return [await page() for page in limited(jobs.tasks, Rate(1))]

    async with stream([pages, pages], 1) as outcomes:
        stop_at(1, outcomes)
        assert [outcome.value async for outcome in outcomes] == [[0, 1, 2]]
    assert (now(), outcomes.unfinished) == (7, {})


@pytest.mark.parametrize(
    ("rate", "first_call", "end"), [(Rate(1, per=60), 2, 31), (Rate(99), 100, 100)], ids=str
)
@virtual
async def test_after_30_seconds_a_task_ends_at_its_next_slot(limited, rate, first_call, end):
    jobs = Jobs([first_call, 1, 1])
    first, second = limited(jobs.tasks[:2], rate)
    (unlock,) = limited(jobs.tasks[2:], Rate(99))

    async def task():
        try:
            await first()
            await second()
        finally:
            await unlock()

    async with stream([task], 1) as outcomes:
        stop_at(1, outcomes)
        assert [outcome async for outcome in outcomes] == []
    assert (now(), jobs.started, jobs.cancelled) == (end + 1, [0, 2], [])
    assert list(outcomes.unfinished) == [0]


@virtual
async def test_a_source_that_holds_a_slot_is_stopped_too():
    async def download():
        async with Rate(1).slot():
            for task in Jobs([2] * 9).tasks:
                yield task

    async with stream(download(), 1) as outcomes:
        stop_at(1, outcomes)
        assert [outcome.value async for outcome in outcomes] == [0]


@virtual
async def test_a_task_that_outlives_its_job_is_not_held_by_it():
    jobs, later = Jobs([1]), []

    async def background():
        await asyncio.sleep(5)
        return await by_slot(jobs.tasks[0], Rate(1))

    async def task():
        later.append(asyncio.create_task(background()))
        outcomes.stop()

    async with stream([task], 1) as outcomes:
        await anext(outcomes)
    assert await later[0] == 0


@pytest.mark.parametrize("rate", [None, Rate(5), Adapter()], ids=type)
@virtual
async def test_an_error_after_stop_is_an_outcome_even_if_it_would_be_retried(rate):
    jobs = Jobs([2], fails=[0])
    async with stream(jobs.tasks, 1, rate=rate, retry=Retry(Boom), fail_fast=False) as outcomes:
        stop_at(1, outcomes)
        assert [outcome.error async for outcome in outcomes] == [jobs.errors[0]]
    assert (jobs.started, getattr(rate, "released", 1)) == ([0], 1)


@virtual
async def test_retry_after_pauses_the_rate_of_the_failing_call_and_no_other(limited):
    told, other = [], Jobs([1] * 4)
    tasks = limited([flaky(told, come_back_in(600), duration=0.5), flaky(told)], Rate(1))
    await pool([*tasks, *limited(other.tasks, Rate(9))], 3, retry=Retry(Boom))
    assert (told[:2], other.starts) == ([0, 600.5], [0, 1, 2, 3])


@virtual
async def test_two_hosts_that_fail_together_each_wait_their_own_time():
    rates, starts = [Rate(9), Rate(9)], []

    async def both():
        calls = (flaky([], come_back_in(seconds), duration=1) for seconds in (600, 5))
        await asyncio.gather(*map(by_slot, calls, rates))

    await pool([both, partial(by_slot, flaky(starts), rates[1])], 1, fail_fast=False)
    assert starts == [6]


@virtual
async def test_an_error_raised_just_after_the_block_pauses_that_rate():
    rate, told, other = Rate(9), [], []

    async def task():
        await by_slot(flaky(told), rate)
        if len(told) == 1:
            raise come_back_in(30)

    await pool([task, flaky([], duration=1), flaky(other)], 2, retry=Retry(Boom))
    assert (told, other) == ([0, 30], [1])


@virtual
async def test_a_slot_outside_any_pool_obeys_retry_after():
    rate, starts = Rate(9), []
    with suppress(Boom):
        await by_slot(flaky(starts, come_back_in(30)), rate)
    await by_slot(flaky(starts), rate)
    assert starts == [0, 30]


@virtual
async def test_a_call_that_held_no_slot_pauses_its_whole_pool(limited):
    jobs = Jobs([0, 0])
    tasks = [flaky([], come_back_in(30), duration=0.5), *limited(jobs.tasks, Rate(1))]
    await pool(tasks, 3, fail_fast=False)
    assert jobs.starts == [0, 30.5]


@virtual
async def test_a_page_that_is_retried_inside_the_pools_slot_pauses_the_pools_rate():
    page, others = [], Jobs([1, 1])
    task = partial(with_limits, flaky(page, come_back_in(30)), retry=Retry(Boom, backoff=5))
    await pool([task, *others.tasks], 2, rate=Rate(9))
    assert (page, others.starts) == ([0, 30], [0, 30])


@virtual
async def test_an_adapter_that_is_slow_to_let_go_does_not_delay_the_pause():
    jobs = Jobs([0.5, 0, 0], fails=[0])
    jobs.errors[0].retry_after = 5
    await pool(jobs.tasks, 2, rate=Adapter(), fail_fast=False)
    assert jobs.starts == [0, 0, 5.5]


@virtual
async def test_too_long_a_retry_after_stops_the_job_and_holds_for_the_rates_other_users(limited):
    rate, error, starts = Rate(9), come_back_in(7200), []
    with pytest.raises(Unfinished) as caught:
        await pool(limited([flaky([]), flaky([], error), flaky([])], rate), 1, fail_fast=False)
    with pytest.raises(Paused, match="another 7,200 s"):
        await by_slot(flaky(starts), rate)
    assert (caught.value.results, now()) == (["ok", error], 0)
    assert set(vars(error)) == {"retry_after", "__notes__"}
    await with_limits(flaky(starts), rate=rate, retry=Retry(Boom, max_wait=7200))
    assert starts == [7200]


@pytest.mark.parametrize(("seconds", "retry"), [(7200, None), (30, Retry(Boom, max_wait=10))])
@virtual
async def test_of_30_handlers_only_one_calls_a_service_that_wants_too_long_a_wait(seconds, retry):
    rate, starts = Rate(1), []
    refused = flaky(starts, *[come_back_in(seconds) for _ in range(30)], duration=0.5)
    handlers = (with_limits(refused, rate=rate, retry=retry) for _ in range(30))
    errors = await asyncio.gather(*handlers, return_exceptions=True)
    assert (starts, now()) == ([0], 0.5)
    assert [type(error) for error in errors] == [Boom] + [Paused] * 29
    assert (is_refusal(errors[1]), retry_after(errors[1])) == (True, seconds)


@virtual
async def test_a_caller_that_is_impatient_does_not_wait_behind_one_that_is_patient():
    rate, starts = Rate(1), []
    first = with_limits(flaky([], come_back_in(100), duration=0.5), rate=rate)
    patient = with_limits(flaky(starts), rate=rate)
    others = asyncio.gather(first, patient, return_exceptions=True)
    await asyncio.sleep(0.1)
    with pytest.raises(Paused):
        await with_limits(flaky(starts), rate=rate, retry=Retry(Boom, max_wait=10))
    assert now() == 0.5
    await others
    assert starts == [100.5]


@virtual
async def test_a_pause_of_the_programs_own_is_waited_out_however_long():
    (rate := Rate(9)).pause(7200)
    await by_slot(flaky(starts := []), rate)
    assert starts == [7200]


@virtual
async def test_waiters_that_give_up_during_a_pause_leave_no_timers():
    (rate := Rate(5000)).pause(600)
    calls = (asyncio.wait_for(by_slot(flaky([]), rate), 1) for _ in range(300))
    await asyncio.gather(*calls, return_exceptions=True)
    assert all(timer.cancelled() for *_, timer in asyncio.get_running_loop().timers)


@virtual
async def test_an_error_after_two_services_in_turn_pauses_only_the_second():
    first, second, starts = Rate(9), Rate(9), []

    async def task():
        await by_slot(flaky([]), first)
        await by_slot(flaky([]), second)
        raise come_back_in(30)

    await pool([task], 1, fail_fast=False)
    for rate in (first, second):
        await by_slot(flaky(starts), rate)
    assert starts == [0, 30]


@virtual
async def test_failures_in_a_row_stop_the_job_and_a_success_starts_the_count_again():
    jobs = Jobs([1] * 10_000, fails=[*range(100, 119), *range(900, 10_000)])
    with pytest.raises(Unfinished) as caught:
        await pool(jobs.tasks, 10, fail_fast=False, failures_in_a_row=20)
    assert len(jobs.started) == len(results_so_far(caught.value)) == 929
    assert "20 tasks in a row" in caught.value.__cause__.__notes__[0]
    assert jobs.cancelled == []


@virtual
async def test_a_stream_yields_the_failures_before_it_raises_the_last():
    jobs, seen = Jobs([1] * 9, fails=range(9)), []
    limits = {"retry": Retry(Boom), "fail_fast": False, "failures_in_a_row": 2}
    with pytest.raises(Boom) as caught:
        async with stream(jobs.tasks, 1, **limits) as outcomes:
            async for outcome in outcomes:
                seen.append(outcome.index)
    assert (seen, caught.value) == ([0, 1], jobs.errors[1])


@pytest.mark.parametrize(("count", "fail_fast"), [(0, False), (5, True)])
def test_a_failures_in_a_row_that_makes_no_sense_is_named(count, fail_fast):
    with pytest.raises(ValueError, match="failures_in_a_row"):
        stream([], 1, fail_fast=fail_fast, failures_in_a_row=count)


async def wrapping(task):
    try:
        await task()
    except Boom as error:
        raise KeyError from error


async def in_a_task_group(task):
    async with asyncio.TaskGroup() as group:
        group.create_task(task())


@pytest.mark.parametrize("wrap", [wrapping, in_a_task_group])
@virtual
async def test_a_retry_after_is_found_inside_another_error(wrap):
    starts = []
    tasks = [partial(wrap, flaky(starts, come_back_in(seconds))) for seconds in (30, 7200, 30)]
    with pytest.raises(Unfinished):
        await pool(tasks, 1, fail_fast=False)
    assert (starts, now()) == ([0, 30], 30)


@virtual
async def test_a_pages_own_max_wait_stops_the_job():
    starts, rate = [], Rate(9)
    page = flaky(starts, *[come_back_in(3000)] * 9)
    with pytest.raises(Unfinished) as caught:
        task = partial(with_limits, page, rate=rate, retry=Retry(Boom, max_wait=10))
        await pool([task] * 9, 1, fail_fast=False)
    assert [type(result) for result in caught.value.results] == [Boom, Paused]
    assert (starts, now()) == ([0], 0)


@virtual
async def test_an_error_after_one_childs_block_pauses_its_rate_whatever_another_child_did():
    rates, starts = [Rate(9), Rate(9)], []

    async def refused():
        await by_slot(flaky([]), rates[0])
        await asyncio.sleep(1)
        raise come_back_in(30)

    async def both():
        await asyncio.gather(refused(), by_slot(flaky([], duration=0.5), rates[1]))

    await pool([both, partial(by_slot, flaky(starts), rates[0])], 1, fail_fast=False)
    assert starts == [31]
