"""A Run of your own tasks, on the real clock."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable
from functools import partial
from typing import Any

from ...control._jobs import close
from ...control.arguments import Task, call, check_tasks, not_a_task, whole
from ...control.errors import results_so_far
from .leftovers import noting, watch_new_tasks
from .recorder import QUIET, Recorder, TaskList
from .run import Load, Run
from .strategy import Strategy, concurrency, describe, name_of, start

Refusal = type[Exception] | tuple[type[Exception], ...] | Callable[[BaseException], bool]
_last: list[Run] = []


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
    record of real work is never lost. After the stop button, it is in `last_record()`.
    """
    if quota is not None:
        whole("quota", quota)
    workers = concurrency(strategy, options)
    recorder = Recorder() if refused is None else Recorder(_as_test(refused))
    recorder.origin = asyncio.get_running_loop().time()
    started: set[asyncio.Task[Any]] = set()
    total = 0

    async def recorded(index: int, task: Task[Any]) -> Any:
        with recorder.call(index):
            return await noting(None, partial(call, task))  # a client's own tasks are its affair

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

    results: Any = None
    failure: BaseException | None = None
    duration, left_running = None, 0
    stop_watching = watch_new_tasks()
    try:
        try:
            results = await recorder.watching_rates(
                partial(noting, started, partial(start, strategy, wrapped, options))
            )
        except Exception as error:
            if not recorder.calls:
                raise
            failure = error
        duration = recorder.now()
        left_running = sum(not (task.done() or task.cancelling()) for task in started)
        await _let_leftovers_run(started, recorder, total)
    except (asyncio.CancelledError, KeyboardInterrupt) as stop:
        failure = stop if failure is None else failure
        stop.add_note("What was recorded up to here is in pact_lesson.last_record().")
        raise
    finally:
        stop_watching()
        spans = recorder.spans()
        sent = [span.start for span in spans]
        _last[:] = [
            Run(
                name=describe(strategy, options),
                total=total,
                spans=spans,
                details=recorder.details(),
                slots=recorder.slots(),
                labels=_names(tasks) if isinstance(tasks, list) else (),
                duration=recorder.now() if duration is None else duration,
                results=results if failure is None else results_so_far(failure) or results,
                error=failure,
                done=len(recorder.succeeded),
                verb="done",
                load=Load.of_calls(sent, quota, limit_label="quota")
                if quota
                else Load.of_spans(spans),
                concurrency=workers,
                left_running=left_running,
                taken=wrapped.taken() if isinstance(wrapped, TaskList) else (),
                remarks=(f"first failure {recorder.first_failure}",)
                if recorder.first_failure and failure is None
                else (),
            )
        ]
    return _last[0]


def last_record() -> Run:
    """The Run of the latest `record`, even if that was cancelled or stopped."""
    if not _last:
        raise LookupError("Nothing has been recorded yet: call record(...) first.")
    return _last[0]


async def _let_leftovers_run(
    started: set[asyncio.Task[Any]], recorder: Recorder, total: int
) -> None:
    latest, calls = recorder.now(), len(recorder.calls)
    while recorder.open or (started and len(recorder.succeeded) < total):
        await asyncio.sleep(0.01)
        if recorder.open or len(recorder.calls) > calls:
            latest, calls = recorder.now(), len(recorder.calls)
        elif recorder.now() - latest > QUIET:
            return


def _names(tasks: list[Task[Any]]) -> tuple[str, ...]:
    """The functions' names, if they tell the tasks apart. Arguments may be secret."""
    names = tuple(map(name_of, tasks))
    return names if len(set(names)) > 1 else ()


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
