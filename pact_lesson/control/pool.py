"""Workers that each take the next task the moment they are free."""

from typing import Any, Literal, overload

from ._group import Group
from ._jobs import Jobs, Tasks
from .arguments import T
from .retry import Retry
from .wrappers import Limiter, Wrappers


@overload
async def pool(
    tasks: Tasks[T], concurrency: int, *, rate: Limiter | None = None, retry: Retry | None = None,
    timeout: float | None = None, fail_fast: Literal[True] = True,
) -> list[T]: ...  # fmt: skip
@overload
async def pool(
    tasks: Tasks[T], concurrency: int, *, rate: Limiter | None = None, retry: Retry | None = None,
    timeout: float | None = None, fail_fast: bool,
) -> list[T | Exception]: ...  # fmt: skip
async def pool(
    tasks: Tasks[T],
    concurrency: int,
    *,
    rate: Limiter | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
    fail_fast: bool = True,
) -> list[Any]:
    """Keep up to `concurrency` tasks running, and return the results in the tasks' order.

    Each attempt takes a slot of `rate`, and then has `timeout` seconds. Failures that
    `retry` doesn't cure are raised or collected, as in `pact`.
    """
    results: dict[int, T | Exception] = {}
    group = Group(fail_fast, results, Wrappers(rate, retry, timeout))
    jobs = Jobs(tasks, concurrency, group)  # one iterator, shared by all the workers

    async def worker() -> None:
        async for index, task in jobs:
            try:
                results[index] = await group.run(index, task)
            except Exception as error:
                results[index] = error

    async with group:  # like a TaskGroup: leaving it raises the failure that stopped the job
        jobs.share(worker)
        await group.wait()
    return [results[index] for index in range(len(results))]
