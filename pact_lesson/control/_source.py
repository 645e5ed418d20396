"""One numbered iterator over the tasks, for all the workers to share."""

import asyncio
import itertools
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from contextvars import copy_context
from typing import Generic, Self

from ._group import Group
from .arguments import T, Task, check_tasks, not_a_task

Tasks = Iterable[Task[T]] | AsyncIterable[Task[T]]


class Source(Generic[T]):
    """Gives `(index, task)`, reading the user's iterable only when a worker asks."""

    def __init__(self, tasks: Tasks[T], group: Group) -> None:
        if isinstance(tasks, list | tuple):
            check_tasks(tasks)  # these can be checked whole, before anything starts
        self._tasks = tasks
        self._items = None if isinstance(tasks, AsyncIterable) else self._each(iter(tasks))
        self._group = group
        self._count = 0
        self.taken: dict[int, Task[T]] | None = None  # each task goes in here, if it is set
        self.reader: asyncio.Task[None] | None = None  # of an async iterable
        self._context = copy_context()  # a plain iterable runs in this, whichever worker reads it
        self._wanted: asyncio.Queue[None] = asyncio.Queue()
        self._ready: asyncio.Queue[tuple[int, Task[T]] | None] = asyncio.Queue()

    def open(self) -> None:
        self._owner = asyncio.current_task()
        if isinstance(self._tasks, AsyncIterable):
            self.reader = self._group.start(self._read, self._tasks)

    def close(self) -> None:
        """An async iterable is closed by its reader."""
        if self._items:
            self._context.run(self._items.close)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> tuple[int, Task[T]]:
        # Tasks that never pause must not keep the loop, or a cancellation, waiting.
        if self._count % 100 == 99 or (self._owner and self._owner.cancelling()):
            await asyncio.sleep(0)
        if self._group.stopping:
            raise StopAsyncIteration
        if self._items:
            job = self._context.run(next, self._items, None)
        else:
            self._wanted.put_nowait(None)
            job = await self._ready.get()
        if job is None or self._group.stopping:
            self._ready.put_nowait(None)  # pass the end marker on to the next worker
            raise StopAsyncIteration
        self._count += 1
        return job

    def _note(self, index: int, task: Task[T]) -> None:
        if not callable(task):
            raise not_a_task(index, task)
        if self.taken is not None:
            self.taken[index] = task

    def _each(self, items: Iterable[Task[T]]) -> Generator[tuple[int, Task[T]]]:
        try:
            for job in enumerate(items):
                if self.taken is not None or not callable(job[1]):
                    self._note(*job)
                yield job
        finally:
            if isinstance(items, Generator):
                items.close()

    async def _read(self, source: AsyncIterable[Task[T]]) -> None:
        # A single asyncio.Task reads the source, which may hold a timeout or TaskGroup tied to it.
        indexes = itertools.count()
        try:
            await self._wanted.get()
            async for task in (source := aiter(source)):
                self._note(index := next(indexes), task)
                self._ready.put_nowait((index, task))
                if self._group.stopping:  # the source swallowed its cancellation
                    break
                await self._wanted.get()
        finally:
            self._ready.put_nowait(None)
            await close(source)


async def close(source: object) -> None:
    """Run a generator's `finally` now, instead of whenever it is collected."""
    if isinstance(source, Generator):
        source.close()
    if isinstance(source, AsyncGenerator):
        await source.aclose()
