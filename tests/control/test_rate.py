import asyncio
import gc
import math
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from functools import cache, partial
from random import Random

import pytest
from helpers import Boom, Jobs, now, virtual

from pact_lesson import (
    DeleteUsers,
    Rate,
    Rates,
    Retry,
    ServiceError,
    Summarise,
    is_refusal,
    pact,
    pool,
    run_virtual,
    simulate,
)


@virtual
async def test_there_is_no_burst_on_top_of_a_refill():
    jobs = Jobs([0] * 5)
    await pool(jobs.tasks, 5, rate=Rate(2, per=10))
    assert jobs.starts == [0, 0, 10, 10, 20]


@pytest.mark.parametrize(
    ("transit", "duration", "timeout", "second_start"),
    [
        (None, 3, None, 4),  # after the reply
        (0.5, 3, None, 1.5),  # after the transit time, though the call is still open
        (0.5, 0.2, None, 1.2),  # after the reply, if that comes sooner
        (None, 9, 0.2, 1.2),  # after we gave up
        (0.5, 9, 0.2, 1.5),  # we gave up, but the call may still be on its way
    ],
)
@virtual
async def test_when_a_slot_comes_back(transit, duration, timeout, second_start):
    jobs = Jobs([duration, 0])
    await pool(jobs.tasks, 2, rate=Rate(1, transit=transit), timeout=timeout, fail_fast=False)
    assert jobs.starts == [0, second_start]


@virtual
async def test_waiters_are_served_in_order_and_may_leave_the_queue():
    rate, served = Rate(1), []

    async def call(name):
        async with rate.slot():
            served.append((name, now()))

    callers = [asyncio.create_task(call(name)) for name in "abcd"]
    await asyncio.sleep(0.5)
    callers[1].cancel()
    await asyncio.sleep(0.5)
    await call("latecomer")
    assert served == [("a", 0), ("c", 1), ("d", 2), ("latecomer", 3)]


@virtual
async def test_pools_share_one_rate():
    rate, jobs = Rate(3), Jobs([0] * 9)
    await asyncio.gather(pool(jobs.tasks[:5], 5, rate=rate), pool(jobs.tasks[5:], 5, rate=rate))
    assert jobs.starts == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_the_window_holds_across_real_loops_and_is_fresh_in_a_simulation():
    rate = Rate(1, per=0.2)

    async def call(clock):
        async with rate.slot():
            return clock()

    first = asyncio.run(call(time.monotonic))
    assert [run_virtual(call(now)) for _ in range(2)] == [0, 0]
    assert asyncio.run(call(time.monotonic)) >= first + 0.2


@virtual
async def test_asking_again_inside_a_slot_is_an_immediate_error():
    rate = Rate(10)

    async def call():
        async with rate.slot():
            return now()

    async def later():
        await asyncio.sleep(1)
        return await call()

    async with rate.slot():
        for nested in (call, lambda: asyncio.create_task(call())):
            with pytest.raises(RuntimeError, match="inside a slot"):
                await nested()
        async with Rate(1).slot():
            outliving = asyncio.create_task(later())
    with pytest.raises(RuntimeError, match="inside a slot"):
        await pool([call], 1, rate=rate)
    assert now() == 0
    assert await outliving == 1


@virtual
async def test_a_slot_cannot_be_kept_and_entered_again():
    slot = Rate(5).slot()
    async with slot:
        pass
    with pytest.raises(RuntimeError, match="one call"):
        async with slot:
            pass


@pytest.mark.parametrize("wrong", [{"calls": 0}, {"calls": 1.5}, {"per": 0}, {"transit": -1}])
def test_a_bad_setting_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Rate(**{"calls": 1, **wrong})


def any_service(dice):
    return DeleteUsers(
        60,
        quota=dice.randint(1, 12),
        window=dice.choice(["sliding", "sliding", "fixed", "token-bucket"]),
        latency=(0, dice.choice([0, 0.01, 0.4, 3])),
        transit=dice.choice([0, 0.05, 0.2, 2]),
        failing=dice.sample(range(60), 5),
        seed=dice.randrange(1000),
    )


@pytest.mark.parametrize("seed", range(60))
def test_the_service_never_sees_the_rate_passed(seed):
    dice = Random(seed)
    api, size = any_service(dice), dice.randint(1, 30)
    rate = Rate(api.quota, transit=dice.choice([None, api.transit]), spread=seed % 3 == 0)
    retry = Retry(ServiceError, attempts=3, backoff=dice.choice([0, 0.3]))
    run = simulate(pool, api, concurrency=size, rate=rate, retry=retry, fail_fast=False)
    assert run.load.peak <= api.quota
    assert (run.refused, run.done, run.left_running, run.outlived) == (0, 55, 0, 0)
    assert sorted(span.task for span in run.spans) == sorted([*range(60), *api.failing * 2])


