"""`resumable`: CPU for each item beside pyarallel's checkpoint, and a million items."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from pact_lesson.control import resumable

ITEMS, WORKERS, ROUNDS = 20_000, 25, 5


async def work(item):
    await asyncio.sleep(0)
    return item


async def ours(count, path):
    assert (await resumable(work, iter(range(count)), path, WORKERS)).done == count


async def theirs(count, path):
    from pyarallel import async_parallel_map

    results = await async_parallel_map(work, range(count), concurrency=WORKERS, checkpoint=path)
    assert len(results.values()) == count


def seconds(way, count, runs=1):
    """The CPU time of each run on one file."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(runs):
            started = time.process_time()
            asyncio.run(way(count, Path(folder, "results")))
            times.append(time.process_time() - started)
    return times


def beside_pyarallel():
    rounds = [[*seconds(ours, ITEMS), *seconds(theirs, ITEMS)] for _ in range(ROUNDS)]
    return [min(times) / ITEMS for times in zip(*rounds, strict=True)]


def measure():
    # pyarallel needs a newer Python than the oldest that we allow, so both run in one of those.
    newer = ["--no-project", "--isolated", "--python", ">=3.12", "--with", "pyarallel"]
    command = [
        os.environ.get("UV", "uv"),
        "run",
        "--quiet",
        *newer,
        "python",
        "-m",
        "benchmarks.resuming",
    ]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    version, our_time, their_time = printed.split()
    ratio = float(our_time) / float(their_time)
    print(f"\nCPU for each saved item, on Python {version}")
    print(f"  resumable {our_time} us, pyarallel {their_time} us: {ratio:.2f} x")
    yield "resumable takes less CPU than pyarallel", ratio < 1

    (small,), (large, again) = seconds(ours, 10**5), seconds(ours, 10**6, runs=2)
    print(f"  from 100,000 to a million items: {large / small:.1f} x")
    print(f"  a run that finds them all done: {again / large:.2f} x the first")
    yield "resumable grows within 13 x", large <= 13 * small
    tracemalloc.start()
    seconds(ours, 10**6)
    print(f"  extra memory for a million: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


if __name__ == "__main__":
    print(sys.version.split()[0], *(f"{each * 1e6:.1f}" for each in beside_pyarallel()))
