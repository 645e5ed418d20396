"""A Run's calls as columns, with each one's attempt, worker and explanation."""

import heapq
from dataclasses import dataclass
from operator import itemgetter
from typing import get_args

import numpy as np

from ...simulation.runs.run import Run, Status, period
from .parts import Floats, floats

STATUSES: tuple[str, ...] = get_args(Status)
WHY = {
    "sliding": "the {nth} arrival since {since} s, and the quota is {calls} in any {per}",
    "fixed": "the {nth} arrival since {since} s, and the quota is {calls} in each whole {per}",
    "token-bucket": (
        "no token was left for the {nth} arrival since the bucket was full at {since} s; "
        "it gains {calls} each {per}"
    ),
}


@dataclass
class Calls:
    """In the order of their starts. What isn't known is NaN."""

    task: Floats
    start: Floats
    end: Floats
    status: Floats  # a place in STATUSES
    attempt: Floats
    worker: Floats
    ready: Floats  # when its wait began
    arrived: Floats
    done: Floats
    nth: Floats
    since: Floats
    note: Floats  # a place in `notes`
    notes: list[str]  # `{nth}` and `{since}` stand for a call's own, where it has them

    def having(self, status: str) -> np.ndarray:
        return np.flatnonzero(self.status == STATUSES.index(status))

    def first_refusal(self) -> int | None:
        """Not a cancelled call, whose refusal nobody saw."""
        refused = self.having("refused")
        times = np.fmin(self.arrived[refused], self.end[refused])  # an arrival may be unknown
        return int(refused[np.argmin(times)]) if len(refused) else None

    def explain(self, call: int) -> str:
        note = self.notes[int(self.note[call])]
        if np.isnan(self.nth[call]):
            return note
        return note.format(nth=ordinal(int(self.nth[call])), since=f"{self.since[call]:.2f}")


def calls_of(run: Run) -> Calls:
    task, start, end, status = (list(map(itemgetter(part), run.spans)) for part in range(4))
    caller, arrived, done, error, over = run.details
    tasks, starts, ends = floats(task), floats(start), floats(end)

    # A wait begins where the previous attempt ended or, for a first one, when the task was taken.
    by_task = np.argsort(tasks, kind="stable")
    again = np.diff(tasks[by_task], prepend=-1) == 0
    place = np.arange(len(tasks))
    attempt, ready = np.empty(len(tasks)), starts.copy()
    attempt[by_task] = 1 + place - np.maximum.accumulate(np.where(again, 0, place))
    listed = tasks < len(run.taken)
    ready[listed] = floats(run.taken)[tasks[listed].astype(int)]
    ready[by_task[again]] = np.roll(ends[by_task], 1)[again]

    texts = list(error)
    if window := run.window:
        why = WHY[window.kind].replace("{per}", period(window.per))
        if run.load.everyone:
            why = why.replace(" arrival ", " arrival, ours or theirs, ")
        changes_at, later = run.load.change or (np.inf, 0)
        before, after = (why.replace("{calls}", f"{n:,}") for n in (window.calls, later))
        for call in (call for call, numbers in enumerate(over) if numbers):
            texts[call] = before if (arrived[call] or 0) < changes_at else after
    notes = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    nth, since = (floats([pair[part] if pair else np.nan for pair in over]) for part in (0, 1))
    return Calls(
        task=tasks,
        start=starts,
        end=ends,
        status=floats(list(map(STATUSES.index, status))),
        attempt=attempt,
        worker=_workers(np.array(caller, dtype=int), starts, ends),
        ready=ready,
        arrived=floats(arrived),
        done=floats(done),
        nth=nth,
        since=since,
        note=floats([notes[text] for text in texts]),
        notes=list(notes),
    )


def _workers(caller: np.ndarray, start: Floats, end: Floats) -> Floats:
    """A worker is an asyncio.Task. One that has ended leaves its row to the next, as in batches."""
    _, first, caller = np.unique(caller, return_index=True, return_inverse=True)
    last = np.zeros(len(first))
    np.maximum.at(last, caller, end)
    return lanes(start[first], last)[caller]


def lanes(start: Floats, end: Floats) -> Floats:
    """For each interval, in the order of their starts, the first row that is free."""
    rows: list[int] = []
    busy: list[tuple[float, int]] = []
    free: list[int] = []
    for begins, ends in zip(start.tolist(), end.tolist(), strict=True):
        while busy and busy[0][0] <= begins + 1e-8:
            heapq.heappush(free, heapq.heappop(busy)[1])
        rows.append(heapq.heappop(free) if free else len(busy))
        heapq.heappush(busy, (ends, rows[-1]))
    return floats(rows)


def ordinal(n: int) -> str:
    endings = {} if n % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{n:,}{endings.get(n % 10, 'th')}"
