"""A pool that saves each outcome as it comes, and next time does only what is left."""

import asyncio
import inspect
import json
import os
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Iterable, Iterator
from contextlib import aclosing, closing, suppress
from functools import partial
from hashlib import blake2b
from typing import Any, TypeVar

from . import _results_file
from ._activity import Pause
from ._context import in_own_context
from ._ctrl_c import at_ctrl_c
from ._group import Group
from ._jobs import Jobs, close
from ._results_file import FilePath, Writer
from ._tally import Tally
from ._values import from_json, to_json
from .arguments import Task
from .errors import BadItem, Misuse, UnsavedResult, described
from .limits import Limiter, check_limits, with_limits
from .report import Report
from .retry import Retry, hopeless

Item = TypeVar("Item")
DONE, FAILED, MET = range(3)  # DONE or FAILED in the file; MET once this run has seen it
_canonical = json.JSONEncoder(sort_keys=True).encode


async def resumable(
    function: Callable[[Item], Awaitable[object]],
    items: Iterable[Item] | AsyncIterable[Item],
    path: FilePath,
    concurrency: int,
    *,
    rate: Limiter | None = None,
    retry: Retry | None = None,
    timeout: float | None = None,
    failures_in_a_row: int | None = 20,
    progress: Callable[[Report], object] | None = None,
) -> Report:
    """Call `function(item)` for each item that the file at `path` doesn't hold as done.

    Each outcome is saved as it comes, and then `progress` gets the report so far. Ctrl-C lets
    the open calls finish. A job that has to stop returns a report that isn't `complete`.
    """
    _check(function, items, path, progress)
    check_limits(rate, retry, timeout)
    report, group = Report(), Group(fail_fast=False, pause=Pause())
    left = _Left(function, items, report)
    jobs = Jobs(left, concurrency, group)
    tally = Tally(group, None, failures_in_a_row)

    async def run(file: Writer, index: int, task: Task[object]) -> None:
        item, failed_before = left.open[index]
        trouble: Exception | None
        try:
            result = await with_limits(task, rate=rate, retry=retry, timeout=timeout)
        except BaseException as raised:
            trouble = tally.failed(index, raised)
            file.add({"item": item, "error": described(trouble)})
            report.failed += 1
        else:
            trouble = _save(file, item, result)
            report.done += 1
        del left.open[index]
        if trouble is None:
            tally.succeeded()
        else:
            report.note(trouble)
            if hopeless(trouble):
                group.fail(trouble)
            # Items that failed before don't count: they come first, and would stop every rerun.
            elif not failed_before and tally.too_many_failures():
                stop(f"{failures_in_a_row} items in a row went wrong")
        if file.was_changed and not group.stopping:
            group.fail(OSError(f"{path} was changed while the job ran, so it may lack outcomes"))
        if progress:
            progress(report)

    async def worker(file: Writer) -> None:
        async for index, task in jobs:
            try:
                await in_own_context(run(file, index, task))
            except Exception as error:  # from writing the file, or from `progress`
                group.fail(error)

    def stop(why: str) -> None:
        report.stopped = report.stopped or why
        group.stop(cancel_calls=False)

    with closing(Writer(path)) as file:
        left.skip(file.read())
        try:
            with at_ctrl_c(partial(stop, "it was interrupted")):
                async with group:
                    jobs.share(partial(worker, file))
                    await group.wait()
        except Misuse:
            raise
        except Exception as error:
            report.stopped, report.error = described(error), error
    # If every item has ended, a request to stop changed nothing.
    if left.exhausted and not (left.open or report.error or file.was_changed):
        report.stopped, report.complete = "", not report.failed
    return report


def saved(path: FilePath) -> Iterator[tuple[Any, Any]]:
    """`(item, result)` for each item that is done, in the order in which they finished."""
    for record in _results_file.read(path):
        if "result" in record:
            yield from_json(record["item"]), from_json(record["result"])


class _Left:
    """Yields a task for each item that is not done yet, skipping duplicates."""

    def __init__(
        self, function: Callable[[Any], Awaitable[object]], items: Any, report: Report
    ) -> None:
        self._function, self._items, self._report = function, items, report
        self._known: dict[bytes, int] = {}
        self.open: dict[int, tuple[Any, bool]] = {}  # the item as JSON, and if it failed before
        self.exhausted = False

    def skip(self, records: Iterable[dict[str, Any]]) -> None:
        for record in records:
            if self._known.get(key := _key(record["item"])) != DONE:
                self._known[key] = DONE if "result" in record else FAILED

    async def __aiter__(self) -> AsyncGenerator[Task[object], None]:
        index = 0
        async with aclosing(_each(self._items)) as items:
            async for item in items:
                try:
                    form = to_json(item)  # now, because the function may change the item
                    key = _key(form)
                except (TypeError, ValueError, RecursionError) as error:
                    raise BadItem(
                        f"An item was refused before its call: {error}. Give ids, or tuples or "
                        "dicts of plain values, and look up the rest in the function."
                    ) from None
                state, self._known[key] = self._known.get(key), MET
                if state == DONE:
                    self._report.done += 1
                elif state != MET:
                    self.open[index] = form, state == FAILED
                    index += 1
                    yield partial(self._function, item)
        self.exhausted = True


async def _each(items: Iterable[Item] | AsyncIterable[Item]) -> AsyncGenerator[Item, None]:
    try:
        if isinstance(items, AsyncIterable):
            async for item in items:
                yield item
        else:
            for number, item in enumerate(items, start=1):
                yield item
                if number % 1000 == 0:  # a long run of done items must not hold up the open calls
                    await asyncio.sleep(0)
    finally:
        await close(items)


def _key(form: object) -> bytes:
    """A digest, so that each item takes the same memory, however large it is."""
    return blake2b(_canonical(form).encode(), digest_size=16).digest()


def _save(file: Writer, item: object, result: object) -> UnsavedResult | None:
    """Save the result, or its repr if JSON can't hold it, so that the call is not repeated."""
    try:
        form = to_json(result)
    except (TypeError, ValueError, RecursionError) as error:
        text = object.__repr__(result)
        with suppress(Exception):
            text = repr(result)
        file.add({"item": item, "result": text, "unsaved": True})
        return UnsavedResult(
            f"The item is done, but {error}. Its repr was saved. Return plain values, or nothing."
        )
    file.add({"item": item, "result": form})
    return None


def _check(function: object, items: object, path: object, progress: object) -> None:
    if not callable(function):
        raise TypeError(f"function must be an async function of one item, not {function!r}")
    if isinstance(items, str | bytes) or not isinstance(items, Iterable | AsyncIterable):
        raise TypeError(f"items must be a list, a generator or the like, not {items!r}")
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must name the file of results, not {path!r}")
    if progress is not None and (not callable(progress) or inspect.iscoroutinefunction(progress)):
        raise TypeError(f"progress must be an ordinary function of the report, not {progress!r}")
