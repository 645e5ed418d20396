import asyncio
from contextlib import asynccontextmanager
from functools import partial
from random import Random

import pytest
from helpers import Boom, Jobs, now, virtual

from pact_lesson import DeleteUsers, LearnedRate, QuotaExceeded, Retry, pool, simulate

RETRY = Retry(QuotaExceeded, attempts=10)


def learn(api):
    rate = LearnedRate(QuotaExceeded, api.per)
    return simulate(pool, api, concurrency=200, rate=rate, retry=RETRY), rate


@pytest.mark.parametrize("seed", range(12))
def test_it_finds_any_quota_and_loses_nothing(seed):
    dice = Random(seed)
    quota, per = dice.randint(10, 40), dice.choice([1, 7, 60])
    window = ["sliding", "fixed", "token-bucket"][seed % 3]
    run, rate = learn(
        DeleteUsers(60 * quota, quota=quota, per=per, window=window, transit=0.05, seed=seed)
    )
    assert run.complete
    assert run.duration <= 1.15 * 60 * per
    assert run.refused <= 0.04 * run.total
    assert rate.calls == pytest.approx(quota, rel=0.25)


@pytest.mark.parametrize("later", [10, 40])
def test_it_follows_a_quota_that_changes(later):
    run, rate = learn(DeleteUsers(30 * (20 + later), quota=20, change=(30, later)))
    assert run.complete
    assert run.duration <= 1.25 * 60
    assert rate.calls == run.estimates[-1] == pytest.approx(later, rel=0.2)


@pytest.mark.parametrize("quota", [1, 3, 1000])
def test_it_finishes_under_a_tiny_or_a_large_quota(quota):
    run, _ = learn(DeleteUsers(min(60 * quota, 5000), quota=quota, latency=0.05))
    assert run.complete
    assert run.duration <= 90


@virtual
async def test_it_recovers_from_a_time_in_which_everything_is_refused():
    async def task():
        await asyncio.sleep(0.1)
        if 5 <= now() < 8:
            raise Boom

    rate = LearnedRate(Boom)
    await pool([task] * 2000, 20, rate=rate, retry=Retry(Boom, attempts=20))
    assert now() < 60
    assert rate.calls > 100


@virtual
async def test_only_refusals_slow_it_and_only_demand_speeds_it():
    rate = LearnedRate(QuotaExceeded)
    start = rate.calls
    await pool(Jobs([1] * 20, fails=range(10)).tasks, 1, rate=rate, fail_fast=False)
    assert rate.calls == start


def test_each_simulation_starts_afresh():
    options = {"concurrency": 50, "rate": LearnedRate(QuotaExceeded), "retry": RETRY}
    assert simulate(pool, **options) == simulate(pool, **options)


@virtual
async def test_anything_with_a_slot_is_a_rate_and_retry_after_still_holds_it():
    class OneASecond:
        lock = asyncio.Lock()

        @asynccontextmanager
        async def slot(self):
            async with self.lock:
                await asyncio.sleep(1)
            yield

    jobs = Jobs([0.5, 0, 0], fails=[0])
    jobs.errors[0].retry_after = 5
    await pool(jobs.tasks, 3, rate=OneASecond(), fail_fast=False)
    assert jobs.starts == [1, 7.5, 8.5]


def unreliable(refuses, quota=37):
    """How many times the best time a job takes when some calls are refused at any rate."""

    async def call(task):
        if refuses():
            await asyncio.sleep(0.2)
            raise QuotaExceeded
        await task()

    async def strategy(tasks):
        rate = LearnedRate(QuotaExceeded)
        await pool([partial(call, task) for task in tasks], 200, rate=rate, retry=RETRY)

    run = simulate(strategy, DeleteUsers(60 * quota, quota=quota, transit=0.05))
    assert run.complete
    assert run.refused <= 0.06 * run.total
    return run.duration / 60


@pytest.mark.parametrize(("share", "most"), [(0.01, 1.3), (0.05, 2)])
def test_stray_refusals_do_not_bring_it_to_a_crawl(share, most):
    dice = Random(0)
    assert unreliable(lambda: dice.random() < share) <= most


def test_it_comes_back_quickly_after_an_outage():
    assert unreliable(lambda: 20 <= now() < 22) <= 1.25
