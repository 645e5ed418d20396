"""The talk's steps: series, batches, a wait between batches, and a choice about errors."""

import asyncio
from collections.abc import Iterable
from typing import Any, Literal, overload

from ._group import Group
from ._tally import Tally
from .arguments import T, Task, call, check_tasks, not_negative, whole
from .errors import Misuse


def split_into_batches(items: Iterable[T], size: int) -> list[list[T]]:
    """Cut `items` into lists of `size`. The last one may be shorter."""
    size = whole("size", size)
    items = list(items)
    return [items[start : start + size] for start in range(0, len(items), size)]


async def series(tasks: Iterable[Task[T]]) -> list[T]:
    """Run one task after another."""
    return await batched(tasks, 1)


async def batched(tasks: Iterable[Task[T]], concurrency: int) -> list[T]:
    """Run `concurrency` tasks together, and the next batch when the slowest has ended."""
    return await throttled(tasks, concurrency)


async def throttled(tasks: Iterable[Task[T]], concurrency: int, interval: float = 0) -> list[T]:
    """Run batches, waiting `interval` seconds from the end of one to the start of the next."""
    return await pact(tasks, concurrency, interval)


@overload
async def pact(
    tasks: Iterable[Task[T]],
    concurrency: int = 1,
    interval: float = 0,
    fail_fast: Literal[True] = True,
) -> list[T]: ...
@overload
async def pact(
    tasks: Iterable[Task[T]], concurrency: int = 1, interval: float = 0, fail_fast: bool = True
) -> list[T | Exception]: ...
async def pact(
    tasks: Iterable[Task[T]], concurrency: int = 1, interval: float = 0, fail_fast: bool = True
) -> list[Any]:
    """Run throttled batches, and return the results in the order of the tasks.

    The first failure cancels the rest and is raised. With `fail_fast=False` everything
    runs, and each exception takes its task's place in the results.
    """
    concurrency = whole("concurrency", concurrency)
    not_negative("interval", interval)
    tasks = list(tasks)
    check_tasks(tasks)
    results: dict[int, T | Exception] = {}
    group = Group(fail_fast)
    tally = Tally(group, results)

    async def run(index: int, task: Task[T]) -> None:
        if group.stopping:  # an earlier task of this batch has failed at once
            return
        try:
            results[index] = await call(task)
            tally.succeeded()
        except BaseException as raised:
            results[index] = error = tally.failed(index, raised)
            if fail_fast or isinstance(error, Misuse):
                tally.give_up(index, error)

    async with group:
        for number, batch in enumerate(split_into_batches(enumerate(tasks), concurrency)):
            if number > 0:
                await asyncio.sleep(interval)
            for index, task in batch:
                group.start(run, index, task)
            await group.wait()
            if group.stopping:
                break
    return [results[index] for index in range(len(tasks))]
