"""How a job's tasks have ended so far, for deciding to give up and for saying what was done."""

import asyncio
from collections.abc import Mapping
from typing import Any, cast

from ._group import Group, stray
from .arguments import whole
from .errors import NoteWithResults, Unfinished, add_note, described


class Tally:
    """Counts how tasks end, and says so in a note on the error that stops the job."""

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
        self.expected_to_fail: set[int] = set()  # these don't count for `failures_in_a_row`
        self.gave_up_because = ""
        self.cancelled: set[int] = set()
        self._culprit: tuple[int, Exception] | None = None

    def succeeded(self) -> None:
        self._finished += 1
        self._in_a_row = 0

    def failed(self, index: int, error: BaseException, was_called: bool = True) -> Exception:
        """Return the error to record for a task. Re-raise Ctrl-C or a cancellation by the job."""
        if isinstance(error, Exception):
            return error
        if isinstance(error, asyncio.CancelledError) and not self._group.stopping:
            cast(asyncio.Task[None], asyncio.current_task()).uncancel()
            return stray(f"Task {index}", error)
        if was_called:
            self.cancelled.add(index)
        raise error

    def count_failure(self, index: int) -> str | None:
        """Returns a reason to give up, if this task's failure makes `failures_in_a_row`."""
        if index in self.expected_to_fail:
            return None
        self._in_a_row += 1
        is_too_many = self._in_a_row == self._most_in_a_row
        return f"{self._in_a_row} tasks in a row failed" if is_too_many else None

    def give_up(self, index: int, error: Exception, why: str = "") -> None:
        """Stop the job with this task's error."""
        if not self._group.stopping:
            self._culprit, self.gave_up_because = (index, error), why
            if why:
                add_note(error, f"The job stopped, because {why}.")
        self._group.fail(error)

    def _explain(self, error: BaseException) -> None:
        results = [] if self._results is None else _in_order(self._results, self.cancelled)
        counts = f"{self._finished} finished and {len(self.cancelled)} were cancelled"
        if self._culprit and self._culprit[1] is error:
            index, self._culprit = self._culprit[0], None
            text = f"Task {index} failed (counting from 0). Of the others, {counts}."
            add_note(error, NoteWithResults(text, results))
        elif results:
            text = f"Of the job's tasks, {counts}. See results_so_far(error)."
            add_note(error, NoteWithResults(text, results))
        has_results = any(result is not error for result in (self._results or {}).values())
        if has_results and isinstance(error, Exception) and not self._group.fail_fast:
            raise Unfinished(f"The job was stopped by {described(error)}", results) from error


def _in_order(results: Mapping[int, Any], cancelled: set[int]) -> list[Any]:
    unsure, never = Unfinished("Cancelled, and may have happened"), Unfinished("Never started")
    indexes = range(max([-1, *results, *cancelled]) + 1)
    return [results.get(index, unsure if index in cancelled else never) for index in indexes]
