"""Quotas that nobody publishes, and two limits at once. On the virtual clock."""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager
from functools import partial
from itertools import product
from random import Random
from statistics import mean
from time import process_time
from types import SimpleNamespace
from typing import NamedTuple

from aiobotocore.retries.adaptive import AsyncClientRateLimiter
from aiobotocore.retries.bucket import AsyncTokenBucket
from botocore.retries.adaptive import RateClocker
from botocore.retries.bucket import Clock
from botocore.retries.throttling import CubicCalculator

from pact_lesson import (
    DeleteUsers,
    LearnedRate,
    LogNormal,
    QuotaExceeded,
    Rate,
    Rates,
    Retry,
    Summarise,
    pool,
    simulate,
)

PERIODS, SEEDS = 60, range(3)
QUOTAS, WINDOWS = (10, 37, 100), ("sliding", "fixed", "token-bucket")
LATENCY = LogNormal(0.2, 0.6)


class Work(NamedTuple):
    most_time: float  # the targets for LearnedRate
    most_refused: float = 1
    per: float = 1
    factor: float = 1  # by which the quota changes halfway
    stray: float = 0  # the share of calls that are refused at any rate
    outage: float = 0  # seconds in which all are refused


WORKS = {
    "a second": Work(1.15, 0.04),
    "a second, halved": Work(1.25, 0.06, factor=0.5),
    "a second, doubled": Work(1.25, 0.06, factor=2),
    "a minute": Work(1.15, 0.04, per=60),
    "a minute, halved": Work(1.25, 0.06, per=60, factor=0.5),
    "a minute, doubled": Work(1.25, 0.06, per=60, factor=2),
    "1% stray": Work(1.3, stray=0.01),
    "5% stray": Work(2, stray=0.05),
    "an outage of 2 s": Work(1.25, outage=2),
}


class Adaptive:
    """aiobotocore's limiter, put together as its `register_retry_handler` does."""

    def __init__(self):
        self.queue = asyncio.Lock()
        clock = Clock()  # it reads time.time, which is virtual here
        self.limiter = AsyncClientRateLimiter(
            CubicCalculator(starting_max_rate=0, start_time=clock.current_time()),
            RateClocker(clock),
            AsyncTokenBucket(max_rate=1, clock=clock),
            SimpleNamespace(is_throttling_error=lambda refused: refused),
            clock,
        )

    @asynccontextmanager
    async def slot(self):
        # One at a time, or each reply wakes 200 waiters, and a run takes a hundred times as long.
        async with self.queue:
            await self.limiter.on_sending_request(None)
        try:
            yield
        except QuotaExceeded:
            await self.limiter.on_receiving_response(refused=True)
            raise
        await self.limiter.on_receiving_response(refused=False)


LIMITERS = {
    "LearnedRate": lambda per: LearnedRate(QuotaExceeded, per),
    "aiobotocore": lambda per: Adaptive(),
    "Retry alone": lambda per: None,
}


def job(limiter, work, quota, window, seed):
    """Time against 60 periods at the full quota, and the shares refused and lost."""
    per, factor, dice, began = work.per, work.factor, Random(seed), 20 + seed / 3

    async def unreliable(task):
        down = 0 <= asyncio.get_running_loop().time() - began < work.outage
        if down or dice.random() < work.stray:
            await asyncio.sleep(LATENCY(dice))
            raise QuotaExceeded  # these don't reach the service, so its count leaves them out
        await task()

    async def strategy(tasks):
        tasks = [partial(unreliable, task) for task in tasks]
        retry = Retry(QuotaExceeded, attempts=10)
        await pool(tasks, 200, rate=limiter(per), retry=retry, fail_fast=False)

    later = round(quota * factor)
    users = (quota + later) * PERIODS // 2
    change = (PERIODS / 2 * per, later)
    settings = {"window": window, "latency": LATENCY, "transit": 0.05, "seed": seed}
    run = simulate(strategy, DeleteUsers(users, quota=quota, per=per, change=change, **settings))
    return run.duration / (PERIODS * per), run.refused / users, 1 - run.done / users


