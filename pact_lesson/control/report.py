"""How far a resumable job has got, and what went wrong."""

import textwrap
from collections import Counter

from .errors import described
from .replies import status_of

SHOWN = 3  # kinds of error


class Report:
    """`done` includes the items that earlier runs did. `failed` is for this run."""

    def __init__(self) -> None:
        self.done = self.failed = 0
        self.complete = False  # every item is done
        self.stopped = ""  # why the job stopped before its end, if it did
        self.error: Exception | None = None  # the error that stopped it, if one did
        self._counts: Counter[object] = Counter()
        self._examples: dict[object, str] = {}

    def note(self, error: Exception) -> None:
        # Group by type and status. Messages often name the item, so they would all differ.
        kind = type(error), status_of(error)
        self._counts[kind] += 1
        if kind not in self._examples:
            self._examples[kind] = textwrap.shorten(described(error), 300)

    def __repr__(self) -> str:
        lines = [f"{self.done:,} done, {self.failed:,} failed."]
        if self.complete:
            lines = [f"All {self.done:,} done."]
        if self.stopped:
            lines[0] += f" Stopped early: {self.stopped.rstrip('.')}. Run it again to go on."
        for kind, count in self._counts.most_common(SHOWN):
            lines.append(f"  {count:,} x {self._examples[kind]}")
        if len(self._counts) > SHOWN:
            lines.append("  The other errors are in the file of results.")
        return "\n".join(lines)
