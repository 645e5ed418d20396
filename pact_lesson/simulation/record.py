"""A Run of your own tasks, on the real clock."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable
from functools import partial
from typing import Any

from ..control.arguments import Task, check_tasks, not_a_task, whole
from ..control.sources import close
from .recorder import Recorder, TaskList
from .run import Load, Run
from .strategy import Strategy, call, concurrency, describe

Refusal = type[Exception] | tuple[type[Exception], ...] | Callable[[BaseException], bool]


async def record(
    strategy: Strategy,
    tasks: Iterable[Task[Any]] | AsyncIterable[Task[Any]],
    *,
    quota: int | None = None,
    refused: Refusal | None = None,
    **options: Any,
) -> Run:
    """Run `strategy(tasks, **options)` on the running loop, and return its Run.

    `refused` says which errors are refusals: a class, a tuple, or a function of the error.
    With `quota`, the lower panel shows the calls sent in the last second against it.
    Once a task has started, whatever the strategy raises goes to `Run.error`, so that the
    record of real work is never lost.
    """
    if quota is not None:
        whole("quota", quota)
    workers = concurrency(strategy, options)
    recorder = Recorder() if refused is None else Recorder(_as_test(refused))
    recorder.origin = asyncio.get_running_loop().time()
    quiet = asyncio.Event()
    total = 0

    async def recorded(index: int, task: Task[Any]) -> Any:
        try:
            with recorder.call(index):
                return await task()
        finally:
            if not recorder.open:
                quiet.set()

    async def numbered(source: AsyncIterable[Task[Any]]) -> AsyncGenerator[Task[Any], None]:
        nonlocal total
        try:
            async for task in source:
                if not callable(task):
                    raise not_a_task(total, task)
                total += 1
                yield partial(recorded, total - 1, task)
        finally:
            await close(source)

    wrapped: TaskList | AsyncIterable[Task[Any]]
    if isinstance(tasks, AsyncIterable):
        wrapped = numbered(tasks)
    else:
        tasks = list(tasks)  # to know how many were never started
        check_tasks(tasks)
        total = len(tasks)
        wrapped = TaskList((partial(recorded, *job) for job in enumerate(tasks)), recorder)

    results, failure = None, None
    try:
        results = await call(strategy, wrapped, options)
    except Exception as error:
        if not recorder.calls:
            raise
        failure = error
    duration = recorder.now()
    await asyncio.sleep(0)  # lets work that was started and not awaited begin
    left_running = recorder.open
    while recorder.open:
        quiet.clear()
        await quiet.wait()

    spans = recorder.spans()
    starts = [span.start for span in spans]
    return Run(
        name=describe(strategy, options),
        total=total,
        spans=spans,
        duration=duration,
        results=results,
        error=failure,
        done=len(recorder.succeeded),
        verb="done",
        load=Load.of_calls(starts, quota, limit_label="quota") if quota else Load.of_spans(spans),
        concurrency=workers,
        left_running=left_running,
        taken=wrapped.taken() if isinstance(wrapped, TaskList) else (),
    )


def _as_test(refused: Refusal) -> Callable[[BaseException], bool]:
    if isinstance(refused, type | tuple):
        return lambda error: isinstance(error, refused)
    if not callable(refused):
        raise TypeError(f"refused must be an exception class or a function, not {refused!r}")

    def test(error: BaseException) -> bool:
        try:
            return refused(error)
        except Exception:  # `error.status == 429`, asked of a dropped connection
            return False

    return test