@pytest.mark.parametrize("seed", range(20))
def test_calls_that_time_out_are_safe_too_when_transit_is_known(seed):
    api = any_service(Random(seed))
    rate = Rate(api.quota, transit=api.transit)
    run = simulate(pool, api, concurrency=20, rate=rate, timeout=0.1, fail_fast=False)
    assert run.load.peak <= api.quota


@pytest.mark.parametrize("seed", range(30))
def test_a_rate_is_never_slower_than_pact(seed):
    dice = Random(seed)
    api = any_service(dice)
    run = partial(simulate, scenario=api, fail_fast=False)
    pooled = run(pool, concurrency=api.quota + dice.randint(0, 9), rate=Rate(api.quota))
    assert pooled.duration <= run(pact, concurrency=api.quota, interval=1).duration + 1e-6


@virtual
async def test_an_error_may_be_a_clients_own_timeout_so_transit_is_waited_out():
    jobs = Jobs([0.1, 0], fails=[0])
    await pool(jobs.tasks, 2, rate=Rate(1, transit=0.5), fail_fast=False)
    assert jobs.starts == [0, 1.5]


def test_a_second_thread_is_refused_instead_of_hanging():
    rate = Rate(5)

    async def call():
        async with rate.slot():
            return "called"

    async def main():
        with ThreadPoolExecutor() as other:
            async with rate.slot():
                with pytest.raises(RuntimeError, match="another thread"):
                    other.submit(Context().run, asyncio.run, call()).result()
            assert other.submit(asyncio.run, call()).result() == "called"

    asyncio.run(main())


def test_a_rate_cannot_be_changed():
    with pytest.raises(AttributeError, match="calls"):
        Rate(10).calls = 2


@pytest.mark.parametrize("close", [True, False])
@pytest.mark.parametrize("transit", [None, 0.01])
def test_what_is_left_on_another_loop_holds_nobody_up(close, transit):
    rate, old = Rate(1, per=0.01, transit=transit), asyncio.new_event_loop()

    async def call(seconds):
        async with rate.slot():
            return await asyncio.sleep(seconds, "called")

    left = [old.create_task(call(seconds)) for seconds in (99, 0, 0)]
    old.run_until_complete(asyncio.sleep(0))
    if close:
        old.close()
    assert asyncio.run(asyncio.wait_for(call(0), 30)) == "called"
    if not close:
        assert old.run_until_complete(asyncio.gather(*left[1:])) == ["called"] * 2
        old.close()
    del left
    gc.collect()  # the abandoned calls must end quietly


class Coarse:
    """What a Rate sees of a loop whose clock ticks every 15.6 ms. Its timers fire on a tick."""

    _clock_resolution = tick = 0.0156

    def __init__(self, loop):
        self.is_closed = loop.is_closed
        self.time = lambda: math.floor(loop.time() / self.tick + 1e-6) * self.tick
        self.call_at = lambda when, wake: loop.call_at(
            math.ceil(when / self.tick) * self.tick, wake
        )


@pytest.mark.parametrize("seed", range(5))
def test_a_coarse_clock_gets_nothing_refused(monkeypatch, seed):
    class CoarseAsyncio:
        Event = asyncio.Event
        get_running_loop = cache(lambda: Coarse(asyncio.get_running_loop()))

    monkeypatch.setattr("pact_lesson.control._window.asyncio", CoarseAsyncio)
    api = DeleteUsers(150, latency=(0, 0.01), transit=0.01, seed=seed)
    assert simulate(pool, api, concurrency=10, rate=Rate(10, per=1)).complete


@virtual
async def test_a_nested_slot_stops_a_job_that_collects_errors():
    rate, jobs = Rate(5), Jobs([1])

    async def nested():
        async with rate.slot():
            pass

    with pytest.raises(RuntimeError, match="inside a slot"):
        await pool([nested, *jobs.tasks], 1, rate=rate, retry=Retry(Exception), fail_fast=False)
    assert jobs.started == []


@virtual
async def test_spread_spaces_calls_by_their_cost_and_saves_nothing_up():
    rate, starts = Rate(10, per=10, spread=True), []

    async def call(cost, settled=None):
        async with rate.slot(cost) as slot:
            starts.append(now())
            slot.settle(settled)

    await asyncio.gather(call(1), call(3), call(4, settled=2), call(1))
    await asyncio.sleep(100)
    await asyncio.gather(call(1), call(1))
    assert starts == [0, 1, 4, 6, 106, 107]


def test_spread_gets_a_minutes_limit_past_a_service_that_checks_each_second():
    api = DeleteUsers(600, quota=9, transit=0.05)
    run = partial(simulate, pool, api, concurrency=50, fail_fast=False)
    assert run(rate=Rate(500, per=60)).refused > 100
    assert run(rate=Rate(500, per=60, spread=True)).complete


