"""Workers that each take the next task the moment they are free."""

from typing import Any, Literal, overload

from ._activity import Pause
from ._context import in_own_context
from ._group import Group
from ._jobs import Jobs, Tasks
from ._tally import Tally
from .arguments import T, Task
from .limits import Limiter, check_limits, with_limits
from .retry import Retry, hopeless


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

    Each task is called by `with_limits`. Its failure is raised or collected, as in `pact`.
    """
    check_limits(rate, retry, timeout)
    results: dict[int, T | Exception] = {}
    group = Group(fail_fast, Pause())
    jobs = Jobs(tasks, concurrency, group)  # one iterator, shared by all the workers
    tally = Tally(group, results, failures_in_a_row)

    async def run(index: int, task: Task[T]) -> None:
        try:
            results[index] = await with_limits(task, rate=rate, retry=retry, timeout=timeout)
            tally.succeeded()
        except BaseException as raised:
            results[index] = error = tally.failed(index, raised)
            if fail_fast or hopeless(error) or tally.too_many_failures():
                tally.give_up(index, error)  # stops the other workers

    async def worker() -> None:
        async for index, task in jobs:
            await in_own_context(run(index, task))

    async with group:  # like a TaskGroup: leaving it raises the failure that stopped the job
        jobs.share(worker)
        await group.wait()
    return [results[index] for index in range(len(results))]
