"""CPU for each task, beside a bare loop of workers and other libraries."""

import asyncio
import operator
import time
from contextvars import ContextVar

import aiolimiter
import aiometer
import tasklane
import tenacity

from pact_lesson import Rate, Retry, is_refusal, pool, stream

TASKS, WORKERS, ROUNDS = 100_000, 25, 7


async def work():
    await asyncio.sleep(0)


async def bare(tasks):
    jobs, results = enumerate(tasks), [None] * len(tasks)

    async def worker():
        for index, task in jobs:
            results[index] = await task()

    await asyncio.gather(*(worker() for _ in range(WORKERS)))


async def our_pool(tasks):
    await pool(tasks, WORKERS)


async def our_stream(tasks):
    async with stream(tasks, WORKERS) as outcomes:
        async for _ in outcomes:
            pass


async def tasklane_stream(tasks):
    async for _ in tasklane.stream(operator.call, tasks, limit=WORKERS):
        pass


async def gather_with_semaphore(tasks):
    tokens = asyncio.Semaphore(WORKERS)

    async def call(task):
        async with tokens:
            return await task()

    await asyncio.gather(*map(call, tasks))


async def aiometer_run_all(tasks):
    await aiometer.run_all(tasks, max_at_once=WORKERS)


async def our_pool_with_limits(tasks, **options):
    rate = Rate(10**9, **options)  # so high that nothing waits, and only the CPU is measured
    await pool(tasks, WORKERS, rate=rate, retry=Retry(is_refusal), timeout=30)


async def ours_with_learn_from(tasks):
    await our_pool_with_limits(tasks, learn_from=is_refusal)


async def aiolimiter_and_tenacity(tasks):
    limiter, tokens = aiolimiter.AsyncLimiter(10**9, 1), asyncio.Semaphore(WORKERS)

    @tenacity.retry(
        retry=tenacity.retry_if_exception(is_refusal),
        stop=tenacity.stop_after_attempt(3),
        wait=tenacity.wait_random_exponential(0.1),
    )
    async def attempts(task):
        async with limiter, asyncio.timeout(30):
            return await task()

    async def call(task):
        async with tokens:
            return await attempts(task)

    await asyncio.gather(*map(call, tasks))


def isolates(way):
    """Whether a context variable that one task sets is hidden from the next."""
    variable, seen = ContextVar("variable", default=False), []

    async def task():
        seen.append(variable.get())
        variable.set(True)
        await asyncio.sleep(0)

    asyncio.run(way([task] * 4 * WORKERS))
    return not any(seen)


def measure():
    ways = (bare, our_pool, our_stream, tasklane_stream, gather_with_semaphore, aiometer_run_all)
    ways += (our_pool_with_limits, ours_with_learn_from, aiolimiter_and_tenacity)
    best = dict.fromkeys(ways, float("inf"))
    for _ in range(ROUNDS):  # in turns, so that a busy moment hits them all alike
        for way in ways:
            started = time.process_time()
            asyncio.run(way([work] * TASKS))
            best[way] = min(best[way], time.process_time() - started)
    print("\nCPU for each task")
    for way, seconds in best.items():
        cost = f"{seconds / TASKS * 1e6:5.1f} us  {seconds / best[bare]:5.2f} x"
        print(f"  {way.__name__:24} {cost}  {'isolates' if isolates(way) else 'shares a context'}")
    yield "pool within 4 x a bare loop", best[our_pool] <= 4 * best[bare]
    yield "stream within 5.5 x a bare loop", best[our_stream] <= 5.5 * best[bare]
    ours = max(best[our_pool_with_limits], best[ours_with_learn_from])
    yield "limits take less CPU than aiolimiter and tenacity", ours < best[aiolimiter_and_tenacity]
