import asyncio
import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import formatdate
from itertools import pairwise

import pytest
from helpers import Boom, Jobs, come_back_in, flaky, now, virtual

from pact_lesson import Rate, Retry, Unfinished, http_status, pool, run_virtual


@virtual
async def test_retries_count_against_the_rate():
    starts = []
    tasks = [flaky(starts, Boom()) for _ in range(4)]
    assert await pool(tasks, 4, rate=Rate(2), retry=Retry(Boom, backoff=0)) == ["ok"] * 4
    assert starts == [0, 0, 1, 1, 2, 2, 3, 3]


@virtual
async def test_only_the_named_errors_are_retried_and_only_so_often():
    starts, errors, other = [], [Boom(n) for n in range(5)], KeyError()
    tasks = [flaky(starts, *errors), flaky(starts, other)]
    assert await pool(tasks, 1, retry=Retry(Boom), fail_fast=False) == [errors[2], other]
    assert len(starts) == 4
    assert now() == starts[2]  # no wait after the last attempt


def test_backoff_doubles_with_jitter_that_repeats_in_a_simulation():
    def waits():
        starts = []
        run_virtual(
            pool([flaky(starts, *[Boom()] * 9)], 1, retry=Retry(Boom, attempts=10, backoff=1))
        )
        return [later - earlier for earlier, later in pairwise(starts)]

    ratios = [wait / min(2**n, 60) for n, wait in enumerate(waits())]
    assert all(0.5 <= ratio <= 1.5 for ratio in ratios)
    assert len({round(ratio, 3) for ratio in ratios}) == 9
    assert waits() == waits()


@virtual
async def test_a_timeout_is_for_each_attempt_and_leaves_out_the_queue():
    assert await pool(Jobs([1] * 3).tasks, 3, rate=Rate(1, per=10), timeout=2) == [0, 1, 2]
    began, jobs = now(), Jobs([9])
    with pytest.raises(TimeoutError):
        await pool(jobs.tasks, 1, timeout=2, retry=Retry(TimeoutError, backoff=0))
    assert [start - began for start in jobs.starts] == [0, 2, 4]


@pytest.mark.parametrize("retry", [None, Retry(Boom, backoff=0)])
@pytest.mark.parametrize("rate", [None, Rate(2), Rate(2, transit=0.1)])
@virtual
async def test_retry_after_holds_back_every_worker(retry, rate):
    starts = []
    tasks = [flaky(starts, come_back_in(5), duration=0.5)]
    tasks += [flaky(starts, duration=1) for _ in range(9)]
    await pool(tasks, 4, rate=rate, retry=retry, fail_fast=False)
    assert min(start for start in starts if start > 0) == 5.5
    assert len(starts) == (11 if retry else 10)
    if rate:
        assert all(third - first >= 1 for first, third in zip(starts, starts[2:], strict=False))


@virtual
async def test_a_pause_covers_every_pool_that_shares_the_rate(caplog):
    rate, jobs = Rate(3), Jobs([0] * 6)
    told = pool([flaky([], come_back_in(30))], 1, rate=rate, fail_fast=False)
    await asyncio.gather(told, pool(jobs.tasks, 1, rate=rate))
    assert jobs.starts == [0, 0, 30, 30, 30, 31]
    assert [(r.levelname, r.message) for r in caplog.records] == [
        ("WARNING", "Pausing all calls for 30 s")
    ]


@virtual
async def test_a_shorter_pause_does_not_end_a_longer_one_and_a_longer_one_extends_it():
    starts = []
    asks = ((9, 1), (2, 2), (20, 3))
    for count in (2, 3):
        tasks = [flaky([], come_back_in(seconds), duration=at) for seconds, at in asks[:count]]
        await pool([*tasks, flaky(starts), flaky(starts)], count, fail_fast=False)
    assert starts == [10, 10, 33, 33]


def with_header(value, name="Retry-After"):
    error = Boom()
    error.headers = {name: value}
    return error


def with_response(value):
    error = Boom()
    error.response = with_header(value, "retry-after")
    return error


