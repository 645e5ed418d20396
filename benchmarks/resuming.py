"""`resumable`: CPU for each item beside pyarallel's checkpoint, and a million items."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from random import Random

import pydantic

from pact_lesson.control import resumable

WORKERS, ROUNDS = 25, 5


class Ticket(pydantic.BaseModel):
    id: int
    subject: str
    text: str


class Usage(pydantic.BaseModel):
    input_tokens: int
    output_tokens: int


class Answer(pydantic.BaseModel):
    label: str
    confidence: float
    keywords: list[str]
    usage: Usage


ANSWER = Answer(
    label="billing",
    confidence=0.93,
    keywords=["invoice", "twice", "refund"],
    usage=Usage(input_tokens=120, output_tokens=14),
)
EMBEDDING = [Random(number).random() for number in range(1536)]


async def echo(item):
    await asyncio.sleep(0)
    return item


async def classify(ticket):
    await asyncio.sleep(0)
    return ANSWER


async def embed(ticket):
    await asyncio.sleep(0)
    return EMBEDDING


def workloads():
    text = "I was charged twice for my last invoice, and would like a refund. " * 6
    tickets = [Ticket(id=n, subject=f"Ticket {n}", text=text) for n in range(20_000)]
    return {
        "numbers": (echo, range(20_000)),
        "models": (classify, tickets),
        "embeddings": (embed, tickets[:1000]),
    }


async def ours(function, items, path):
    assert (await resumable(function, iter(items), path, WORKERS)).done == len(items)


async def theirs(function, items, path):
    from pyarallel import async_parallel_map

    results = await async_parallel_map(function, items, concurrency=WORKERS, checkpoint=path)
    assert len(results.values()) == len(items)


def seconds(way, function, items, runs=1):
    """The CPU time of each run on one file."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(runs):
            started = time.process_time()
            asyncio.run(way(function, items, Path(folder, "results")))
            times.append(time.process_time() - started)
    return times


def beside_pyarallel(function, items):
    rounds = [[seconds(way, function, items)[0] for way in (ours, theirs)] for _ in range(ROUNDS)]
    return [min(times) / len(items) * 1e6 for times in zip(*rounds, strict=True)]


def measure():
    # pyarallel needs a newer Python than the oldest that we allow, so both run in one of those.
    command = [os.environ.get("UV", "uv"), "run", "--quiet", "--no-project", "--isolated"]
    command += ["--python", ">=3.12", "--with", "pyarallel", "--with", "pydantic"]
    command += ["python", "-m", "benchmarks.resuming"]
    version, times = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
    print(f"\nCPU for each saved item, on Python {version}")
    for name, (our_time, their_time) in times.items():
        ratio = our_time / their_time
        print(
            f"  {name:11} resumable {our_time:.1f} us, pyarallel {their_time:.1f} us: {ratio:.2f} x"
        )
        if name != "embeddings":
            yield f"resumable takes less CPU than pyarallel, with {name}", ratio < 1

    (small,), (large, again) = (
        seconds(ours, echo, range(10**5)),
        seconds(ours, echo, range(10**6), runs=2),
    )
    print(f"  from 100,000 to a million items: {large / small:.1f} x")
    print(f"  a run that finds them all done: {again / large:.2f} x the first")
    yield "resumable grows within 13 x", large <= 13 * small
    tracemalloc.start()
    seconds(ours, echo, range(10**6))
    print(f"  extra memory for a million: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


if __name__ == "__main__":
    times = {name: beside_pyarallel(*workload) for name, workload in workloads().items()}
    print(json.dumps([sys.version.split()[0], times]))
