import json
from pathlib import Path
from random import Random

import pytest
from helpers import Boom, Jobs, now, virtual

from pact_lesson import batched, pact, series, split_into_batches, throttled

# What the talk's own function does, recorded in Node on a fake clock.
CASES = json.loads(Path(__file__).with_name("talk.json").read_bytes())


@pytest.mark.parametrize("case", CASES)
@virtual
async def test_pact_keeps_the_talks_schedule(case):
    jobs = Jobs([ms / 1000 for ms in case["durations_ms"]], case["fails"])
    call = pact(jobs.tasks, case["concurrency"], case["interval_ms"] / 1000, case["fail_fast"])
    if "raises" in case:
        with pytest.raises(Boom) as caught:
            await call
        assert caught.value is jobs.errors[case["raises"]]
    else:
        assert ["error" if isinstance(r, Boom) else r for r in await call] == case["results"]
    assert jobs.starts == [ms / 1000 for ms in case["starts_ms"]]
    assert now() == case["settles_ms"] / 1000


@pytest.mark.parametrize(
    ("strategy", "options", "starts"),
    [(series, (), [0, 1, 4]), (batched, (2,), [0, 0, 3]), (throttled, (2, 5), [0, 0, 8])],
)
@virtual
async def test_each_step_has_its_own_schedule(strategy, options, starts):
    jobs = Jobs([1, 3, 2])
    assert await strategy(iter(jobs.tasks), *options) == [0, 1, 2]
    assert jobs.starts == starts


def test_the_last_batch_may_be_short():
    assert split_into_batches(iter("abcde"), 2) == [["a", "b"], ["c", "d"], ["e"]]
    assert split_into_batches([], 3) == []
    with pytest.raises(ValueError, match="size"):
        split_into_batches("abc", 0)


@pytest.mark.parametrize("interval", [-1, float("nan"), float("inf"), "1", None])
@virtual
async def test_a_bad_interval_is_refused_before_anything_starts(interval):
    jobs = Jobs([1])
    with pytest.raises((ValueError, TypeError), match="interval"):
        await throttled(jobs.tasks, 1, interval)
    assert jobs.started == []


@pytest.mark.parametrize("seed", range(40))
@virtual
async def test_any_job_keeps_its_order_and_its_waits(seed):
    dice = Random(seed)
    durations = [dice.choice([0, dice.randint(1, 99) / 100]) for _ in range(dice.randint(0, 30))]
    size, interval = dice.randint(1, 8), dice.choice([0, 0.5])
    jobs = Jobs(durations, [i for i in range(len(durations)) if dice.random() < 0.2])
    results = await pact(jobs.tasks, size, interval, fail_fast=False)
    assert results == [jobs.errors.get(i, i) for i in range(len(durations))]
    assert jobs.peak <= size
    due = 0
    for first in range(0, len(durations), size):
        batch = durations[first : first + size]
        assert jobs.starts[first : first + size] == pytest.approx([due] * len(batch))
        due += max(batch) + interval
