"""A picture of one run, or of several on the same axes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from IPython.display import display

from ..control.arguments import positive
from ..simulation.runs.run import Run
from .panel import Labels, Panel, Scale
from .picture import Picture
from .shapes import STATUSES, Shapes, shapes
from .style import INK, key_for

LEGEND = 0.4  # inches
ORDER = [*STATUSES, "never started", "waiting", "retry"]


class Layout(NamedTuple):
    """Everything about a sheet that doesn't change with each run's data."""

    scale: Scale
    panels: tuple[Labels, ...]
    legend: tuple[str, ...]


class Sheet(Picture):
    def __init__(self, layout: Layout) -> None:
        count = len(layout.panels)
        columns, rows = min(count, 2), math.ceil(count / 2)
        across, down = {1: (10, 5.6), 2: (11, 5.2)}.get(count, (11, LEGEND + 3.6 * rows))
        super().__init__(across, down)
        width, height = across / columns, (down - LEGEND) / rows
        self.panels = []
        for place, labels in enumerate(layout.panels):
            left, bottom = place % columns * width, LEGEND + (rows - 1 - place // columns) * height
            self.panels.append(Panel(self, (left, bottom, width, height), layout.scale, labels))
        self.legend(
            handles=[key_for(name) for name in layout.legend],
            loc="lower center",
            ncols=10,
            frameon=False,
            fontsize=12 if len(layout.legend) < 7 else 9.5,
            labelcolor=INK,
            handlelength=1.4,
            handletextpad=0.5,
            columnspacing=1.1,
            borderaxespad=0.2,
        )

    def show_runs(self, runs: Sequence[Run], drawn: list[Shapes], now: float | None = None) -> None:
        for panel, run, found in zip(self.panels, runs, drawn, strict=True):
            panel.show(run, found, now)
        self.alt = alt_text(runs)


def timeline(run: Run, *, until: float | None = None) -> Picture:
    """A Figure with a bar for each call and, under it, the load against the service's limit.

    `until` fixes the end of the time axis, in seconds.
    """
    return draw([run], until)


def draw(runs: Sequence[Run], until: float | None = None) -> Picture:
    check_runs(runs)
    scale, drawn = fit(runs), [shapes(run) for run in runs]
    if until is not None:
        scale = scale._replace(until=positive("until", until))
    sheet = Sheet(lay_out(runs, drawn, scale))
    sheet.show_runs(runs, drawn)
    return sheet


def show_run(run: Run) -> None:
    print(run.summary)
    display(timeline(run))


def check_runs(runs: Sequence[object]) -> None:
    if not runs:
        raise ValueError("There are no runs to show")
    for run in runs:
        if not isinstance(run, Run):
            raise TypeError(f"Expected a Run, as simulate() returns, not {type(run).__name__}")


def fit(runs: Sequence[Run]) -> Scale:
    """Axes that hold these runs. Round numbers keep them still while a slider moves."""
    # A huge peak is cut off, or it would squash the limit flat. Its height is given in words.
    most = {1: 12, 2: 4}.get(len(runs), 2.5)
    loads: list[float] = []
    for run in runs:
        peak, limit = (run.load.everyone or run.load).peak, run.load.limit
        loads.append(min(max(peak, limit), most * limit) if limit else peak)
    until = _round_up(max(run.end for run in runs) * 1.02 or 1)
    return Scale(until, max(run.total for run in runs), _round_up(max(*loads, 1) * 1.1))


def lay_out(runs: Sequence[Run], drawn: list[Shapes], scale: Scale, always: str = "") -> Layout:
    seen = {name for found in drawn for name in (*found.bars, *found.marks)}
    extras = {
        "idle workers": any(run.concurrency for run in runs),
        "strategy ended": any(run.error is not None or run.outlived for run in runs),
        "everyone's calls": any(run.load.everyone for run in runs),
    }
    legend = [name for name in ORDER if name in seen or name == always] + [
        name for name in extras if extras[name]
    ]
    return Layout(scale, tuple(map(Labels.of, runs)), tuple(legend))


def alt_text(runs: Sequence[Run]) -> str:
    return "Timeline of " + "; and of ".join(f"{run.name}: {run.headline}" for run in runs)


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 1.5, 2, 3, 4, 5, 7, 10) if step * unit >= value)
