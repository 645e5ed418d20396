"""What a function does on random inputs. It shares the clock with `check`, and nothing else."""

import asyncio
import gc
import inspect
import sys
import warnings
from contextlib import asynccontextmanager
from functools import partial
from itertools import pairwise
from random import Random

from pact_lesson import (
    DeleteUsers,
    QuotaExceeded,
    SendInvoices,
    ServiceError,
    Summarise,
    run_virtual,
    simulate,
)

SEEDS = 25
WITH_FAILURES = {
    "who_failed", "all_or_nothing", "pact", "give_up_after", "pool", "tolerant_pool",
    "within_rate", "load_table", "delete_everyone", "with_semaphore",
}  # fmt: skip
CANCELLED = {"tolerant_pool", "keep_the_error"}
SLOW_TO_STOP = {"all_or_nothing", "pact", "first_answer", "pool", "stop_after"}


class World:
    """Whatever an exercise's function can be given, with a log of what was done to it."""

    def __init__(self, exercise, seed):
        self.exercise, self.log = exercise, []
        self.dice = dice = Random(f"oracle {seed}")
        self.rows = max(dice.choice([0, 1, *range(2, 16), 30]), exercise == "first_answer")
        self.seconds = [dice.uniform(0.05, dice.choice([0.5, 0.5, 3])) for _ in range(40)]
        self.values = [dice.choice([0, None, 7, 8, 9, "a", "b", ["c"]]) for _ in range(40)]
        if exercise == "add_up":
            self.values = [dice.randrange(1, 999) for _ in range(40)]
        self.remaining = list(range(self.rows))
        chance = dice.choice([0, 0.1, 0.4]) if exercise in WITH_FAILURES else 0
        self.failing = {number for number in range(-1, 40) if dice.random() < chance}
        self.cleanup = dice.choice([0, 1]) if exercise in SLOW_TO_STOP else 0
        self.cancel_at = 0.4 if exercise in CANCELLED and seed % 3 == 0 else None
        if exercise == "stop_after":  # its statement is about work that is still running
            self.seconds = [seconds + 5 for seconds in self.seconds]
        self.limit = 3 + 60 * dice.random() ** 3

    def argument(self, name):
        dice, tasks = self.dice, [partial(self.call, number) for number in range(self.rows)]
        cuts = sorted({0, self.rows, *(dice.randint(0, self.rows) for _ in range(3))})
        choices = {
            "tasks": [tasks],
            "task": [self.attempt],
            "brew": [self.brew],
            "probe": [self.probe],
            "users": [dice.sample(range(40), self.rows)],
            "wanted": [["c"], 0, "a", 9],
            "fail_fast": [True, False],
            "low": [0.5, 2, 2.7],
            "high": [64, 100.5],
            "precision": [0.1, 1, 2.5],
        }
        for names, values in {
            "api db file": [self],
            "rounds jobs": [[tasks[a:b] for a, b in pairwise(cuts)]],
            "concurrency size calls attempts max_failures": range(1, 6),
            "gap interval period backoff seconds": [0.3, 1.1, 2],
        }.items():
            choices |= dict.fromkeys(names.split(), values)
        return dice.choice(choices[name])

    def note(self, *event):
        if len(self.log) > 3000:
            raise RuntimeError("too much")
        self.log.append((round(asyncio.get_running_loop().time(), 5), *map(str, event)))

    @asynccontextmanager
    async def logged(self, name):
        self.note(name, "starts")
        try:
            yield
        except asyncio.CancelledError:
            self.note(name, "is cancelled")
            await asyncio.sleep(self.cleanup)
            raise
        finally:
            self.note(name, "ends")

    async def call(self, number):
        async with self.logged(number):
            await asyncio.sleep(self.seconds[number])
        if number in self.failing:
            raise ServiceError(number)
        return self.values[number]

    delete_user = insert = call

    async def brew(self, drink):
        await self.call({"tea": 0, "coffee": 1}[drink])
        return drink

    async def attempt(self):
        number = sum(event[-1] == "starts" for event in self.log)
        await self.call(number)
        luck = self.seconds[number + 20] * 1000 % 1
        if luck < 0.7 and self.exercise not in ("on_time", "stop_after"):
            raise QuotaExceeded(str(number), [None, 0.5, 4][number % 3])
        if luck > 0.85:
            raise ServiceError(number)
        return self.values[number]

    async def probe(self, value):
        self.note(len(self.log), value)
        return (value <= self.limit) != (self.exercise == "shortest_wait")

    async def step(self, name):
        async with self.logged(name):
            await asyncio.sleep(0.1)
        if name == "create" and -1 in self.failing:
            raise ServiceError(name)

    async def connect(self):
        await self.step("connect")

    async def create_table(self):
        await self.step("create")

    async def disconnect(self):
        await self.step("disconnect")

    async def chunks(self):
        for row in range(self.rows):
            self.note("read", row)
            yield f"{row}\n".encode()

    async def process(self, line):
        await self.call(int(line))
        return round(self.seconds[int(line)] * 1000)


