"""Tasks that find more tasks."""

import asyncio
from dataclasses import dataclass

from ...i18n import say, say_counted
from ..cases import SEVEN
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding
from ..rules import ALL_DONE, calls, limits, outcome
from ..script import Scripted
from ..values import numbered


@dataclass(frozen=True, repr=False)
class Site(Scripted):
    """Every page can be reached from page 0, and some by several links."""

    count: int

    handle = "site"

    @property
    def size(self) -> int:
        return self.count

    async def links(self, page: int) -> list[int]:
        if page not in range(self.count):
            raise TypeError(f"links takes the number of a page, not {page!r}")
        with self.recorder.call(page):
            await asyncio.sleep(SEVEN[page % len(SEVEN)])
        return [link for link in (0, *range(2 * page + 1, 2 * page + 4)) if link < self.count]


async def _crawl(site: Site, concurrency: int) -> int:
    queue: asyncio.Queue[int] = asyncio.Queue()
    queue.put_nowait(0)
    seen = {0}

    async def worker() -> None:
        while True:
            page = await queue.get()
            for link in await site.links(page):
                if link not in seen:
                    seen.add(link)
                    queue.put_nowait(link)
            queue.task_done()

    async with asyncio.TaskGroup() as group:
        workers = [group.create_task(worker()) for _ in range(concurrency)]
        await queue.join()
        for each in workers:
            each.cancel()
    return len(seen)


def _site(count: int, concurrency: int) -> Case:
    about = say_counted("{count} page", "{count} pages", count=count)
    return Case((about,), Site(count), {"concurrency": concurrency}, twists=count < 3)


def _each_page_once(trial: CaseResult) -> Finding | None:
    text = say(
        "Several pages link to it. Every page, also page 0, must count as seen from the moment "
        "when it is known, and not only when it has been read.",
        id="seen-when-found",
    )
    return (finding := calls.repeated(trial)) and finding.and_says(text)


crawl = exercise(
    _crawl,
    [_site(*each) for each in ((9, 3), (12, 1), (20, 2), (60, 5), (30, 20), (1, 3))],
    rules=(calls.too_many, _each_page_once, *ALL_DONE, outcome.results, limits.too_slow),
    row_names=numbered(say_counted("page {rows}", "pages {rows}")),
)
