"""Workers that each take the next task the moment they are free.

To follow a task from here to its call, read `_driver.py` and then `limits.py`.
"""

from typing import Any, Literal, overload

from ._driver import Driver
from ._source import Tasks
from .arguments import T
from .limits import Limiter, Limits
from .retry import Retry


@overload
async def pool(
    tasks: Tasks[T], concurrency: int, *, rate: Limiter | None = None, retry: Retry | None = None,
    timeout: float | None = None, fail_fast: Literal[True] = True,
) -> list[T]: ...  # fmt: skip
@overload
async def pool(
    tasks: Tasks[T], concurrency: int, *, rate: Limiter | None = None, retry: Retry | None = None,
    timeout: float | None = None, fail_fast: bool, failures_in_a_row: int | None = None,
) -> list[T | Exception]: ...  # fmt: skip
async def pool(
    tasks: Tasks[T],
    concurrency: int,
    *,
    rate: Limiter | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
    fail_fast: bool = True,
    failures_in_a_row: int | None = None,
) -> list[Any]:
    """Keep up to `concurrency` tasks running, and return the results in the tasks' order.

    Each task is called as by `with_limits`. Its failure is raised or collected, as in `pact`.
    """
    results: dict[int, T | Exception] = {}

    def keep(index: int, value: T, error: Exception | None) -> None:
        results[index] = value if error is None else error

    limits = Limits(rate, retry, timeout)
    driver = Driver(tasks, concurrency, limits, keep, fail_fast, failures_in_a_row, results)
    async with driver:  # like a TaskGroup: leaving it raises the failure that stopped the job
        await driver.wait()
    return [results[index] for index in range(len(results))]
