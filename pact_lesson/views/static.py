"""Draws a Picture as a still matplotlib Figure."""

import math
import re
import textwrap
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from ..i18n import filled, say
from .figure import CellFigure
from .model.parts import Bars, Chart, Curve, shorten, shown_at
from .model.picture import Panel, Picture
from .model.rules import RULES, mark_sizes, tick_label, ticks, upright_ticks
from .model.style import DASHES, GREY, INK, STYLES
from .outlines import bar_path, steps, thin

MARKERS = {"cross": "x", "diamond": "D", "square": "s", "triangle": ">", "dot": "o"}
HEADING, CAPTION, GAP, AXIS = 0.62, 0.2, 0.08, 0.5  # inches
POINTS = 72  # in an inch


def paint(picture: Picture, by: str) -> CellFigure:
    count = len(picture.panels)
    columns, rows = min(count, 2), math.ceil(count / 2)
    weight = max(sum(chart.weight for chart in panel.charts(by)) for panel in picture.panels)
    moments = [
        panel.band.resting(picture.until) if panel.band else None for panel in picture.panels
    ]
    banded = any(moment is not None for moment in moments)
    explained = banded or any(panel.refusal for panel in picture.panels)
    why = explained * 0.45  # room for a sentence of two lines under the axis
    height = HEADING + AXIS + weight * {1: 0.56, 2: 0.52}.get(count, 0.37) + why
    dots = any(panel.charts(by)[0].shows_arrivals(picture.until) for panel in picture.panels)
    legend = [name for name in picture.legend[by] if dots or name != "arrives"] + [
        "window"
    ] * banded
    foot = 0.15 + 0.25 * math.ceil(len(legend) / 6)
    figure = CellFigure(10 if count == 1 else 11, foot + rows * height, str(picture.alt))
    width = figure.get_figwidth() / columns
    for place, (panel, moment) in enumerate(zip(picture.panels, moments, strict=True)):
        left, top = place % columns * width, foot + (rows - place // columns) * height
        _Panel(figure, panel, picture.until, (left, top, width, height - why)).draw(by, moment)
    figure.legend(
        handles=[_key(name) for name in legend],
        loc="lower center",
        ncols=math.ceil(len(legend) / math.ceil(len(legend) / 6)) if legend else 1,
        frameon=False,
        fontsize=11,
        labelcolor=INK,
        handlelength=1.4,
        handletextpad=0.5,
        columnspacing=1.2,
        borderaxespad=0.2,
    )
    return figure


class _Panel:
    def __init__(self, figure: CellFigure, panel: Panel, until: float, box: tuple[float, ...]):
        self.figure, self.panel, self.until = figure, panel, until
        self.left, self.top, self.width, self.height = box  # inches
        self.narrow = self.width < 7
        self.size = 10.5 if self.narrow else 12.5

    def draw(self, by: str, moment: float | None) -> None:
        panel, charts = self.panel, self.panel.charts(by)
        self.heading(str(panel.headline), 0.28, self.size * 1.3, INK, "bold")
        tallies = "  |  ".join(map(str, shown_at(panel.tallies, math.inf)))
        self.heading(panel.name, 0.5, self.size * 0.92, GREY, "normal")
        y = self.top - HEADING
        if tallies:
            self.heading(tallies, 0.7, self.size * 0.92, INK, "bold")
        y -= 0.14
        gaps = [GAP + CAPTION * bool(chart.caption or not chart.label) for chart in charts]
        unit = (self.height - HEADING - 0.14 - AXIS - sum(gaps)) / sum(c.weight for c in charts)
        made = []
        for chart, gap in zip(charts, gaps, strict=True):
            y -= gap + chart.weight * unit
            if not chart.label:
                continue
            made.append(axes := self.axes(chart, y, chart.weight * unit))
            (self.rows if chart.rows else self.curves)(axes, chart)
            if panel.band and moment is not None and chart.banded:
                start, colour = panel.band.start(moment), STYLES["window"].light
                axes.axvspan(start, moment, color=colour, alpha=RULES.window_opacity, lw=0)
                axes.axvline(moment, color=colour, lw=1.2)
        if panel.stopped is not None:
            made[0].axvline(panel.stopped, **_line("strategy ended"))
        self.explain(moment)
        times = ticks(0, self.until, self.letters(made[-1])[0] / RULES.time_tick)
        made[-1].set_xticks(times, [f"{time:,g}" for time in times])
        label = say("seconds")
        if panel.end > self.until:
            label = say("seconds (the run goes on to {end:,.1f})", end=panel.end)
        made[-1].set_xlabel(str(label), size=self.size, color=INK, labelpad=1)

    def letters(self, axes: Axes) -> tuple[float, float]:
        """The width and height of a chart, in the unit of the RULES."""
        letter = self.size / POINTS * self.figure.dpi
        return axes.bbox.width / letter, axes.bbox.height / letter

    def axes(self, chart: Chart, y: float, tall: float) -> Axes:
        across, up = self.figure.get_size_inches()
        names = [n for rows in self.panel.above.values() for n in rows[0].row_names]
        longest = max(map(len, names), default=0) * 0.6 * (self.size - 2) / POINTS
        margin = max(0.95 if self.narrow else 1.15, longest + 0.2)
        wide = self.width - margin - 0.25
        axes = self.figure.add_axes(
            ((self.left + margin) / across, y / up, wide / across, tall / up)
        )
        spare = 0.5 + (chart.rows - 1) * RULES.spare
        low, high = (-spare, chart.rows - 1 + spare) if chart.rows else (0, chart.top)
        axes.set(xlim=(-self.until * RULES.lead, self.until), xticks=[], facecolor="none")
        axes.set_ylim((high, low) if chart.rows else (low, high))
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=self.size, labelcolor=INK)
        values, every = upright_ticks(low, high, self.letters(axes)[1], chart.rows)
        if chart.row_names and every:
            rows = range(len(chart.row_names))
            axes.set_yticks(rows, chart.row_names, size=self.size - 2, parse_math=False)
        else:
            axes.set_yticks(values, [tick_label(value, high - low) for value in values])
            axes.set_ylabel(str(chart.label), size=self.size, color=INK)
            axes.yaxis.set_label_coords(-(0.45 if self.narrow else 0.65) / wide, 0.5)
        self.text(axes, str(chart.last_caption()), 0.005, 1.02, va="bottom")
        self.text(axes, str(chart.note), 1, 1.02, ha="right", va="bottom")
        return axes

    def rows(self, axes: Axes, chart: Chart) -> None:
        (width, height), (high, low) = self.letters(axes), axes.get_ylim()
        pitch = height / (high - low)
        for bars in chart.bars:
            thickness = STYLES[bars.style].height
            if thickness < 1:
                thickness *= min(1, RULES.tallest_row / pitch)
            path = bar_path(bars, chart.rows, self.until, thickness)
            look = _fill(bars.style) | (self.edge(bars, chart) if bars.call is not None else {})
            axes.add_artist(PathPatch(path, snap=False, gid=bars.style, zorder=2, **look))
        for marks in chart.marks:
            if marks.style != "arrives" or chart.shows_arrivals(self.until):
                radius, cell = mark_sizes(pitch, marks.style)
                time, row = thin(marks, cell / width * self.until, cell / pitch)
                look = _mark(marks.style) | {"ms": 2 * radius * self.size}
                axes.add_artist(Line2D(time, row, ls="", zorder=3, **look))

    def edge(self, bars: Bars, chart: Chart) -> dict[str, Any]:
        if not chart.lanes or chart.rows > 60 or not len(bars.row):
            return {"lw": 0.6}  # keeps a short bar visible
        if np.median(bars.end - bars.start) > self.until / 80:
            return {"lw": 0.6, "edgecolor": "white"}  # a seam between neighbours
        return {"lw": 0 if bars.style == "succeeded" else 0.6}  # an outline would fill the gaps

    def curves(self, axes: Axes, chart: Chart) -> None:
        for curve in chart.curves:
            x, y = steps(curve.series, self.until)
            if STYLES[curve.style].shape in DASHES:
                axes.add_artist(Line2D(x[1:-1], y[1:-1], **_line(curve.style)))
            else:
                self.area(axes, curve, x, y)
        if chart.limit is not None:
            axes.axhline(chart.limit, **_line("limit"))

    def area(self, axes: Axes, curve: Curve, x: Any, y: Any) -> None:
        # The outline keeps a spike visible when it is less than a pixel wide.
        look = _fill(curve.style) | {"lw": 1.2, "zorder": 2}
        patch = axes.add_artist(PathPatch(Path(np.column_stack([x, y])), **look))
        if curve.over is not None:
            across, floor = steps(curve.over, self.until)
            floor[[0, -1]] = 2 * axes.get_ylim()[1]  # the clip path encloses all that is above
            patch.set_clip_path(Path(np.column_stack([across, floor])), axes.transData)
            patch.set_visible(bool((curve.series.value > curve.over.at(curve.series.time)).any()))

    def explain(self, moment: float | None) -> None:
        band, refusal = self.panel.band, self.panel.refusal
        if refusal and moment in (None, refusal.arrived):
            text, style = refusal.why, refusal.style
        elif band and moment is not None:
            count = filled(band.count.at(moment), since=band.start(moment))
            text = say("At {time:.2f} s: {count}.", time=moment, count=count)
            style = "window"
        else:
            return
        self.figure.text(
            self.left + 0.15,
            self.top - self.height - 0.03,
            textwrap.fill(re.sub(r"(?<=\d) s\b", "\u00a0s", str(text)), 66 if self.narrow else 112),
            transform=self.figure.dpi_scale_trans,
            va="top",
            size=self.size - 1,
            color=STYLES[style].light,
            parse_math=False,
        )

    def text(self, axes: Axes, text: str, x: float, y: float, **look: Any) -> None:
        axes.text(
            x,
            y,
            text,
            transform=axes.transAxes,
            size=self.size - 1.5,
            color=INK,
            parse_math=False,
            **look,
        )

    def heading(self, text: str, down: float, size: float, colour: str, weight: str) -> None:
        letters = int((self.width - 0.3) * (105 if weight == "bold" else 125) / size)
        if weight != "bold" and len(text) > letters:  # two names may differ only at their ends
            text = shorten(text, letters - letters // 3) + text[-(letters // 3) :]
        self.figure.text(
            self.left + 0.15,
            self.top - down,
            text,
            transform=self.figure.dpi_scale_trans,
            size=size * min(1, letters / max(len(text), 1)),
            color=colour,
            weight=weight,
            parse_math=False,  # a name with $ in it is a name, not a formula
        )


def _fill(name: str) -> dict[str, Any]:
    style = STYLES[name]
    if style.shape == "hatch":
        return {"facecolor": "none", "edgecolor": style.light, "hatch": "///", "lw": 0}
    return {"facecolor": style.light, "edgecolor": style.light, "lw": 0}


def _line(name: str) -> dict[str, Any]:
    style = STYLES[name]
    return {"color": style.light, "ls": (0, DASHES[style.shape] or None), "lw": 1.8, "zorder": 3}


def _mark(name: str) -> dict[str, Any]:
    style = STYLES[name]
    face = style.light if style.solid else "white"
    return {"marker": MARKERS[style.mark], "mfc": face, "mec": INK, "mew": 1.1, "ms": 5.5}


def _key(name: str) -> Artist:
    """The sample that stands beside `name` in a legend."""
    style = STYLES[name]
    if style.mark:
        colour = "none" if style.shape == "mark" else style.light
        return Line2D([], [], color=colour, lw=6, label=str(style.label), **_mark(name))
    if style.shape in DASHES:
        return Line2D([], [], label=str(style.label), **_line(name))
    return Patch(
        label=str(style.label), alpha=RULES.key_opacity if name == "window" else 1, **_fill(name)
    )
