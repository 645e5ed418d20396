"""CPU for each task, beside a bare loop of workers and other libraries."""

import asyncio
import time

import aiometer
import tasklane

from pact_lesson import pool, stream

TASKS, WORKERS, ROUNDS = 100_000, 25, 7


async def work(_=None):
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
    async for _ in tasklane.stream(work, tasks, limit=WORKERS):
        pass


async def gather_with_semaphore(tasks):
    tokens = asyncio.Semaphore(WORKERS)

    async def call(task):
        async with tokens:
            return await task()

    await asyncio.gather(*map(call, tasks))


async def aiometer_run_all(tasks):
    await aiometer.run_all(tasks, max_at_once=WORKERS)


def measure():
    ways = (bare, our_pool, our_stream, tasklane_stream, gather_with_semaphore, aiometer_run_all)
    best = dict.fromkeys(ways, float("inf"))
    for _ in range(ROUNDS):  # in turns, so that a busy moment hits them all alike
        for way in ways:
            started = time.process_time()
            asyncio.run(way([work] * TASKS))
            best[way] = min(best[way], time.process_time() - started)
    print("\nCPU for each task")
    for way, seconds in best.items():
        print(f"  {way.__name__:22} {seconds / TASKS * 1e6:5.1f} us  {seconds / best[bare]:5.2f} x")
    yield "pool within 1.5 x a bare loop", best[our_pool] <= 1.5 * best[bare]
    yield "stream below tasklane", best[our_stream] < best[tasklane_stream]