def slow_service(**settings):
    return DeleteUsers(**{"users": 300, "latency": (1, 3), "transit": 0.05, **settings})


def learning(api, **options):
    rate = Rate(api.quota, learn_from=is_refusal, **options)
    return simulate(pool, api, concurrency=80, rate=rate, retry=Retry(is_refusal, attempts=9))


def test_learn_from_does_not_wait_for_slow_replies():
    run = learning(slow_service())
    assert (run.complete, run.refused) == (True, 0)
    assert 29 * 1.05 < max(span.start for span in run.spans) < 29 * 1.1


@pytest.mark.parametrize("seed", range(5))
def test_learn_from_widens_its_margin_for_a_slow_network(seed):
    run = learning(slow_service(users=600, transit=0.5, seed=seed))
    assert run.complete
    assert 0 < run.refused < 0.03 * 600


def test_learn_from_starts_from_transit_if_that_is_given():
    assert learning(slow_service(transit=0.5), transit=0.5).refused == 0


@pytest.mark.parametrize("seed", range(20))
def test_learn_from_never_returns_a_slot_later_than_a_plain_rate(seed):
    def starts(rate):
        dice = Random(seed)
        jobs = Jobs([dice.choice([0, 0.01, 0.3, 2]) for _ in range(60)], dice.sample(range(60), 20))
        run_virtual(pool(jobs.tasks, 20, rate=rate, fail_fast=False))
        return jobs.starts

    pairs = list(zip(starts(Rate(5, learn_from=Boom)), starts(Rate(5)), strict=True))
    assert all(learned <= plain for learned, plain in pairs)
    assert any(learned < plain for learned, plain in pairs)


@pytest.mark.parametrize("where", ["inside the block", "after it"])
@virtual
async def test_the_margin_grows_at_stray_refusals_and_shrinks_again(where):
    rate, jobs = Rate(10, learn_from=Boom), Jobs([3] * 2200, fails=range(100, 200, 5))

    async def call(task):
        async with rate.slot():
            if where == "inside the block":
                return await task()
            (reply,) = await asyncio.gather(task(), return_exceptions=True)
        if isinstance(reply, Boom):
            raise reply

    await pool([partial(call, task) for task in jobs.tasks], 99, fail_fast=False)
    before, after, at_last = (jobs.starts[n + 10] - jobs.starts[n] for n in (50, 230, 2180))
    assert before < 1.1 < 1.4 < after
    assert at_last == pytest.approx(1.05)


def test_learn_from_works_with_costs_and_several_rates():
    def duration(**options):
        limit = partial(Rate, per=5, **options)
        rates = Rates(requests=limit(100), tokens=limit(20_000))

        async def strategy(api):
            async def summarise(text):
                async with rates.slot(tokens=text.tokens + api.longest_summary) as slot:
                    slot.settle(tokens=(await api.summarise(text)).tokens)

            await pool([partial(summarise, text) for text in api.texts], 99)

        run = simulate(strategy, Summarise(200, requests=100, tokens=20_000, per=5))
        assert (run.complete, run.refused) == (True, 0)
        return run.duration

    assert duration(learn_from=is_refusal) < 0.8 * duration()


def test_learn_from_in_the_wrong_place_or_of_the_wrong_kind_is_named():
    with pytest.raises(TypeError, match="learn_from must be"):
        Rate(1, learn_from=True)
    with pytest.raises(TypeError, match="learn_from to each Rate"):
        Rates(requests=Rate(1), learn_from=is_refusal)


def test_a_rate_warns_once_for_all_its_runs_and_never_under_a_picture(caplog):
    simulate(pool, slow_service(), concurrency=50, rate=Rate(10))
    rate = Rate(10)
    for _ in range(2):
        run_virtual(pool(slow_service().tasks(), 50, rate=rate))
    assert len(caplog.messages) == 1


@pytest.mark.parametrize(
    ("options", "seconds", "workers", "warnings"),
    [
        ({}, 1, 50, 1),
        ({}, 0.4, 50, 0),
        ({}, 3, 5, 0),  # the workers are what holds it back
        ({"transit": 0.05}, 1, 50, 0),
        ({"learn_from": is_refusal}, 1, 50, 0),
    ],
)
@virtual
async def test_a_plain_rate_says_once_what_slow_replies_cost(
    caplog, options, seconds, workers, warnings
):
    await pool(Jobs([seconds] * 200).tasks, workers, rate=Rate(10, **options))
    assert len(caplog.messages) == warnings
    assert all(re.search("50% .*learn_from=.*transit=", text) for text in caplog.messages)
