"""A Run's calls as columns, with each one's attempt, worker and explanation."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import get_args

import numpy as np

from ...i18n import Message, filled, say
from ...simulation.runs.run import QuotaWindow, Run, Status
from ...simulation.runs.wording import Label, by_period
from .parts import Floats, Series, floats

STATUSES: tuple[str, ...] = get_args(Status)


@dataclass
class Calls:
    """A run's calls, as parallel arrays sorted by start time. Unknown values are NaN."""

    task: Floats
    start: Floats
    end: Floats
    status: Floats  # an index into STATUSES
    attempt: Floats
    worker: Floats
    ready: Floats  # when its wait began
    arrived: Floats
    done: Floats
    nth: Floats
    since: Floats
    note: Floats  # an index into `notes`
    notes: list[Label]  # an error's message, or a Message that lacks the call's `nth` and `since`

    def having(self, status: str) -> np.ndarray:
        return np.flatnonzero(self.status == STATUSES.index(status))

    def tasks_done(self, done: Floats) -> Series:
        """How many tasks are done at each moment, if each call's work is done at these times."""
        first = np.full(int(self.task.max(initial=0)) + 1, np.inf)
        np.fmin.at(first, self.task.astype(int), done)
        return Series.counting(first[np.isfinite(first)])

    def first_refusal(self) -> int | None:
        """The index of the first refused call. Cancelled calls don't count: they got no reply."""
        refused = self.having("refused")
        times = np.fmin(self.arrived[refused], self.end[refused])  # an arrival may be unknown
        return int(refused[np.argmin(times)]) if len(refused) else None

    def explain(self, call: int) -> Label:
        note = self.notes[int(self.note[call])]
        if isinstance(note, str):
            return note
        return filled(note, nth=int(self.nth[call]), since=float(self.since[call]))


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

    places = {text: place for place, text in enumerate(dict.fromkeys(error))}
    notes: list[Label] = list(places)
    note, arrivals = floats([places[text] for text in error]), floats(arrived)
    nth, since = (floats([pair[part] if pair else np.nan for pair in over]) for part in (0, 1))
    if window := run.window:
        changes_at, later = run.load.change or (np.inf, 0)
        note = np.where(np.isnan(nth), note, len(notes) + (arrivals >= changes_at))
        notes += [_over_quota(window, n, bool(run.load.everyone)) for n in (window.calls, later)]
    return Calls(
        task=tasks,
        start=starts,
        end=ends,
        status=floats(list(map(STATUSES.index, status))),
        attempt=attempt,
        worker=floats(caller) if run.worker_names else _workers(caller, starts, ends),
        ready=ready,
        arrived=arrivals,
        done=floats(done),
        nth=nth,
        since=since,
        note=note,
        notes=notes,
    )


def _workers(callers: Sequence[int], start: Floats, end: Floats) -> Floats:
    """Each call's worker row. A worker is an asyncio.Task, and its row is reused once it ends."""
    _, first, caller = np.unique(np.array(callers, int), return_index=True, return_inverse=True)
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


def _over_quota(window: QuotaWindow, calls: float, shared: bool) -> Message:
    """Why the service refused a call."""
    if window.kind == "token-bucket":
        quota = by_period(
            window.per,
            say("{calls:,} each second"),
            say("{calls:,} each minute"),
            say("{calls:,} each hour"),
            say("{calls:,} each {per:g} s"),
        )
        ours = say(
            "No token was left for arrival number {nth:,} since the bucket was full at "
            "{since:.2f} s. The bucket gains {quota}."
        )
        anyones = say(
            "No token was left for arrival number {nth:,}, counting other clients, since "
            "the bucket was full at {since:.2f} s. The bucket gains {quota}."
        )
    else:
        if window.kind == "fixed":
            quota = by_period(
                window.per,
                say("{calls:,} in each whole second"),
                say("{calls:,} in each whole minute"),
                say("{calls:,} in each whole hour"),
                say("{calls:,} in each whole {per:g} s"),
            )
        else:
            quota = by_period(
                window.per,
                say("{calls:,} in any second"),
                say("{calls:,} in any minute"),
                say("{calls:,} in any hour"),
                say("{calls:,} in any {per:g} s"),
            )
        ours = say("It was arrival number {nth:,} since {since:.2f} s, and the quota is {quota}.")
        anyones = say(
            "It was arrival number {nth:,} since {since:.2f} s, counting other clients, "
            "and the quota is {quota}."
        )
    return filled(anyones if shared else ours, quota=filled(quota, calls=calls))
