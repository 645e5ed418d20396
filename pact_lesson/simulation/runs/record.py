"""A Run of your own tasks, on the real clock."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from ...control._source import close
from ...control.arguments import Task, call, check_tasks, not_a_task
from ...control.errors import results_so_far
from ...control.retry import Errors
from .leftovers import track_child_tasks, watch_new_tasks
from .recorder import QUIET, Recorder, TaskList
from .recording import Recording
from .run import Run
from .strategy import Strategy, concurrency, describe, name_of, parameters, settings, start

_last: list[Run] = []


async def record(
    strategy: Strategy,
    tasks: Iterable[Task[Any]] | AsyncIterable[Task[Any]],
    *,
    quota: int | None = None,
    per: float | None = None,
    refused: Errors | None = None,
    **options: Any,
) -> Run:
    """Run `strategy(tasks, **options)` on the running loop, and return its Run.

    `quota`, `per` and `refused` are as in a Recording.
    Once a task has started, whatever the strategy raises goes to `Run.error`, so that the
    record of real work is never lost. After the stop button, it is in `last_record()`.
    """
    recording = Recording(quota, 1 if per is None else per, refused)
    recorder, workers = recording.recorder, concurrency(strategy, options)
    if per is not None and any(each.name == "per" for each in parameters(strategy)):
        options["per"] = per
    started: set[asyncio.Task[Any]] = set()
    total = 0

    async def recorded(index: int, task: Task[Any]) -> Any:
        with recorder.call(index):
            # The asyncio tasks that an HTTP client starts are not the strategy's leftovers.
            return await track_child_tasks(None, partial(call, task))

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
    left_running = 0
    stop_watching = watch_new_tasks()
    try:
        try:
            async with recording:
                recorder.watch_rates(settings(strategy, options).get("rate"))
                results = await track_child_tasks(
                    started, partial(start, strategy, wrapped, options)
                )
        except Exception:
            if not recorder.calls:
                raise
        left_running = sum(not (task.done() or task.cancelling()) for task in started)
        await _let_leftovers_run(started, recorder, total)
    except (asyncio.CancelledError, KeyboardInterrupt) as stop:
        stop.add_note("What was recorded up to here is in pact_lesson.last_record().")
        raise
    finally:
        stop_watching()
        run = recording.run
        run = replace(
            run,
            name=describe(strategy, options),
            total=total,
            labels=_names(tasks) if isinstance(tasks, list) else (),
            results=results if run.error is None else results_so_far(run.error) or None,
            concurrency=workers,
            left_running=left_running,
            taken=wrapped.taken() if isinstance(wrapped, TaskList) else (),
        )
        _last[:] = [run]
    return run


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
    """The functions' names, unless all are the same. Arguments are left out: they may be secret."""
    names = tuple(map(name_of, tasks))
    return names if len(set(names)) > 1 else ()
