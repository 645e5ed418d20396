"""A pool that saves each outcome as it comes, and next time does only what is left."""

import asyncio
import inspect
import itertools
import logging
import os
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Iterable
from contextlib import aclosing, closing, suppress
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar

from ._driver import GRACE, Driver
from ._ledger import Ledger, State, check_items, form_and_key
from ._results_file import FilePath, Record, Writer
from ._signals import stopping_at_signals
from ._source import close
from ._values import to_json
from .arguments import Task
from .errors import Misuse, described
from .limits import Limiter, Limits
from .report import Report
from .retry import Retry

Item = TypeVar("Item")
log = logging.getLogger(__package__)
_reports: dict[str, Report] = {}  # of the runs that have not returned theirs, by their files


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
    version: object = None,
    unsaved: Literal["redo", "accept"] | None = None,
) -> Report:
    """Call `function(item)` for each item that the file at `path` doesn't hold as done.

    Each outcome is saved as it comes, and then `progress` gets the report so far. A job that has
    to stop returns a report that isn't `complete`. At Ctrl-C or SIGTERM, the tasks that have begun
    finish, and then the program ends.

    `version` is whatever else the results depend on, such as a prompt. A file keeps to one.
    `unsaved` says what to do with the items whose results an earlier run couldn't save.
    """
    _check(function, items, path, progress, unsaved)
    try:
        job_version = to_json(version)
    except TypeError as error:
        raise TypeError(f"version must be plain data, such as a string: {error}") from None
    job = _Job(function, items, progress, redo_unsaved=unsaved == "redo")
    limits = Limits(rate, retry, timeout)
    driver = Driver(job.tasks(), concurrency, limits, job.save, False, failures_in_a_row)
    async with stopping_at_signals(partial(job.interrupt, driver)):
        with closing(Writer(path, job_version)) as file:
            ledger = Ledger(file.read())
            for record in ledger.accept_the_unsaved() if unsaved == "accept" else ():
                file.add(record)
            _reports[name := os.path.abspath(path)] = job.report
            try:
                await job.run(driver, file, ledger)
            finally:
                if job.was_interrupted:
                    log.warning("%s: %s", path, job.report)
    _reports.pop(name, None)
    return job.report


def last_report(path: FilePath) -> Report:
    """The report of the latest run on this file, if that run didn't get to return it."""
    if (report := _reports.get(os.path.abspath(path))) is None:
        raise LookupError(f"No run on {path} has been interrupted since the last one that ended.")
    return report


class _OpenItem(NamedTuple):
    item: object
    form: Any  # as JSON, from before the call
    key: bytes


class _Job:
    """Gives the driver a task for each item that is left, and saves the outcomes."""

    def __init__(
        self,
        function: Callable[[Any], Awaitable[object]],
        items: Any,
        progress: Callable[[Report], object] | None,
        redo_unsaved: bool,
    ) -> None:
        self._function, self._items, self._progress = function, items, progress
        self._redo_unsaved = redo_unsaved
        self._open: dict[int, _OpenItem] = {}
        self._has_met_all = self.was_interrupted = False
        self.report = Report()

    async def run(self, driver: Driver[object], file: Writer, ledger: Ledger) -> None:
        self._driver, self._file, self._ledger, report = driver, file, ledger, self.report
        report.unsaved = len(ledger.unsaved)
        try:
            async with driver:
                await driver.wait()
        except Misuse:
            raise
        except Exception as error:
            report.stopped = report.stopped or driver.tally.gave_up_because or described(error)
            report.error = error
        except BaseException:
            self.was_interrupted, report.stopped = True, "it was interrupted"
            raise
        finally:
            report.unfinished = len(driver.tally.cancelled)
        # If every item has ended, a request to stop changed nothing.
        is_broken = file.was_changed or (report.error and not driver.tally.gave_up_because)
        if self._has_met_all and not (self._open or is_broken):
            report.stopped, report.error = "", None
            report.complete = not (report.failed or report.unsaved)
        if self._progress and not is_broken:  # the last items may have been done already
            self._progress(report)

    async def tasks(self) -> AsyncGenerator[Task[object], None]:
        # Items that failed before come last. So new items show quickly whether the job is still
        # broken, and a run of items that always fail can't keep it from the rest.
        failed_before, indexes = [], itertools.count()
        async with aclosing(_each(self._items)) as items:
            async for item in items:
                form, key = form_and_key(item)
                key, state = self._ledger.meet(key)
                if state is State.DONE:
                    self.report.done += 1
                elif state is State.FAILED:
                    failed_before.append(_OpenItem(item, form, key))
                elif state is State.NEW or (state is State.UNSAVED and self._redo_unsaved):
                    if state is State.UNSAVED:  # that call may have changed the item
                        form = self._ledger.unsaved[key]["item"]
                    self._open[next(indexes)] = _OpenItem(item, form, key)
                    yield partial(self._function, item)
        for each in failed_before:
            self._open[index := next(indexes)] = each
            self._driver.tally.expected_to_fail.add(index)
            yield partial(self._function, each.item)
        self._has_met_all = True

    def save(self, index: int, result: object, error: Exception | None) -> None:
        (item, form, key), report = self._open[index], self.report
        if error is not None:
            self._file.add({"item": form, "error": described(error)})
            report.note_failure(item, error)
        else:
            record = {"item": form, **self._as_saved(result), **_if_changed(item, form)}
            self._file.add(record)
            self._ledger.note_if_unsaved(key, record)
            report.done += "result" in record
            report.unsaved = len(self._ledger.unsaved)
        del self._open[index]
        if self._file.was_changed and not self._driver.stopping:
            raise OSError("The file of results was changed while the job ran, so it may lack some")
        if self._progress:
            self._progress(report)

    def _as_saved(self, result: object) -> Record:
        try:
            return {"result": to_json(result)}
        except Exception as error:  # not only TypeError: reading an object runs its own code
            # The call is recorded, so that it isn't paid for twice. The next would go the same way.
            self.report.why_unsaved = self.report.why_unsaved or str(error)
            self._stop(self._driver, "a result could not be saved")
        with suppress(Exception):
            return {"unsaved": repr(result)}
        return {"unsaved": object.__repr__(result)}

    def interrupt(self, driver: Driver[object], cancel_calls: bool) -> None:
        if not (self.was_interrupted or cancel_calls):
            log.warning(
                "Stopping. The tasks that have begun may go on for %d s, and open calls will "
                "finish. Interrupt again to stop at once.",
                GRACE,
            )
        self.was_interrupted = True
        self._stop(driver, "it was interrupted", cancel_calls)

    def _stop(self, driver: Driver[object], why: str, cancel_calls: bool = False) -> None:
        if not driver.stopping:
            self.report.stopped = why
        driver.stop(cancel_calls)


def _if_changed(item: object, form: Any) -> Record:
    """Note what the function has made of its item, so that the next run still knows the item."""
    if item is not form:
        with suppress(Exception):  # an item that can't be saved any more is refused in that run
            if (now := to_json(item)) != form:
                return {"became": now}
    return {}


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


def _check(
    function: object, items: object, path: object, progress: object, unsaved: object
) -> None:
    if not callable(function):
        raise TypeError(f"function must be an async function of one item, not {function!r}")
    check_items(items)
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must name the file of results, not {path!r}")
    if progress is not None and (not callable(progress) or inspect.iscoroutinefunction(progress)):
        raise TypeError(f"progress must be an ordinary function of the report, not {progress!r}")
    if unsaved not in (None, "redo", "accept"):
        raise ValueError(f'unsaved must be "redo" or "accept", not {unsaved!r}')
