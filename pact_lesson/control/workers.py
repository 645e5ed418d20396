"""The worker loop behind `pool` and `stream`."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Sized
from contextlib import asynccontextmanager
from typing import Generic

from .arguments import T, Task, check_tasks, not_a_task, whole
from .attempts import Attempts
from .crew import Crew
from .sources import Feed, close

Tasks = Iterable[Task[T]] | AsyncIterable[Task[T]]
Deliver = Callable[[int, T | None, Exception | None], None]


class Workers(Generic[T]):
    """Workers that each take the next task the moment they are free."""

    def __init__(
        self, tasks: Tasks[T], concurrency: int, attempts: Attempts, fail_fast: bool
    ) -> None:
        self.count = whole("concurrency", concurrency)
        self._source: object = tasks
        self._attempts = attempts
        self._fail_fast = fail_fast
        self._jobs: Iterator[tuple[int, Task[T]]] = iter(())
        self._feed: Feed[Task[T]] | None = None
        if isinstance(tasks, list | tuple):
            check_tasks(tasks)  # these can be checked whole, before anything starts
        if isinstance(tasks, AsyncIterable):
            self._feed = Feed(tasks, self.count)
        else:
            self._source = items = iter(tasks)
            self._jobs = enumerate(items)
            if isinstance(tasks, Sized):
                self.count = min(self.count, max(len(tasks), 1))

    @asynccontextmanager
    async def running(
        self, deliver: Deliver[T], room: asyncio.Semaphore | None = None
    ) -> AsyncIterator[Crew]:
        """Work while the block lasts. A worker needs a unit of `room` to take a task."""
        crew = Crew(self._fail_fast)
        try:
            async with crew:
                if self._feed:
                    crew.start(self._read, crew, self._feed)
                for _ in range(self.count):
                    crew.start(self._work, crew, deliver, room)
                yield crew
        finally:
            try:
                await close(self._source)
            except Exception as error:
                if crew.error is None:
                    raise
                crew.error.add_note(f"Closing the source also raised {error!r}")

    async def _work(self, crew: Crew, deliver: Deliver[T], room: asyncio.Semaphore | None) -> None:
        attempts, feed, jobs, stopped = self._attempts, self._feed, self._jobs, crew.over.done
        while not stopped():
            if room:
                await room.acquire()
                if crew.owner and crew.owner.cancelling():
                    await asyncio.sleep(0)  # let the reader act on it before we start more
            try:
                job = await feed.next() if feed else next(jobs, None)
            except Exception as error:
                return self._source_broke(crew, error)
            if job is None or stopped():
                return
            index, task = job
            if not callable(task):
                raise not_a_task(index, task)
            try:
                value = await (task() if attempts.plain else attempts.run(task, stopped))
            except (Exception, asyncio.CancelledError) as error:
                attempts.heed(error)
                failure = crew.failed(index, error)
                if not crew.fail_fast:
                    deliver(index, None, failure)
            else:
                crew.finished += 1
                deliver(index, value, None)

    async def _read(self, crew: Crew, feed: Feed[Task[T]]) -> None:
        try:
            await feed.run()
        except Exception as error:
            self._source_broke(crew, error)

    def _source_broke(self, crew: Crew, error: Exception) -> None:
        if crew.fail_fast or crew.over.done():
            crew.stop(error)
        elif crew.error is None:
            crew.error = error  # raised once the tasks already taken have ended
