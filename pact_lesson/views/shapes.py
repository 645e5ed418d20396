"""A Run as arrays to draw, thinned to what a screen can show however many tasks it has."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from matplotlib.path import Path
from numpy.typing import NDArray

from ..simulation.runs.run import Load, Run, Status

Floats = NDArray[np.float64]
BANDS = 200  # rows beyond this many share a band
COLUMNS = 400
STATUSES = get_args(Status)
RECTANGLE = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY]


@dataclass
class Shapes:
    """Each kind of bar as columns of (row, start, end), and each kind of mark as (row, time)."""

    bars: dict[str, Floats]
    marks: dict[str, Floats]


def shapes(run: Run) -> Shapes:
    row, start, end, status = zip(*run.spans, strict=True) if run.spans else ((), (), (), ())
    calls = np.array([row, start, end], dtype=float)
    kinds = np.fromiter(map(STATUSES.index, status), int)
    bars = {name: calls[:, kinds == code] for code, name in enumerate(STATUSES)}
    marks = {name: bars[name][[0, 2]] for name in STATUSES if name != "succeeded"}

    by_row = calls[:, np.argsort(calls[0], kind="stable")]
    again = np.diff(by_row[0], prepend=-1) == 0
    marks["retry"] = by_row[:2, again]
    # A wait begins where the previous call ended or, for a first call, when the task was taken.
    taken = np.full(run.total, np.inf)
    taken[: len(run.taken)] = run.taken[: run.total]  # a strategy may have added to the list
    since = np.where(again, np.roll(by_row[2], 1), taken[by_row[0].astype(int)])
    bars["waiting"] = np.array([by_row[0], since, by_row[1]])[:, by_row[1] - since > 2e-3]

    never = np.setdiff1d(np.arange(run.total), calls[0])
    bars["never started"] = np.array([never, np.zeros(len(never)), np.full(len(never), np.inf)])
    return Shapes(
        {name: found for name, found in bars.items() if found.size},
        {name: found for name, found in marks.items() if found.size},
    )


def bar_path(bars: Floats, rows: int, until: float, height: float) -> Path:
    """One path for all the bars. In a shared band, those that touch on screen become one."""
    bars = bars[:, bars[1] <= until]
    if not bars.size:
        return Path(np.empty((0, 2)))
    row, start, end = bars[0], bars[1], np.minimum(bars[2], until)
    thickness = max(1, rows / BANDS)
    if rows > BANDS:
        band = (row + 0.5) // thickness
        shift = band * 3 * until  # lays the bands end to end, so one pass merges them all
        order = np.argsort(start + shift)
        band, shift, start = band[order], shift[order], start[order]
        reach = np.maximum.accumulate(end[order] + shift)
        first = np.flatnonzero(start + shift > np.append(-np.inf, reach[:-1] + until / COLUMNS))
        end = reach[np.append(first[1:] - 1, -1)] - shift[first]
        row, start, height = (band[first] + 0.5) * thickness - 0.5, start[first], 1
    top, bottom = row - thickness * height / 2, row + thickness * height / 2
    corners = np.array([[start, end, end, start, start], [top, top, bottom, bottom, top]])
    return Path(corners.T.reshape(-1, 2), np.tile(RECTANGLE, len(row)))


def thin(marks: Floats, rows: int, until: float, down: int) -> Floats:
    """One mark for each cell of a grid, or a crowd of them would hide the bars."""
    cell = marks[0] * down // max(rows, 1) * 1000 + marks[1] * 2 * down // until
    return marks[:, np.unique(cell, return_index=True)[1]]


def steps(load: Load, until: float, average: bool = False) -> tuple[Floats, Floats]:
    """The outline of a load over time, from (0, 0) to (until, 0).

    With more changes than the screen can show, each column shows its peak, or its average.
    """
    times = np.array(load.falls + load.rises)
    change = np.repeat([-1.0, 1.0], [len(load.falls), len(load.rises)])
    order = np.argsort(times, kind="stable")  # at equal times, falls come first
    times, level = np.append(0, times[order]), np.append(0, np.cumsum(change[order]))
    settled = np.append(np.diff(times) > 0, True) & (times <= until)
    times, level = times[settled], level[settled]
    if len(times) > 2 * COLUMNS:
        edges = np.linspace(0, until, COLUMNS + 1)
        if average:
            times = np.append(times, until)
            area = np.append(0, np.cumsum(level * np.diff(times)))
            columns = np.diff(np.interp(edges, times, area)) / np.diff(edges)
        else:
            columns = level[np.searchsorted(times, edges[:-1], "right") - 1]
            np.maximum.at(columns, np.searchsorted(edges[:-1], times, "right") - 1, level)
        times, level = edges[:-1], columns
    return np.repeat(np.append(times, until), 2), np.concatenate([[0], np.repeat(level, 2), [0]])
