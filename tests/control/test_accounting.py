"""However a job ends, each task that finished can be accounted for, and none runs twice."""

import asyncio
from functools import partial
from random import Random

import pytest
from helpers import Boom, virtual

from pact_lesson import (
    Rate,
    Retry,
    Unfinished,
    batched,
    pact,
    pool,
    results_so_far,
    series,
    stream,
    throttled,
)
from pact_lesson.control.errors import described

SEEDS = range(150)
TIMES = [0, 0.1, 0.1, 0.2, 0.5]  # few and equal, so that things happen in the same instant


class Again(Exception):
    pass


class Job:
    """Random tasks from a random source, and what really happened to each."""

    def __init__(self, dice, retried=False):
        self.dice, self.ended, self.called, self.taken, self.open = dice, {}, [], 0, 0
        self.cancelled = False
        self.chances = {Boom: dice.choice([0, 0.1]), Again: 0.3 * retried}
        self.tasks = [partial(self.task, index) for index in range(30)]

    async def task(self, index):
        assert index not in self.ended
        self.called.append(index)
        self.open += 1
        try:
            if seconds := self.dice.choice(TIMES):
                await asyncio.sleep(seconds)
        except asyncio.CancelledError:
            self.cancelled = True
            await asyncio.sleep(self.dice.choice(TIMES))
            if self.dice.random() < 0.8:  # or else it finishes all the same
                raise
        finally:
            self.open -= 1
        if self.dice.random() < self.chances[Again]:
            raise Again
        self.ended[index] = Boom(index) if self.dice.random() < self.chances[Boom] else index
        if isinstance(self.ended[index], Boom):
            raise self.ended[index]
        return index

    def source(self):
        breaks_at = self.dice.randrange(60)

        def plain():
            for index, task in enumerate(self.tasks):
                if index == breaks_at:
                    raise OSError("the source broke")
                self.taken += 1
                yield task

        async def slow():
            for task in plain():
                yield task
                await asyncio.sleep(self.dice.choice([0, 0, 0.1]))

        return self.dice.choice([plain, slow])()

    def limits(self):
        return {
            "rate": self.dice.choice([None, Rate(4, per=0.5)]),
            "retry": Retry(Again, attempts=99, backoff=0.1) if self.chances[Again] else None,
            "fail_fast": self.dice.random() < 0.5,
        }

    def later(self, action):
        """At a random time, and a random number of turns into it."""
        loop = asyncio.get_running_loop()

        def after(turns):
            loop.call_soon(after, turns - 1) if turns else action()

        loop.call_later(self.dice.randrange(30) / 10, after, self.dice.randrange(4))

    async def disturbed(self, work):
        """Await `work`, which may be cancelled or timed out. Gives its result or its error."""

        async def caller():
            try:
                async with asyncio.timeout(self.dice.choice([None, None, 0.3, 1.1])):
                    return await work()
            except (Again, Boom, OSError, Unfinished, asyncio.CancelledError) as error:
                return error

        running = asyncio.create_task(caller())
        await asyncio.sleep(0)
        for _ in range(self.dice.choice([0, 1, 2])):
            self.later(running.cancel)
        await asyncio.wait([running])
        assert self.open == 0
        return running.result()


@pytest.mark.parametrize("strategy", [series, batched, throttled, pact, pool])
def test_a_list_of_results_is_never_lost(strategy):
    @virtual
    async def once(seed):
        dice = Random(seed)
        job, size = Job(dice, retried=strategy is pool and seed % 2), dice.randint(1, 8)
        if strategy is pool:
            work = partial(pool, job.source(), size, **job.limits())
        else:
            arguments = (size, dice.choice(TIMES), dice.random() < 0.5)
            count = [series, batched, throttled, pact].index(strategy)
            work = partial(strategy, job.tasks, *arguments[:count])
        ending = await job.disturbed(work)
        results = ending if isinstance(ending, list) else results_so_far(ending)
        known = {i: r for i, r in enumerate(results) if not isinstance(r, Unfinished | Again)}
        not_retried = {i for i, r in enumerate(results) if isinstance(r, Again)}
        unsure = {i for i, r in enumerate(results) if "may have happened" in str(r)}
        assert known == job.ended, seed
        assert unsure == set(job.called) - set(job.ended) - not_retried, seed
        endings.add(type(ending))

    endings = set()
    for seed in SEEDS:
        once(seed)
    assert endings >= {Boom, TimeoutError, asyncio.CancelledError}
    assert strategy is not pool or endings >= {list, OSError, Unfinished}


@pytest.mark.parametrize("seed", SEEDS)
@virtual
async def test_every_task_of_a_stream_is_read_or_unread_or_unfinished(seed):
    dice = Random(seed)
    job, read = Job(dice, retried=seed % 2), []
    limits = job.limits()
    outcomes = stream(job.source(), dice.randint(1, 8), **limits)

    async def work():
        leave_at, pace = dice.randrange(60), dice.choice(TIMES)
        async with outcomes:
            if dice.random() < 0.4:
                job.later(outcomes.stop)
            async for outcome in outcomes:
                read.append(outcome)
                await asyncio.sleep(pace)
                if len(read) == leave_at:
                    break

    ending = await job.disturbed(work)
    got = [*read, *outcomes.unread]
    assert sorted([*(o.index for o in got), *outcomes.unfinished]) == list(range(job.taken))
    failures = [e for e in job.ended.values() if isinstance(e, Boom) and limits["fail_fast"]]
    assert {o.index: o.error or o.value for o in got if not isinstance(o.error, Again)} == {
        index: result for index, result in job.ended.items() if result not in failures
    }
    heard = [ending, getattr(ending, "__context__", None)]
    words = "".join(described(e) + "".join(getattr(e, "__notes__", ())) for e in heard if e)
    assert all(described(failure) in words for failure in failures)


@pytest.mark.parametrize("seed", range(40))
@virtual
async def test_a_job_that_is_stopped_and_resumed_does_each_task_once(seed):
    dice = Random(seed)
    job, done = Job(dice, retried=True), []
    left = job.tasks
    while left:
        async with stream(left, 5, **{**job.limits(), "fail_fast": False}) as outcomes:
            job.later(outcomes.stop)
            done += [o.task async for o in outcomes if not isinstance(o.error, Again)]
        left = [task for task in left if task not in done]
    assert len(done) == len(job.ended) == 30
    assert not job.cancelled