async def with_costs(api, transit=None, known=None):
    limit = partial(Rate, per=60, transit=transit)
    rates = Rates(requests=limit(api.requests), tokens=limit(api.tokens))

    async def summarise(text):
        most = known[text.number] if known else text.tokens + api.longest_summary
        async with rates.slot(tokens=most) as slot:
            summary = await api.summarise(text)
            slot.settle(tokens=summary.tokens)
        return summary.tokens

    return await pool([partial(summarise, text) for text in api.texts], 200)


def two_limits():
    print("\nRates, against the time that the tokens allow")
    ratios, refused = defaultdict(list), 0
    for seed in SEEDS:
        run = partial(simulate, with_costs, Summarise(8000, seed=seed))
        settled = run()
        ways = {
            "known": run(known=settled.results),
            "settled": settled,
            "settled, told": run(transit=0.05),
        }
        for name, each in ways.items():
            ratios[name].append(each.duration / (sum(each.results) / 90_000 * 60))
            refused += each.refused
    for name, each in ratios.items():
        print(f"  costs {name:14} {min(each):.3f} to {max(each):.3f} x")
    yield "Rates is never refused", not refused
    for name, each in ratios.items():
        target = 1.12 if name == "settled" else 1.10
        yield f"Rates within {target:.2f} x, costs {name}", max(each) <= target


def spread():
    """500 a minute, checked as 9 in any second. The best is a call every 0.12 s."""
    print("\nA minute's limit that is checked by the second")
    for name, evenly in (("Rate", False), ("Rate, spread", True)):
        rate, runs = Rate(500, per=60, spread=evenly), []
        for seed in SEEDS:
            api = DeleteUsers(3000, quota=9, latency=LATENCY, transit=0.05, seed=seed)
            runs.append(simulate(pool, api, concurrency=50, rate=rate, fail_fast=False))
        refused, time = max(r.refused for r in runs), max(r.duration for r in runs) / (3000 * 0.12)
        print(f"  {name:14} up to {refused:,} refused, {time:.3f} x")
    yield "spread is never refused, within 1.05 x", not refused and time <= 1.05


def cost_of_a_refusal():
    """Each estimate is made from the calls of a period, so it must not go through them all."""

    def seconds_for_each(quota):
        api, rate = (
            DeleteUsers(12 * quota, quota=quota, change=(10, quota // 2)),
            LearnedRate(QuotaExceeded),
        )
        started = process_time()
        run = simulate(
            pool, api, concurrency=quota, rate=rate, retry=Retry(QuotaExceeded, attempts=10)
        )
        assert run.complete and run.refused > quota / 10
        return (process_time() - started) / len(run.spans)

    ratio = seconds_for_each(3000) / seconds_for_each(300)
    print(f"\nLearnedRate's CPU for each call, at 3,000 a second against 300: {ratio:.2f} x")
    yield "LearnedRate's CPU for each call doesn't grow with the rate", ratio <= 1.5


def measure():
    print("\nAn unknown quota: the least and most of the runs, and the mean")
    for (title, work), (name, limiter) in product(WORKS.items(), LIMITERS.items()):
        # The others make many more calls, so they get one seed.
        cases = product(QUOTAS, WINDOWS, SEEDS if name == "LearnedRate" else [0])
        times, refused, lost = zip(*(job(limiter, work, *case) for case in cases), strict=True)
        print(
            f"  {title:18} {name:12} {min(times):.2f} to {max(times):.2f} x ({mean(times):.2f}), "
            f"{min(refused):.1%} to {max(refused):.1%} refused ({mean(refused):.1%}), "
            f"up to {max(lost):.1%} lost",
            flush=True,
        )
        if name == "LearnedRate":
            met = max(times) <= work.most_time and max(refused) <= work.most_refused
            yield f"LearnedRate, {title}", met and not any(lost)
    yield from cost_of_a_refusal()
    yield from two_limits()
    yield from spread()
