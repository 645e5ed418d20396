"""One run's part of a picture: its tasks, its workers, and the load against the limit."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from ..simulation.runs.run import Load, Run
from .shapes import Floats, Shapes, bar_path, steps, thin
from .style import AREAS, BARS, GREY, INK, LINES, MARKS


class Scale(NamedTuple):
    """The extent of the axes, which all the runs in a picture share."""

    until: float
    rows: int
    load: float


class Labels(NamedTuple):
    """What a panel shows of a run besides its data."""

    load: str
    limit: float | None
    limit_label: str
    workers: bool

    @classmethod
    def of(cls, run: Run) -> "Labels":
        return cls(run.load.label, run.load.limit, run.load.limit_label, bool(run.concurrency))


class Panel:
    """Axes that stay, and `moving` artists that are given each new run."""

    def __init__(self, figure: Figure, box: tuple[float, ...], scale: Scale, labels: Labels):
        left, bottom, width, height = box  # inches
        self.scale = scale
        self._narrow = narrow = width < 7
        self._size = size = 10.5 if narrow else 12.5
        self._figure = figure

        def axes(y: float, tall: float, label: str) -> Axes:
            across, up = figure.get_size_inches()
            margin = 0.95 if narrow else 1.15
            rect = ((left + margin) / across, y / up, (width - margin - 0.25) / across, tall / up)
            made = figure.add_axes(rect, xlim=(0, scale.until), facecolor="none")
            made.spines[["top", "right"]].set_visible(False)
            made.tick_params(labelsize=size, labelcolor=INK)
            made.set_ylabel(label, size=size, color=INK)
            made.yaxis.set_label_coords(-(margin - 0.5) / (width - margin - 0.25), 0.5)
            made.yaxis.set_major_formatter(lambda n, _: f"{n / 1000:g}k" if n >= 1000 else f"{n:g}")
            made.set_xticks([])
            return made

        floor, load_height = bottom + 0.5, height * 0.19
        self._load = axes(floor, load_height, labels.load)
        self._load.set_ylim(0, scale.load)
        self._load.yaxis.set_major_locator(MaxNLocator(2, integer=True, steps=[1, 2, 5, 10]))
        self._load.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
        self._load.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        self._load.set_xlabel("seconds", size=size, color=INK, labelpad=1)
        floor += load_height + 0.27
        self._workers = None
        if labels.workers:
            self._workers = axes(floor, 0.24, "")
            self._workers.set(ylim=(0, 1), yticks=[])
            self._caption(self._workers, "workers ", 0, 0.5, ha="right", va="center")
            floor += 0.32
        self._tasks = axes(floor, bottom + height - 0.62 - floor, "task")
        self._tasks.set_ylim(max(scale.rows, 1) - 0.5 + scale.rows / 60, -0.5 - scale.rows / 60)
        every_row = scale.rows <= (12 if height > 4 else 6)
        self._tasks.yaxis.set_major_locator(
            MaxNLocator(14 if every_row else 5, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        )
        if labels.limit is not None:
            label = f"dashed: {labels.limit_label} {labels.limit:,g}"
            self._caption(self._load, label, 1, 1.02, ha="right", va="bottom")
        self._limit = labels.limit
        self._corner = (left + 0.15, bottom + height)
        self._letters = int(width * (10.4 if narrow else 8.4))
        self.moving: list[Artist] = []

    def show(self, run: Run, shapes: Shapes, now: float | None = None) -> None:
        """Draw a run or, given `now`, as much as had happened by then."""
        for artist in self.moving:
            artist.remove()
        self.moving = []
        self._draw_tasks(run, shapes)
        self._draw_load(run.load)
        if self._workers and run.concurrency:
            x, y = steps(Load.of_spans(run.spans), self.scale.until, average=True)
            first, last = run.working
            self._area(self._workers, [first, first, last, last], [0, 1, 1, 0], "idle workers")
            self._area(self._workers, x, y / run.concurrency, "busy")
        note = f"peak {run.load.peak:,}"
        if run.idle is not None:
            note += f", workers idle {run.idle:.0%}"
        title = run.headline + (f", {run.refused:,} refused" if run.refused else "")
        if run.end > self.scale.until:
            note += ", runs past the axis"
        if now is not None and now < run.end:
            self._hide_after(now)
            ended = [span.status for span in run.spans if span.end <= now]
            title = f"at {now:.1f} s: {ended.count('succeeded'):,} {run.verb}"
            title += f", {ended.count('refused'):,} refused"
        else:
            self.moving.append(self._caption(self._load, note, 0.005, 1.02, va="bottom"))
        self._heading(title[0].upper() + title[1:], 0.28, self._size * 1.3, INK, "bold")
        self._heading(run.name, 0.52, self._size, GREY, "normal")

    def _draw_tasks(self, run: Run, shapes: Shapes) -> None:
        until, rows, _ = self.scale
        # Backgrounds first, then the rarer an outcome the later, so that it stays in sight.
        behind = ("never started", "waiting")
        for name in sorted(shapes.bars, key=lambda n: (n not in behind, -shapes.bars[n].size)):
            height = {"never started": 1, "waiting": 0.5}.get(name, 0.72)
            path = bar_path(shapes.bars[name], rows, until, height)
            self._add(self._tasks, PathPatch(path, snap=False, **BARS[name]))
        for name in sorted(shapes.marks, key=lambda n: -shapes.marks[n].size):
            row, time = thin(shapes.marks[name], rows, until, 11 if self._narrow else 24)
            self._add(self._tasks, Line2D(time, row, ls="", **MARKS[name]))
        if run.error is not None or run.outlived:
            ends = self._tasks.get_ylim()
            self._add(self._tasks, Line2D([run.duration] * 2, ends, **LINES["strategy ended"]))

    def _draw_load(self, load: Load) -> None:
        until = self.scale.until
        x, y = steps(load, until)
        if self._limit is not None and load.peak > self._limit:
            self._area(self._load, x, y, "over")
            y = np.minimum(y, self._limit)
        self._area(self._load, x, y, "busy")
        if load.everyone:
            x, y = steps(load.everyone, until)
            self._add(self._load, Line2D(x[1:-1], y[1:-1], **LINES["everyone's calls"]))
        if self._limit is not None:
            self._add(self._load, Line2D([0, until], [self._limit] * 2, **LINES["limit"]))

    def _hide_after(self, now: float) -> None:
        for axes in filter(None, (self._tasks, self._workers, self._load)):
            across = axes.get_xaxis_transform()
            veil = Rectangle((now, 0.01), self.scale.until, 1, color="white", transform=across)
            self._add(axes, veil)
            self._add(axes, Line2D([now, now], [0, 1], color=INK, transform=across))

    def _area(
        self, axes: Axes, x: Floats | list[float], y: Floats | list[float], name: str
    ) -> None:
        self._add(axes, PathPatch(Path(np.column_stack([x, y])), **AREAS[name]))

    def _add(self, axes: Axes, artist: Artist) -> None:
        artist.set_zorder(3)  # the order of adding decides, in a full draw as in a quick one
        self.moving.append(axes.add_artist(artist))

    def _caption(self, axes: Axes, text: str, x: float, y: float, **align: Any) -> Text:
        size = self._size - 1.5
        return axes.text(x, y, text, transform=axes.transAxes, size=size, color=INK, **align)

    def _heading(self, text: str, down: float, size: float, colour: str, weight: str) -> None:
        letters = self._letters if weight == "normal" else int(self._letters * 0.85)
        if len(text) > self._letters and weight == "normal":
            text = text[: self._letters - 1] + "…"
        heading = self._figure.text(
            self._corner[0],
            self._corner[1] - down,
            text,
            transform=self._figure.dpi_scale_trans,
            size=size * min(1, letters / max(len(text), 1)),
            color=colour,
            weight=weight,
            parse_math=False,  # a name with $ in it is a name, not a formula
        )
        self.moving.append(heading)
