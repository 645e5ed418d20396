"""Calls that cost more than 1, and several rates at once."""

import asyncio
import gc
import weakref
from functools import partial
from random import Random

import pytest
from helpers import Jobs, now, virtual

from pact_lesson import Rate, Rates, Summarise, pool, run_virtual, simulate


async def at(slot, seconds=0, **settled):
    async with slot:
        began = now()
        await asyncio.sleep(seconds)
        slot.settle(**settled)
    return began


@virtual
async def test_a_large_cost_is_not_starved_and_waits_no_longer_than_it_must():
    rate = Rate(10)
    calls = [
        at(rate.slot(cost), seconds) for cost, seconds in ((3, 1), (3, 2), (3, 3), (7, 0), (1, 0))
    ]
    assert await asyncio.gather(*calls) == [0, 0, 0, 3, 4]


@virtual
async def test_settling_for_less_frees_the_rest_at_once_and_for_more_holds_it():
    rate = Rate(10, per=60)
    assert await asyncio.gather(at(rate.slot(10), 2, cost=4), at(rate.slot(6))) == [0, 2]
    rate = Rate(10, per=60)
    await at(rate.slot(1), cost=50)
    assert await at(rate.slot(1)) == 62


@virtual
async def test_settling_a_slot_that_is_already_back_changes_nothing():
    rate = Rate(10, transit=0)
    slow = asyncio.create_task(at(rate.slot(10), 5, cost=0))
    await asyncio.sleep(4.5)
    assert await asyncio.gather(at(rate.slot(10)), at(rate.slot(10)), slow) == [4.5, 5.5, 0]


@virtual
async def test_rates_holds_no_slot_while_it_waits_for_another():
    requests = Rate(3, per=10)
    rates = Rates(requests=requests, tokens=Rate(100, per=60))
    await at(rates.slot(tokens=100))
    waiting = asyncio.create_task(at(rates.slot(tokens=1)))
    await asyncio.sleep(1)
    assert await at(requests.slot()) == 1
    await asyncio.sleep(19)
    assert await asyncio.gather(at(requests.slot()), at(requests.slot()), waiting) == [20, 20, 60]


@virtual
async def test_a_pool_takes_one_of_each_and_a_pause_covers_them_all():
    short, jobs = Rate(2), Jobs([0] * 5)
    rates = Rates(short=short, long=Rate(3, per=10))
    await pool(jobs.tasks, 5, rate=rates)
    assert jobs.starts == [0, 0, 1, 10, 10]
    rates.pause(5)
    assert await at(short.slot()) == 15


@virtual
async def test_a_mistake_about_costs_is_named():
    rates = Rates(tokens=Rate(100))
    with pytest.raises(ValueError, match=r"tokens=101 can never fit in Rate\(100\)"):
        rates.slot(tokens=101)
    with pytest.raises(ValueError, match="cost must be 0 or more"):
        Rate(1).slot(-1)
    with pytest.raises(RuntimeError, match="name of its rate: tokens="):
        rates.slot(token=1)
    with pytest.raises(RuntimeError, match="inside its block"):
        rates.slot().settle(tokens=1)
    async with rates.slot() as slot:
        with pytest.raises(RuntimeError, match="tokens="):
            slot.settle(5)
    with pytest.raises(TypeError, match="Name each Rate"):
        Rates(tokens=100)


@pytest.mark.parametrize("seed", range(40))
def test_the_service_never_sees_either_limit_passed(seed):
    dice = Random(seed)
    api = Summarise(
        60,
        requests=dice.randint(1, 30),
        tokens=dice.randint(3000, 20_000),
        per=dice.choice([1, 60]),
        latency=(0, dice.choice([0, 0.4, 5, 100])),
        transit=dice.choice([0, 0.05, 3]),
        seed=seed,
    )
    transit = dice.choice([None, api.transit])
    timeout = dice.choice([None, 0.2]) if transit is not None else None
    limit = partial(Rate, per=api.per, transit=transit)
    rates = Rates(requests=limit(api.requests), tokens=limit(api.tokens))

    async def strategy(api):
        async def summarise(text):
            async with rates.slot(tokens=text.tokens + api.longest_summary) as slot:
                async with asyncio.timeout(timeout):
                    slot.settle(tokens=(await api.summarise(text)).tokens)

        tasks = [partial(summarise, text) for text in api.texts]
        await pool(tasks, dice.randint(1, 60), fail_fast=False)

    run = simulate(strategy, api)
    assert (run.refused, run.done) == (0, 60)
    assert run.load.peak <= api.tokens
    assert run.load.also.peak <= api.requests


@pytest.mark.parametrize("seed", range(30))
@virtual
async def test_rates_that_overlap_serve_everyone_who_stays_within_each_limit(seed):
    dice = Random(seed)
    rates = {name: Rate(dice.randint(5, 20), per=dice.choice([1, 3])) for name in "abc"}
    taken = {name: [] for name in rates}

    async def call():
        await asyncio.sleep(dice.randrange(5))
        costs = {name: dice.randint(0, 5) for name in dice.sample("abc", dice.randint(1, 3))}
        async with asyncio.timeout(dice.choice([None, None, 2])):
            async with Rates(**{name: rates[name] for name in costs}).slot(**costs):
                for name, cost in costs.items():
                    taken[name].append((now(), cost))

    await asyncio.gather(*(call() for _ in range(60)), return_exceptions=True)
    for name, rate in rates.items():
        assert len(taken[name]) > 15
        for time, _ in taken[name]:
            assert sum(cost for t, cost in taken[name] if time <= t < time + rate.per) <= rate.calls


def test_a_rate_does_not_keep_every_simulation_alive():
    rate = Rate(1)

    async def use():
        await at(rate.slot())
        return weakref.ref(asyncio.get_running_loop())

    loops = [run_virtual(use()) for _ in range(5)]
    gc.collect()
    assert [loop() for loop in loops[:-1]] == [None] * 4
