"""Several runs on the same axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...control.arguments import positive
from ...i18n import Message, filled, say
from ...simulation.runs.run import FINISHED, NAMED, TOLERANCE, Load, Run, seconds
from ...simulation.runs.wording import Label
from . import charts
from .calls import STATUSES, Calls, calls_of
from .parts import Band, Chart, CountLabel, Refusal, Series, floats
from .service import Service, service_of
from .style import STYLES
from .tallies import tallies

ROWS = ("task", "worker")
MOST_RATES = 4
Places = list[Chart | None]


@dataclass
class Panel:
    name: str
    labels: tuple[str, ...]  # the tasks' whole names
    headline: Message  # for the whole run
    score: CountLabel  # replaces the headline during a replay
    tallies: list[CountLabel]
    remarks: tuple[Label, ...]  # on the whole run, and shown only in the live view
    end: float
    stopped: float | None  # when the strategy ended, if it raised or left calls open
    above: dict[str, list[Chart]]  # for each kind of rows
    below: list[Chart]
    calls: Calls
    statuses: list[str]  # the style names that `calls.status` indexes
    anyway: Message  # the status of a call that was cancelled too late
    band: Band | None
    refusal: Refusal | None
    service: Service | None

    def charts(self, by: str) -> list[Chart]:
        return self.above[by] + self.below


@dataclass
class Picture:
    panels: list[Panel]
    until: float
    legend: dict[str, dict[str, float]]  # for each kind of rows, when each style first shows
    alt: Message


def picture(
    runs: Sequence[Run], until: float | None = None, window_at: float | None = None
) -> Picture:
    check_runs(runs)
    until = time_axis(runs) if until is None else positive("until", until)
    calls = [calls_of(run) for run in runs]
    tasks = max(1, *(run.total for run in runs))
    workers = max(1, *map(charts.workers_in, runs, calls))
    loads = [charts.as_counted(run) for run in runs]
    heights = [_height(load) for load in loads]
    top_also = _load_axis([_height(load.also) for load in loads if load.also])
    kilobytes = max((run.buffer.read[-1][1] / 1000 for run in runs if run.buffer), default=0)

    def held(run: Run, calls: Calls, load: Load) -> Places:
        drawn = () if load.also else run.slots[:MOST_RATES]
        rates = [charts.slots(r, (len(run.slots) - len(drawn)) * (r is drawn[-1])) for r in drawn]
        estimate = Series(calls.start, floats(run.estimates)) if run.estimates else None
        alike = [  # tokens and calls can't share a scale
            height
            for other, its, height in zip(runs, loads, heights, strict=True)
            if other.wording == run.wording or its.label == load.label
        ]
        return [
            *rates,
            *[None] * (MOST_RATES - len(rates)),
            charts.memory(run.buffer, _round_up(kilobytes or 1)) if run.buffer else None,
            charts.load(load.also, top_also) if load.also else None,
            charts.load(load, _load_axis(alike), estimate),
        ]

    def panel(run: Run, calls: Calls, below: list[Chart]) -> Panel:
        refusal, changes = charts.refusal(calls, run.labels), bool(run.load.change)
        return Panel(
            name=run.name,
            labels=run.labels,
            headline=_heading(run),
            score=CountLabel(run.score, calls.tasks_done(calls.done), always=True),
            tallies=tallies(run, calls),
            remarks=run.remarks,
            end=_last_moment(run),
            stopped=run.duration if run.error is not None or run.outlived else None,
            above={
                "task": [charts.by_task(run, calls, tasks)],
                "worker": [charts.by_worker(run, calls, workers)],
            },
            below=below,
            calls=calls,
            statuses=list(STATUSES),
            anyway=run.wording.one_too_late,
            band=charts.band(run.window, until, changes, window_at, refusal)
            if run.window
            else None,
            refusal=refusal,
            service=service_of(run, calls),
        )

    below = _levelled([*map(held, runs, calls, loads)])
    panels = list(map(panel, runs, calls, below))
    return Picture(panels, until, {rows: _legend(panels, rows) for rows in ROWS}, _alt(runs))


def _heading(run: Run) -> Message:
    if run.error is not None:
        text = say("Gave up after {time}, {score}")
    elif run.outlived:
        text = say("Returned early, after {time}, {score}")
    else:
        text = FINISHED
    return filled(text, score=run.score, time=seconds(run.duration))


def _alt(runs: Sequence[Run]) -> Message:
    first, *others = (filled(NAMED, name=run.name, findings=run.headline) for run in runs)
    alt = say("Timeline of {run}", run=first)
    for other in others:
        alt = say("{timelines}; and of {run}", timelines=str(alt), run=other)
    return alt


def check_runs(runs: Sequence[object]) -> None:
    if not runs:
        raise ValueError("There are no runs to show")
    for run in runs:
        if not isinstance(run, Run):
            raise TypeError(f"Expected a Run, as simulate() returns, not {type(run).__name__}")


def check_rows(by: str) -> str:
    if by not in ROWS:
        raise ValueError(f'by must be "task" or "worker", not {by!r}')
    return by


def time_axis(runs: Sequence[Run]) -> float:
    """The end of the time axis, rounded up so that it seldom changes while a slider moves."""
    last = max(map(_last_moment, runs))
    return _round_up(last * 1.02) if last > TOLERANCE else 1


def _last_moment(run: Run) -> float:
    """The run's end or, if later, the last arrival: a cancelled call can still arrive."""
    return max(run.end, max(filter(None, run.details.arrived), default=0))


def _levelled(panels: list[Places]) -> list[list[Chart]]:
    """Give matching charts the same height in every panel, so that they can be compared."""
    level: list[list[Chart]] = [[] for _ in panels]
    for place in zip(*panels, strict=True):
        if weight := max((chart.weight for chart in place if chart), default=0):
            for kept, chart in zip(level, place, strict=True):
                kept.append(replace(chart or Chart("", 0), weight=weight))
    return level


def _height(load: Load) -> tuple[float, float | None]:
    """The load's peak, and its highest limit."""
    peak, limit = charts.level(load.everyone or load).value.max(initial=0), load.limit
    return peak, max(limit, load.change[1]) if limit and load.change else limit


def _load_axis(heights: Sequence[tuple[float, float | None]]) -> float:
    # A huge peak is cut off, or it would squash the limit flat. Its height is given in words.
    most = {1: 12, 2: 4}.get(len(heights), 2.5)
    tops = (min(max(peak, limit), most * limit) if limit else peak for peak, limit in heights)
    return _round_up(max([1, *tops]) * 1.1)


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value))
    return next(
        step * unit for step in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 7, 8, 10) if step * unit >= value
    )


def _legend(panels: list[Panel], rows: str) -> dict[str, float]:
    shown: list[tuple[str, float]] = []
    for panel in panels:
        shown += [] if panel.stopped is None else [("strategy ended", panel.stopped)]
        for chart in panel.charts(rows):
            shown += [(each.style, each.time.min()) for each in chart.marks if len(each.row)]
            shown += [(each.style, 0) for each in chart.curves]
            for bars in chart.bars:
                if len(bars.row):
                    first = bars.known if bars.call is None else bars.end.min()
                    shown.append((bars.style, first))
    return {
        name: float(min(times))
        for name in STYLES
        if STYLES[name].label and (times := [time for style, time in shown if style == name])
    }
