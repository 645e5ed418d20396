"""A gentle stop always ends, and leaves no short task half done."""

import asyncio
from collections import Counter
from contextlib import nullcontext
from functools import partial
from random import Random

import pytest
from control.ways import WAYS, by_slot
from helpers import Boom, Jobs, flaky, now, virtual

from pact_lesson import Rate, Retry, pool, resumable, run_virtual, saved, stream, with_limits


async def stopped_at(seconds, tasks, concurrency, turns=0, **options):
    """The outcomes of a stream that is stopped some turns of the loop after that time."""
    loop = asyncio.get_running_loop()

    def after(turns):
        loop.call_soon(after, turns - 1) if turns else outcomes.stop()

    async with stream(tasks, concurrency, **options) as outcomes:
        timer = loop.call_later(seconds, after, turns)
        read = [outcome async for outcome in outcomes]
        timer.cancel()
    return read, outcomes.unfinished


@virtual
async def test_tasks_that_take_a_slot_under_a_lock_end():
    lock, rate, jobs = asyncio.Lock(), Rate(1), Jobs([1, 1, 1])

    async def locked(task):
        async with lock, rate.slot():
            return await task()

    read, unfinished = await stopped_at(0.5, [partial(locked, task) for task in jobs.tasks], 2)
    assert ([outcome.value for outcome in read], unfinished, now()) == ([0, 1], {}, 3)


@virtual
async def test_a_task_whose_function_was_not_called_is_dropped_at_once():
    jobs = Jobs([1, 1, 1])
    read, unfinished = await stopped_at(0.5, jobs.tasks, 3, rate=Rate(1))
    assert (len(read), list(unfinished), jobs.started, now()) == (1, [1, 2], [0], 1)


@virtual
async def test_the_retries_inside_a_task_go_on_but_the_pools_own_do_not():
    inner, outer, retry = [], [], Retry(Boom, backoff=2)
    tasks = [partial(with_limits, flaky(inner, Boom()), retry=retry), flaky(outer, Boom())]
    read, unfinished = await stopped_at(0.5, tasks, 2, retry=retry)
    assert ([o.index for o in read], list(unfinished)) == ([0], [1])
    assert (len(inner), len(outer)) == (2, 1)


@pytest.mark.parametrize(("timeout", "end"), [(None, 631), (20, 20), (2000, 2000)])
@virtual
async def test_a_task_that_polls_without_any_slot_ends_too(timeout, end):
    async def polls():
        while True:
            await asyncio.sleep(7)

    await stopped_at(1, [polls], 1, timeout=timeout, fail_fast=False)
    assert now() == end


@virtual
async def test_a_cancellation_cuts_short_the_cleanup_of_an_overdue_task():
    async def task():
        try:
            while True:
                await by_slot(Jobs([1]).tasks[0], Rate(9))
        finally:
            await asyncio.sleep(500)

    with pytest.raises(TimeoutError):
        async with asyncio.timeout(40):
            await stopped_at(1, [task], 1)
    assert now() == 40


class RandomJob:
    """Tasks that share a lock, a semaphore and a token, and close their sessions in `finally`."""

    def __init__(self, seed):
        self.dice = dice = Random(seed)
        self.rates = [Rate(dice.randint(4, 9), per=0.25) for _ in range(2)]
        self.lock, self.semaphore = asyncio.Lock(), asyncio.Semaphore(dice.randint(1, 3))
        self.token_lock, self.token_until = asyncio.Lock(), 0
        self.jobs, self.begun, self.finished, self.sessions = Jobs([]), set(), set(), Counter()
        self.polls = {index for index in range(8) if seed % 3 == 0 and dice.random() < 0.3}
        self.tasks = [partial(self.task, index, self.part(2)) for index in range(8)]

    async def call(self):
        await self.renew_the_token()
        request = partial(self.jobs.run, 0, self.dice.choice([0, 0.1, 0.2]))
        await self.dice.choice(WAYS)(request, self.dice.choice(self.rates))

    async def renew_the_token(self):
        async with self.token_lock:
            if now() >= self.token_until:
                renew = flaky([], *[Boom()] * self.dice.randrange(2), duration=0.1)
                await with_limits(renew, rate=self.rates[0], retry=Retry(Boom))
                self.token_until = now() + 0.7

    def part(self, depth):
        if depth == 0 or self.dice.random() < 0.4:
            guard = self.dice.choice([self.lock, self.semaphore, nullcontext()])

            async def guarded():
                async with guard:
                    await self.call()

            return guarded
        parts = [self.part(depth - 1) for _ in range(2)]

        async def in_turn():
            for part in parts:
                await part()

        async def in_a_group():
            async with asyncio.TaskGroup() as group:
                for part in parts:
                    group.create_task(part())

        return self.dice.choice([in_turn, in_a_group, partial(pool, parts, 2)])

    async def task(self, index, work):
        self.begun.add(index)
        await self.call()
        self.sessions[index] += 1
        try:
            await work()
            while index in self.polls:
                await asyncio.sleep(3)
                await work()
        finally:
            await self.call()
            self.sessions[index] -= 1
        self.finished.add(index)


@pytest.mark.parametrize("seed", range(24))
def test_a_random_job_that_is_stopped_at_any_moment(seed):
    @virtual
    async def stopped(moment, turns):
        job = RandomJob(seed)
        options = {"rate": Rate(3, per=0.5) if seed % 2 else None, "timeout": 300}
        read, unfinished = await stopped_at(moment, job.tasks, 1 + seed % 4, turns, **options)
        assert {outcome.index for outcome in read} == job.finished == job.begun - job.polls
        assert job.begun & job.polls <= unfinished.keys()
        assert (job.sessions.total(), job.jobs.open) == (0, 0)
        assert now() < moment + 40
        if not job.begun & job.polls:
            assert job.jobs.cancelled == []
        begun.add(len(job.begun))

    begun = set()
    for tenths in range(30):  # every call begins and ends on a tenth or a quarter of a second
        stopped(tenths / 10, turns=tenths % 4)
    assert len(begun) > 1 or RandomJob(seed).polls


@pytest.mark.parametrize("failing_from", range(1, 20))
def test_failures_in_a_row_end_a_resumable_job_that_renews_a_token(tmp_path, failing_from):
    job = RandomJob(failing_from)

    async def call(item):
        await job.call()
        if item >= failing_from:
            raise Boom

    report = run_virtual(resumable(call, range(99), tmp_path / "results", 8, failures_in_a_row=5))
    assert (report.stopped, job.jobs.cancelled) == ("5 tasks in a row failed", [])
    assert sorted(dict(saved(tmp_path / "results"))) == list(range(failing_from))
