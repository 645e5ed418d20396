"""The painter for paper: a picture as a matplotlib Figure."""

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
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from .figure import CellFigure
from .model.parts import Bars, Chart, Curve, phrase, shorten
from .model.picture import Panel, Picture
from .model.style import GREY, INK, STYLES, WINDOW
from .outlines import bar_path, steps, thin

MARKERS = {"cross": "x", "diamond": "D", "square": "s", "triangle": ">", "dot": "o"}
DASHES = {"line": "-", "dashed": "--", "dotted": ":"}
HEADING, CAPTION, GAP, AXIS = 0.62, 0.2, 0.08, 0.5  # inches
ROOMY = 40  # the most rows that leave room for every mark


def paint(picture: Picture, by: str, window_at: float | None = None) -> CellFigure:
    count = len(picture.panels)
    columns, rows = min(count, 2), math.ceil(count / 2)
    weight = max(sum(chart.weight for chart in panel.charts(by)) for panel in picture.panels)
    moments = [_moment(panel, picture.until, window_at) for panel in picture.panels]
    banded = any(moment is not None for moment in moments)
    explained = banded or any(panel.refusal for panel in picture.panels)
    why = explained * (0.3 if count == 1 else 0.45)  # room for a sentence under the axis
    height = HEADING + AXIS + weight * {1: 0.56, 2: 0.52}.get(count, 0.37) + why
    dots = any(_has_dots(panel.charts(by)[0], picture.until) for panel in picture.panels)
    legend = [name for name in picture.legend[by] if dots or name != "arrives"] + [WINDOW] * banded
    foot = 0.15 + 0.25 * math.ceil(len(legend) / 6)
    figure = CellFigure(10 if count == 1 else 11, foot + rows * height, picture.alt)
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


def _has_dots(chart: Chart, until: float) -> bool:
    return chart.rows <= ROOMY and chart.transit > until / 200


def _moment(panel: Panel, until: float, asked: float | None) -> float | None:
    """When to show the quota's window: as asked, or at the first refusal if it would be legible."""
    if panel.band is None or asked is not None:
        return asked if panel.band else None
    arrived = panel.refusal.arrived if panel.refusal else None
    legible = arrived is not None and arrived <= until <= 40 * (panel.band.width or 1)
    return arrived if legible else None