@pytest.mark.parametrize(
    "make",
    [
        lambda: come_back_in("30"),
        lambda: come_back_in(b" 30.0 "),
        lambda: come_back_in(Decimal(30)),
        lambda: come_back_in(timedelta(seconds=30)),
        lambda: come_back_in(datetime.fromtimestamp(time.time() + 30, UTC)),
        lambda: with_header("30"),
        lambda: with_response("30"),
        lambda: with_response(formatdate(time.time() + 30, usegmt=True)),
        lambda: with_header(time.asctime(time.gmtime(time.time() + 30))),
    ],
)
@virtual
async def test_retry_after_is_read_in_every_ordinary_form(make, caplog):
    starts = []
    caplog.set_level("INFO")
    await pool([flaky(starts, make())], 1, retry=Retry(Boom))
    assert starts == [0, 30]
    assert "Attempt 1 failed with Boom()" in caplog.text


@pytest.mark.parametrize("nonsense", [None, "soon", "", -1, float("nan"), True, object()])
@virtual
async def test_a_retry_after_that_is_no_time_is_ignored(nonsense):
    await pool([flaky([], come_back_in(nonsense)), flaky([])], 1, fail_fast=False)
    assert now() == 0


@pytest.mark.parametrize("seconds", [3601, "9999999999", 10**400, float("inf")], ids=type)
@pytest.mark.parametrize("retry", [None, Retry(Boom)])
@virtual
async def test_a_wait_of_over_an_hour_stops_the_job(seconds, retry):
    starts, error = [], come_back_in(seconds)
    tasks = [flaky(starts), flaky(starts, error), flaky(starts)]
    with pytest.raises(Unfinished) as caught:
        await pool(tasks, 1, rate=Rate(9), retry=retry, fail_fast=False)
    assert (caught.value.__cause__, caught.value.results) == (error, ["ok", error])
    assert (starts, now()) == ([0, 0], 0)


@virtual
async def test_the_longest_wait_can_be_set():
    await pool([flaky([], come_back_in(5000))], 1, retry=Retry(Boom, max_wait=5000))
    assert now() == 5000


@virtual
async def test_a_mistake_is_never_retried():
    calls = []
    with pytest.raises(TypeError, match="in a thread"):
        await pool([lambda: calls.append(1)], 1, retry=Retry(Exception), timeout=1)
    assert calls == [1]


@virtual
async def test_a_task_that_turns_its_cancellation_into_an_error_is_not_retried():
    starts = []

    async def stubborn():
        starts.append(now())
        try:
            await asyncio.sleep(9)
        except asyncio.CancelledError:
            raise Boom from None

    with pytest.raises(KeyError):
        await pool([stubborn, flaky([], KeyError(), duration=1)], 2, retry=Retry(Boom))
    assert (starts, now()) == ([0], 1)


@pytest.mark.parametrize(
    "on", [Boom(), (), [Boom], KeyboardInterrupt, asyncio.CancelledError, asyncio.sleep]
)
def test_on_must_name_ordinary_exceptions(on):
    with pytest.raises(TypeError, match="on must be"):
        Retry(on)


@virtual
async def test_on_may_be_a_function_that_fails_on_other_errors(caplog):
    starts, busy, odd, gone = [], Boom(429), Boom(), KeyError()
    retry = Retry(lambda error: error.args[0] == 429)
    tasks = [flaky(starts, busy), flaky(starts, Boom(404)), flaky(starts, odd)]
    results = await pool(tasks, 1, retry=retry, fail_fast=False)
    assert (results[0], results[2], len(starts)) == ("ok", odd, 4)
    assert "IndexError" in caplog.text
    assert await pool([flaky([], gone)], 1, retry=Retry(lambda e: e.status), fail_fast=False) == [
        gone
    ]


@pytest.mark.parametrize("statuses", [(), ("429",), (42,), ([429],)])
def test_http_status_takes_statuses(statuses):
    with pytest.raises((TypeError, ValueError), match="status"):
        http_status(*statuses)


@pytest.mark.parametrize(
    ("attempts", "seconds"), [(3, 0.15), (8, 6), (10, 25), (12, 81), (14, 141), (20, 321)]
)
@virtual
async def test_the_attempts_that_the_docs_give_outlast_their_outage(attempts, seconds):
    async def task():
        if now() < seconds:
            raise Boom

    asyncio.get_running_loop().random.uniform = min  # the least lucky jitter
    assert await pool([task], 1, retry=Retry(Boom, attempts=attempts)) == [None]
