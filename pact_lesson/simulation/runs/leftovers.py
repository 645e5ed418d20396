"""Which asyncio tasks a strategy started, on a loop that has other work too."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

from ...control.arguments import T

_started: ContextVar[set[asyncio.Future[Any]] | None] = ContextVar("started", default=None)


class _TrackingTaskFactory:
    """A task factory that keeps each new task in the current `_started` set until it is done."""

    def __init__(self, usual: Any) -> None:
        self.usual, self.users = usual, 0

    def __call__(self, loop: Any, work: Any, **options: Any) -> Any:
        if self.usual:
            task = self.usual(loop, work, **options)
        else:
            task = asyncio.Task(work, loop=loop, **options)
        if (started := _started.get()) is not None:
            started.add(task)
            task.add_done_callback(started.discard)
        return task


def watch_new_tasks() -> Callable[[], None]:
    """Make `track_child_tasks` work on this loop, until the returned function is called."""
    loop = asyncio.get_running_loop()
    usual = loop.get_task_factory()
    factory = usual if isinstance(usual, _TrackingTaskFactory) else _TrackingTaskFactory(usual)
    factory.users += 1
    loop.set_task_factory(factory)

    def stop() -> None:
        factory.users -= 1
        if not factory.users and loop.get_task_factory() is factory:
            loop.set_task_factory(factory.usual)

    return stop


async def track_child_tasks(started: set[Any] | None, work: Callable[[], Awaitable[T]]) -> T:
    """Await `work()`. `started` holds the unfinished tasks it started, directly or indirectly."""
    token = _started.set(started)
    try:
        return await work()
    finally:
        _started.reset(token)
