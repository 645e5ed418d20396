"""Quotas that nobody publishes, and two limits at once. On the virtual clock."""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager
from functools import partial
from itertools import product
from statistics import mean
from types import SimpleNamespace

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


def job(limiter, per, factor, quota, window, seed):
    """Time against 60 periods at the full quota, and the shares refused and lost."""

    async def strategy(tasks):
        retry = Retry(QuotaExceeded, attempts=10)
        await pool(tasks, 200, rate=limiter(per), retry=retry, fail_fast=False)

    later = round(quota * factor)
    users = (quota + later) * PERIODS // 2
    change = (PERIODS / 2 * per, later)
    settings = {"window": window, "latency": LogNormal(0.2, 0.6), "transit": 0.05, "seed": seed}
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
        yield f"Rates within 1.10 x, costs {name}", max(each) <= 1.10


def measure():
    print("\nAn unknown quota: the least and most of the runs, and the mean")
    works = {"a second": (1, 1), "a minute": (60, 1)}
    works |= {
        f"{w}, {how}": (works[w][0], f)
        for w in works
        for how, f in (("halved", 0.5), ("doubled", 2))
    }
    for (work, (per, factor)), (name, limiter) in product(works.items(), LIMITERS.items()):
        # The others make many more calls, so they get one seed.
        cases = product(QUOTAS, WINDOWS, SEEDS if name == "LearnedRate" else [0])
        times, refused, lost = zip(
            *(job(limiter, per, factor, *case) for case in cases), strict=True
        )
        print(
            f"  {work:18} {name:12} {min(times):.2f} to {max(times):.2f} x ({mean(times):.2f}), "
            f"{min(refused):.1%} to {max(refused):.1%} refused ({mean(refused):.1%}), "
            f"up to {max(lost):.1%} lost",
            flush=True,
        )
        if name == "LearnedRate":
            time, share = (1.15, 0.04) if factor == 1 else (1.25, 0.06)
            yield (
                f"LearnedRate, {work}",
                max(times) <= time and max(refused) <= share and not any(lost),
            )
    yield from two_limits()
