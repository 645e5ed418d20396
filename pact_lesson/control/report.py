"""How far a resumable job has got, and what went wrong."""

import reprlib
import textwrap
import traceback
from collections import Counter
from typing import Any

from ._blame import own_frames
from ._reply import status_of
from .errors import described

SHOWN = 10  # kinds of error


class Report:
    """`done` includes the items that earlier runs did. `failed` and `errors` are for this run."""

    def __init__(self) -> None:
        self.done = 0
        self.errors: list[tuple[Any, Exception]] = []  # each failed item, with its exception
        self.unsaved = 0  # the items in the file that were called, but have no result there
        self.why_unsaved = ""
        self.unfinished = 0  # the items whose tasks had begun, and were cancelled by a stop
        self.complete = False  # every item is done, and every result can be given back
        self.stopped = ""  # why the job stopped before its end, if it did
        self.error: Exception | None = None  # the error that stopped it, if one did
        self._counts: Counter[object] = Counter()
        self._examples: dict[object, tuple[Any, Exception]] = {}

    @property
    def failed(self) -> int:
        return len(self.errors)

    def note_failure(self, item: object, error: Exception) -> None:
        self.errors.append((item, error))
        # Messages often name the item, so they would all differ. The line tells two bugs apart.
        lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
        kind = type(error), status_of(error) or tuple(lines[-1:])
        self._counts[kind] += 1
        self._examples.setdefault(kind, (item, error))

    def __repr__(self) -> str:
        unsaved = f", {self.unsaved:,} unsaved" if self.unsaved else ""
        lines = [f"{self.done:,} done, {self.failed:,} failed{unsaved}."]
        if self.complete:
            lines = [f"All {self.done:,} done."]
        if self.stopped:
            lines[0] += f" Stopped early: {self.stopped.rstrip('.')}."
            if self.error is not None or self.why_unsaved:
                lines[0] += " When that is put right, run it again."
            else:
                lines[0] += " Run it again to go on."
        if self.unfinished:
            lines.append(
                f"  {self.unfinished:,} had begun and were cancelled. They will start again."
            )
        if self.unsaved:
            lines.append(self._about_the_unsaved())
        for kind, count in self._counts.most_common(SHOWN):
            item, error = self._examples[kind]
            lines.append(f"  {count:,} x {_with_traceback(error)}")
            lines.append(f"    The first such item: {reprlib.repr(item)}")
        if len(self._counts) > SHOWN:
            lines.append("  The other errors are in report.errors, and in the file of results.")
        if self.error is not None and not any(self.error is each for _, each in self.errors):
            lines.append(f"  {_with_traceback(self.error)}")
        return "\n".join(lines)

    def _about_the_unsaved(self) -> str:
        why = f" ({self.why_unsaved})" if self.why_unsaved else ""
        return (
            f"  An unsaved item was called, but the file has only the repr of its result{why}.\n"
            '  To call it again, make the function return plain data and pass unsaved="redo".\n'
            '  To count it as done, with that repr as its result, pass unsaved="accept".'
        )


def _with_traceback(error: Exception) -> str:
    """Only the user's own lines, since a client's are many and say nothing about the bug."""
    frames = own_frames(error)
    while isinstance(error, ExceptionGroup):
        frames += own_frames(error := error.exceptions[0])
    lines = textwrap.indent("".join(traceback.format_list(frames)), "  ")
    return f"{textwrap.shorten(described(error), 300)}\n{lines}".rstrip()
