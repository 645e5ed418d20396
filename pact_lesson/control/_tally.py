"""How a job's tasks have ended so far, for deciding to give up and for saying what was done."""

import asyncio
from collections.abc import Mapping
from typing import Any, cast

from ._activity import current
from ._group import Group, stray
from .arguments import whole
from .errors import Unfinished, add_note, described


class Tally:
    """Counts how tasks end, and attaches `results`, if any, to the error that stops the job."""

    def __init__(
        self,
        group: Group,
        results: Mapping[int, Any] | None,
        failures_in_a_row: int | None = None,
    ) -> None:
        if failures_in_a_row is not None:
            whole("failures_in_a_row", failures_in_a_row)
            if group.fail_fast:
                raise ValueError("failures_in_a_row needs fail_fast=False, or the first one stops")
        group.before_raising = self._explain
        self._group, self._results = group, results
        self._most_in_a_row, self._in_a_row = failures_in_a_row, 0
        self._finished = 0
        self._cancelled: set[int] = set()
        self._culprit: tuple[int, Exception] | None = None

    def succeeded(self) -> None:
        self._finished += 1
        self._in_a_row = 0

    def failed(self, index: int, error: BaseException) -> Exception:
        """Return the error to record for a task. Re-raise Ctrl-C or a cancellation by the job."""
        if isinstance(error, Exception):
            return error
        if isinstance(error, asyncio.CancelledError) and not self._group.stopping:
            cast(asyncio.Task[None], asyncio.current_task()).uncancel()
            return stray(f"Task {index}", error)
        if self._group.pause is None or _was_called():
            self._cancelled.add(index)
        raise error

    def too_many_failures(self) -> bool:
        """Count one more failure, and say whether that makes `failures_in_a_row`."""
        self._in_a_row += 1
        return self._in_a_row == self._most_in_a_row

    def give_up(self, index: int, error: Exception) -> None:
        """Stop the job with this task's error."""
        if not self._group.stopping:
            self._culprit = index, error
            if self._in_a_row == self._most_in_a_row:
                add_note(error, f"{self._in_a_row} tasks in a row have failed.")
        self._group.fail(error)

    def _explain(self, error: BaseException) -> None:
        if self._culprit and self._culprit[1] is error:
            others = f"{self._finished} finished and {len(self._cancelled)} were cancelled"
            index, self._culprit = self._culprit[0], None
            add_note(error, f"Task {index} failed (counting from 0). Of the others, {others}.")
        if self._results is not None:
            vars(error)["_results_so_far"] = results = _in_order(self._results, self._cancelled)
            has_results = any(result is not error for result in self._results.values())
            if has_results and isinstance(error, Exception) and not self._group.fail_fast:
                raise Unfinished(f"The job was stopped by {described(error)}", results) from error


def _was_called() -> bool:
    """Whether the task that just ended was ever called, or only waited for its first slot."""
    activity = current.get()  # walk outwards to the attempt, directly inside the pool's worker
    while activity and not (activity.outer and activity.outer.pause):
        activity = activity.outer
    return not (activity and activity.first_try and activity.waiting)


def _in_order(results: Mapping[int, Any], cancelled: set[int]) -> list[Any]:
    unsure, never = Unfinished("Cancelled, and may have happened"), Unfinished("Never started")
    indexes = range(max([-1, *results, *cancelled]) + 1)
    return [results.get(index, unsure if index in cancelled else never) for index in indexes]
