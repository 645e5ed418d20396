"""Workers that each take the next task."""

import asyncio
from typing import Any

from ...i18n import say
from .. import cases
from ..cases import SIZES
from ..exercise import exercise
from ..parts import CaseResult, Finding, found
from ..rules import calls, of_a_job, outcome, timing
from ..script import Tasks


def _idle_worker(trial: CaseResult) -> Finding | None:
    starts = timing.starts(trial.run)
    for span in trial.expected.spans:
        if starts.get(span.task, 0) > span.start + timing.SLACK:
            text = say(
                "A worker was free at {free:.2f} s, but task {task} started only at {start:.2f} s.",
                id="idle-worker",
                free=span.start,
                task=span.task,
                start=starts[span.task],
            )
            return timing.too_few(trial) or found("idle worker", text)
    return None


def _workers_go_on(trial: CaseResult) -> Finding | None:
    """For an answer with workers: asyncio tasks that each make one call after another."""
    run, wanted = trial.run, trial.expected
    workers = run.details.caller
    if len(set(workers)) > trial.case.options["concurrency"] or run.error:
        return None
    if len(set(workers)) == 1 < timing.width(wanted) and len(run.spans) == len(wanted.spans):
        text = say(
            "One asyncio task made all the calls, so there was only one worker.", id="one-worker"
        )
        return found("too few at once", text)
    first_task = [worker for worker, span in zip(workers, run.spans, strict=True) if span.task == 0]
    if len(set(first_task)) > 1:
        text = say(
            "Several workers ran task 0, so each worker goes through the tasks by itself. The "
            "workers must share one iterator.",
            id="own-iterators",
        )
        return found("repeated task", text)
    for number, span in enumerate(run.spans):
        started, due = (
            sum(s.start <= span.end + timing.SLACK for s in r.spans) for r in (run, wanted)
        )
        is_its_last = workers[number] not in workers[number + 1 :]
        if is_its_last and started < due and not (wanted.error or run.outlived):
            text = say(
                "The worker that ran task {task} took no other task after it, although tasks "
                "were waiting. Every free worker must take the next task that nobody has taken, "
                "whatever became of its last one.",
                id="worker-ended",
                task=span.task,
            )
            return found("worker ended", text)
    return None


async def _run_all(tasks: Tasks, concurrency: int) -> None:
    jobs = iter(tasks)

    async def worker() -> None:
        for task in jobs:
            await task()

    await asyncio.gather(*[worker() for _ in range(concurrency)])


async def _pool(tasks: Tasks, concurrency: int) -> list[Any]:
    jobs = enumerate(tasks)
    results = {}

    async def worker() -> None:
        for index, task in jobs:
            results[index] = await task()

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(concurrency):
                group.create_task(worker())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [results[index] for index in range(len(results))]


async def _tolerant_pool(tasks: Tasks, concurrency: int) -> list[Any]:
    jobs = enumerate(tasks)
    results = {}

    async def worker() -> None:
        for index, task in jobs:
            try:
                results[index] = await task()
            except Exception as error:
                results[index] = error

    await asyncio.gather(*[worker() for _ in range(concurrency)])
    return [results[index] for index in range(len(results))]


IN_A_POOL = (_workers_go_on, *of_a_job(calls.too_many, timing.start_order, _idle_worker))
run_all = exercise(
    _run_all,
    cases.succeeding(7, concurrency=SIZES),
    rules=[rule for rule in IN_A_POOL if rule is not outcome.results],
)
pool = exercise(
    _pool,
    [
        *cases.succeeding(7, concurrency=SIZES),
        *cases.failing(concurrency=SIZES),
        *cases.slow_to_stop((0,), concurrency=3),
    ],
    rules=IN_A_POOL,
)
tolerant_pool = exercise(
    _tolerant_pool,
    [
        *cases.succeeding(5, concurrency=SIZES),
        *cases.failing(concurrency=SIZES),
    ],
    rules=IN_A_POOL,
)