class _Panel:
    def __init__(self, figure: CellFigure, panel: Panel, until: float, box: tuple[float, ...]):
        self.figure, self.panel, self.until = figure, panel, until
        self.left, self.top, self.width, self.height = box  # inches
        self.narrow = self.width < 7
        self.size = 10.5 if self.narrow else 12.5

    def draw(self, by: str, moment: float | None) -> None:
        panel, charts = self.panel, self.panel.charts(by)
        self.heading(panel.headline, 0.28, self.size * 1.3, INK, "bold")
        tallies = phrase(panel.tallies, math.inf, "  |  ")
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
            if moment is not None and chart.banded:
                axes.axvspan(
                    self.since(moment), moment, color=STYLES[WINDOW].light, alpha=0.17, lw=0
                )
                axes.axvline(moment, color=STYLES[WINDOW].light, lw=1.2)
        if panel.stopped is not None:
            made[0].axvline(panel.stopped, **_line("strategy ended"))
        self.explain(moment)
        made[-1].xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
        made[-1].xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        past = f" (the run goes on to {panel.end:,.1f})" if panel.end > self.until else ""
        made[-1].set_xlabel("seconds" + past, size=self.size, color=INK, labelpad=1)

    def axes(self, chart: Chart, y: float, tall: float) -> Axes:
        across, up = self.figure.get_size_inches()
        margin = 0.95 if self.narrow else 1.15
        wide = self.width - margin - 0.25
        axes = self.figure.add_axes(
            ((self.left + margin) / across, y / up, wide / across, tall / up)
        )
        # A little room before 0, or what happens at once would hide behind the axis.
        axes.set(xlim=(-self.until / 100, self.until), xticks=[], facecolor="none")
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=self.size, labelcolor=INK)
        axes.yaxis.set_major_formatter(lambda n, _: f"{n / 1000:g}k" if n >= 1000 else f"{n:g}")
        if not chart.axis:
            axes.set_yticks([])
            self.text(axes, chart.label + " ", 0, 0.5, ha="right", va="center")
        elif chart.row_names and chart.rows <= 5 * tall:
            names = chart.row_names
            axes.set_yticks(range(len(names)), names, size=self.size - 2, parse_math=False)
        else:
            ticks = 14 if 0 < chart.rows <= 5.5 * tall else max(2, min(5, int(2.5 * tall)))
            locator = MaxNLocator(
                ticks, integer=chart.top >= 2 or chart.rows > 0, steps=[1, 2, 5, 10], min_n_ticks=1
            )
            axes.yaxis.set_major_locator(locator)
            axes.set_ylabel(chart.label, size=self.size, color=INK)
            axes.yaxis.set_label_coords(-(margin - 0.5) / wide, 0.5)
        # A Rate's slots at the very end say nothing, so a still picture only names the Rate.
        caption = "" if chart.rows and chart.note else phrase(chart.caption, math.inf)
        self.text(axes, caption, 0.005, 1.02, va="bottom")
        self.text(axes, chart.note, 1, 1.02, ha="right", va="bottom")
        return axes

    def rows(self, axes: Axes, chart: Chart) -> None:
        axes.set_ylim(chart.rows - 0.5 + chart.rows / 60, -0.5 - chart.rows / 60)
        for bars in chart.bars:
            path = bar_path(bars, chart.rows, self.until, STYLES[bars.style].height)
            look = _fill(bars.style) | (self.edge(bars, chart) if bars.call is not None else {})
            axes.add_artist(PathPatch(path, snap=False, gid=bars.style, zorder=2, **look))
        for marks in chart.marks:
            if marks.style != "arrives" or _has_dots(chart, self.until):
                down = 40 if chart.rows <= ROOMY else 11 if self.narrow else 24
                time, row = thin(marks, chart.rows, self.until, down)
                axes.add_artist(Line2D(time, row, ls="", zorder=3, **_mark(marks.style)))

    def edge(self, bars: Bars, chart: Chart) -> dict[str, Any]:
        if chart.label != "worker" or chart.rows > 60 or not len(bars.row):
            return {"lw": 0.6}  # keeps a short bar visible
        if np.median(bars.end - bars.start) > self.until / 80:
            return {"lw": 0.6, "edgecolor": "white"}  # a seam between neighbours
        return {"lw": 0 if bars.style == "succeeded" else 0.6}  # an outline would fill the gaps

    def curves(self, axes: Axes, chart: Chart) -> None:
        axes.set_ylim(0, chart.top)
        for curve in chart.curves:
            x, y = steps(curve.series, self.until, average=not chart.axis)
            if STYLES[curve.style].shape in DASHES:
                axes.add_artist(Line2D(x[1:-1], y[1:-1], **_line(curve.style)))
            else:
                self.area(axes, curve, x, y, outlined=chart.axis)
        if chart.limit is not None:
            axes.axhline(chart.limit, **_line("limit"))

    def area(self, axes: Axes, curve: Curve, x: Any, y: Any, outlined: bool) -> None:
        # The outline keeps a spike visible when it is less than a pixel wide.
        look = _fill(curve.style) | {"lw": 1.2 * outlined, "zorder": 2}
        patch = axes.add_artist(PathPatch(Path(np.column_stack([x, y])), **look))
        if curve.over is not None:
            across, floor = steps(curve.over, self.until)
            floor[[0, -1]] = 2 * axes.get_ylim()[1]  # closed at the top, it encloses what is above
            patch.set_clip_path(Path(np.column_stack([across, floor])), axes.transData)
            patch.set_visible(bool((curve.series.value > curve.over.at(curve.series.time)).any()))

    def since(self, moment: float) -> float:
        band = self.panel.band
        assert band is not None
        return max(
            0, moment - band.width if band.width else min(float(band.since.at(moment)), moment)
        )

    def explain(self, moment: float | None) -> None:
        band, refusal = self.panel.band, self.panel.refusal
        if refusal and moment in (None, refusal.arrived):
            text, style = refusal.why, refusal.style
        elif band and moment is not None:
            count = band.count.at(moment).replace("{since}", f"{self.since(moment):.2f}")
            text, style = f"At {moment:.2f} s: {count}.", WINDOW
        else:
            return
        self.figure.text(
            self.left + 0.15,
            self.top - self.height - 0.03,
            textwrap.fill(re.sub(r"(?<=\d) s\b", "\u00a0s", text), 66 if self.narrow else 130),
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
        return {"facecolor": "#efefef", "edgecolor": "#b5b5b5", "hatch": "///", "lw": 0}
    return {"facecolor": style.light, "edgecolor": style.light, "lw": 0}


def _line(name: str) -> dict[str, Any]:
    style = STYLES[name]
    return {"color": style.light, "ls": DASHES[style.shape], "lw": 1.8, "zorder": 3}


def _mark(name: str) -> dict[str, Any]:
    style = STYLES[name]
    face = style.light if style.mark == "diamond" else "white"
    return {"marker": MARKERS[style.mark], "mfc": face, "mec": INK, "mew": 1.1, "ms": 5.5}


def _key(name: str) -> Artist:
    """The sample that stands beside `name` in a legend."""
    style = STYLES[name]
    if style.mark:
        colour = "none" if style.shape == "mark" else style.light
        return Line2D([], [], color=colour, lw=6, label=name, **_mark(name))
    if style.shape in DASHES:
        return Line2D([], [], label=name, **_line(name))
    return Patch(label=name, alpha=0.3 if name == WINDOW else 1, **_fill(name))
