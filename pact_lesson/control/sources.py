"""Handing the items of one iterable to many workers, only as they ask."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Generator
from typing import Generic

from .arguments import T


async def close(source: object) -> None:
    """Run a generator's `finally` now, instead of whenever it is collected."""
    if isinstance(source, AsyncGenerator):
        await source.aclose()
    elif isinstance(source, Generator):
        source.close()


class Feed(Generic[T]):
    """Numbers the items of an async iterable, and gives each to one worker.

    An async generator can't serve two callers at once, and may hold things that belong to
    the asyncio task it runs in. So `run` alone reads it, and the workers ask.
    """

    def __init__(self, source: AsyncIterable[T], workers: int) -> None:
        self._source = source
        self._workers = workers
        self._wanted = asyncio.Semaphore(0)
        self._items: asyncio.Queue[tuple[int, T] | None] = asyncio.Queue()

    async def next(self) -> tuple[int, T] | None:
        """The next item and its number, or None when the source has ended."""
        self._wanted.release()
        return await self._items.get()

    async def run(self) -> None:
        items = aiter(self._source)
        try:
            index = 0
            await self._wanted.acquire()
            async for item in items:
                self._items.put_nowait((index, item))
                index += 1
                await self._wanted.acquire()
        finally:
            for _ in range(self._workers):
                self._items.put_nowait(None)
            await close(items)
