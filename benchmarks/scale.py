"""Memory for endless input, and how time grows with the number of tasks."""

import asyncio
import gc
import tempfile
import time
import tracemalloc
from functools import partial

from pact_lesson import (
    DeleteUsers,
    Rate,
    batched,
    lines,
    pact,
    pool,
    series,
    simulate,
    stream,
    throttled,
)


async def drain(tasks, concurrency):
    async with stream(tasks, concurrency) as outcomes:
        return await count(outcomes)


async def count(items):
    total = 0
    async for _ in items:
        total += 1
    return total


async def chunks(file):
    while chunk := file.read(2**16):
        yield chunk


def peak_megabytes(work, expected):
    tracemalloc.start()
    assert asyncio.run(work) == expected
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def memory():
    million = (partial(asyncio.sleep, 0) for _ in range(10**6))
    yield "a million tasks through stream", peak_megabytes(drain(million, 25), 10**6)
    with tempfile.TemporaryFile() as file:
        for _ in range(200):
            file.write(("é" + "x" * 96 + "\r\n").encode() * 10_000)
        file.seek(0)
        yield "200 MB through lines", peak_megabytes(count(lines(chunks(file))), 2 * 10**6)


async def behind(tasks, concurrency):
    """A reader that can't keep up, so that every worker waits for it."""
    async with stream(tasks, concurrency) as outcomes:
        async for _ in outcomes:
            await asyncio.sleep(0.01)


def seconds(strategy, users):
    gc.collect()
    started = time.perf_counter()
    assert simulate(strategy, DeleteUsers(users, quota=10**6)).complete
    return time.perf_counter() - started


def measure():
    print("\nExtra memory")
    for name, megabytes in memory():
        print(f"  {name:32} {megabytes:.2f} MB")
        yield f"{name} within 10 MB", megabytes <= 10
    print("\nFrom 10,000 to 100,000 tasks, with simulate, best of three")
    strategies = {
        "series": series,
        "batched": partial(batched, concurrency=25),
        "throttled": partial(throttled, concurrency=25, interval=1),
        "pact": partial(pact, concurrency=25, interval=1, fail_fast=False),
        "pool": partial(pool, concurrency=25),
        "pool with a Rate": partial(pool, concurrency=25, rate=Rate(10)),
        "stream": partial(drain, concurrency=25),
    }
    for name, strategy in strategies.items():
        rounds = [(seconds(strategy, 10_000), seconds(strategy, 100_000)) for _ in range(3)]
        small, large = map(min, zip(*rounds, strict=True))
        print(f"  {name:17} {small:.2f} s  {large:.2f} s  {large / small:.1f} x")
        yield f"{name} grows within 13 x", large <= 13 * small
    rounds = [
        [seconds(partial(behind, concurrency=size), 5 * size) for size in (1000, 10_000)]
        for _ in range(3)
    ]
    small, large = map(min, zip(*rounds, strict=True))
    print(f"  A slow reader, from 1,000 to 10,000 workers and tasks in step: {large / small:.1f} x")
    yield "a slow reader grows within 13 x", large <= 13 * small