def budget_kept(function, dice, counts="used"):
    """These jobs are scored, not scheduled, so only what their statements ask for is compared."""
    api = Summarise(
        dice.randint(0, 70),
        requests=dice.choice([9, 99]),
        tokens=12_000,
        latency=dice.choice([0.2, (1, 5)]),
        seed=dice.randrange(99),
        counts=counts,
    )
    run = simulate(function, api)
    return run.refused == 0, run.retries, run.results, run.outlived, round(run.duration / 30)


def invoices_sent(function, dice):
    run = simulate(function, SendInvoices(seed=dice.randrange(16)))
    told = sum(error.startswith("BadAddress") for error in run.details.error)
    facts = run.facts["lost"], run.facts["twice"], told
    return run.refused == 0, facts, run.results, run.outlived, run.duration <= 100


def quota_learnt(function, dice):
    trouble = dice.choice([{}, {"change": (5, 1)}, {"rival": 3}])
    run = simulate(function, DeleteUsers(dice.randint(0, 50), quota=dice.randint(1, 9), **trouble))
    return (
        sorted((round(s.start, 4), s.task) for s in run.spans),
        run.results,
        round(run.duration, 4),
    )


def rate_kept(function, dice):
    calls = dice.randint(8, 20)
    run = simulate(function, DeleteUsers(40, quota=calls, rival=2), calls=calls)
    unlucky = simulate(function, DeleteUsers(3, failing=[1]), calls=calls)
    return run.complete, run.results, run.load.peak <= calls, unlucky.retries


ON_A_SERVICE = {
    "with_the_library": rate_kept,
    "within_budget": budget_kept,
    "either_way": lambda function, dice: [
        budget_kept(function, dice, way) for way in ("used", "most")
    ],
    "send_invoices": invoices_sent,
    "learning": quota_learnt,
}


def behaviour(exercise, function, parameters, seed):
    if exercise in ON_A_SERVICE:
        try:
            return seed < 12 and ON_A_SERVICE[exercise](function, Random(f"oracle {seed}"))
        except Exception as error:
            return type(error).__name__
    world = World(exercise, seed)
    arguments = [world.argument(name) for name in parameters]
    if exercise == "pact" and seed % 3 == 0:
        del arguments[1:]  # so that its defaults count

    async def main():
        try:
            async with asyncio.timeout(world.cancel_at):
                world.note("returns", repr(await function(*arguments)))
        except (Exception, asyncio.CancelledError) as error:
            world.note("raises", repr(error))
        await asyncio.sleep(100)
        world.note("left", len(asyncio.all_tasks()))

    try:
        run_virtual(main(), patience=0.1)
    except RuntimeError as error:  # a deadlock, or no end
        return type(error).__name__
    return sorted(world.log)


def is_known(solution):
    try:
        return [World("", 0).argument(name) for name in inspect.signature(solution).parameters]
    except KeyError:
        return False


def differs_from(exercise, solution):
    """A function that tells whether another function ever behaves unlike `solution`."""
    parameters = list(inspect.signature(solution).parameters)
    usual = [behaviour(exercise, solution, parameters, seed) for seed in range(SEEDS)]

    def differs(function):
        return any(
            behaviour(exercise, function, parameters, seed) != usual[seed] for seed in range(SEEDS)
        )

    return differs


def hushed(work):
    """Broken code makes Python complain, some of it only when its remains are collected."""
    usual, sys.unraisablehook = sys.unraisablehook, lambda _: None
    try:
        with warnings.catch_warnings(action="ignore"):
            result = work()
            gc.collect()
            return result
    finally:
        sys.unraisablehook = usual
