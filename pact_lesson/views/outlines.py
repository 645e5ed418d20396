"""The model's bars, marks and curves as matplotlib's paths, thinned to what a page can show."""

import numpy as np
from matplotlib.path import Path

from .model.parts import Bars, Floats, Marks, Series

BANDS = 200  # rows beyond this many share a band
COLUMNS = 500
RECTANGLE = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY]


def bar_path(bars: Bars, rows: int, until: float, height: float) -> Path:
    """One path for all the bars. Where there are thousands, bars that touch become one."""
    inside = bars.start <= until
    row, start, end = bars.row[inside], bars.start[inside], np.minimum(bars.end[inside], until)
    if not len(row):
        return Path(np.empty((0, 2)))
    thickness = max(1, rows / BANDS)
    if rows > BANDS or len(row) > 10 * COLUMNS:
        band = (row + 0.5) // thickness
        shift = band * 3 * until  # lays the bands end to end, so one pass merges them all
        order = np.argsort(start + shift)
        band, shift, start = band[order], shift[order], start[order]
        reach = np.maximum.accumulate(end[order] + shift)
        gap = until / COLUMNS if rows > BANDS else 1e-6  # keep a worker's idle gaps visible
        first = np.flatnonzero(start + shift > np.append(-np.inf, reach[:-1] + gap))
        end = reach[np.append(first[1:] - 1, -1)] - shift[first]
        row, start = (band[first] + 0.5) * thickness - 0.5, start[first]
        height = 1 if rows > BANDS else height
    top, bottom = row - thickness * height / 2, row + thickness * height / 2
    corners = np.array([[start, end, end, start, start], [top, top, bottom, bottom, top]])
    return Path(corners.T.reshape(-1, 2), np.tile(RECTANGLE, len(row)))


def thin(marks: Marks, seconds: float, rows: float) -> tuple[Floats, Floats]:
    """One mark for each cell of so many `seconds` and `rows`. A crowd would hide the bars."""
    cell = marks.row // rows + 1e4 * (marks.time // seconds)
    kept = np.unique(cell, return_index=True)[1]
    return marks.time[kept], marks.row[kept]


def steps(series: Series, until: float) -> tuple[Floats, Floats]:
    """The outline of a series, from (0, 0) to (until, 0).

    With more changes than the page can show, each column shows its peak.
    """
    inside = series.time <= until
    times, level = np.append(0, series.time[inside]), np.append(0, series.value[inside])
    if len(times) > 2 * COLUMNS:
        edges = np.linspace(0, until, COLUMNS + 1)
        columns = series.at(edges[:-1])
        np.maximum.at(columns, np.searchsorted(edges[:-1], times, "right") - 1, level)
        times, level = edges[:-1], columns
    return np.repeat(np.append(times, until), 2), np.concatenate([[0], np.repeat(level, 2), [0]])
