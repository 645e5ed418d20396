"""The bands of a run's panel: its calls, what it held, and the load on the service."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...simulation.runs.run import TOLERANCE, Buffer, Load, Run, Slots, Window, period
from .calls import STATUSES, Calls, lanes
from .parts import Band, Bars, Chart, Curve, Marks, Refusal, Series, Words, floats, shorten
from .style import STYLES, WINDOW

SHORTEST_WAIT = 2e-3
LETTERS = 10  # of a row's name
COUNTS = {
    "sliding": "{n} of {calls} accepted in the last {per}",
    "fixed": "{n} of {calls} accepted since {since} s",
    "token-bucket": "{n} of {calls} tokens used up, last full at {since} s",
}


def by_task(run: Run, calls: Calls, rows: int) -> Chart:
    chart = _calls(Chart("task", 5, rows, row_names=_short(run.labels)), calls, calls.task)
    never = floats(np.setdiff1d(np.arange(run.total), calls.task))
    whole_row = np.zeros(len(never)), np.full(len(never), np.inf)
    chart.bars.insert(0, Bars("never started", never, *whole_row, known=run.end))
    return chart


def _short(labels: Sequence[str]) -> list[str]:
    """Their beginnings, or their ends if those tell more of them apart, as with URLs."""
    heads = [_line(text, LETTERS) for text in labels]
    tails = [text if len(text) <= LETTERS else "…" + text[1 - LETTERS :] for text in labels]
    return max(heads, tails, key=lambda names: len(set(names)))


def by_worker(run: Run, calls: Calls, rows: int) -> Chart:
    chart = _calls(Chart("worker", 5.6, rows, caption=_idle(run)), calls, calls.worker)
    count = workers_in(run, calls)
    first, last = (np.full(count, time) for time in run.working)
    chart.bars.insert(0, Bars("idle workers", floats(range(count)), first, last))
    return chart


def workers_in(run: Run, calls: Calls) -> int:
    return max(int(calls.worker.max(initial=-1)) + 1, run.workers)


def _calls(chart: Chart, calls: Calls, row: np.ndarray) -> Chart:
    waited = np.flatnonzero(calls.start - calls.ready > SHORTEST_WAIT)
    waited = waited[np.argsort(calls.ready[waited], kind="stable")]
    chart.bars.append(Bars("waiting", row[waited], calls.ready[waited], calls.start[waited]))
    transit = calls.arrived - calls.start
    travelled = transit > TOLERANCE
    chart.marks.append(Marks("arrives", row[travelled], calls.arrived[travelled]))
    chart.transit = float(transit[travelled].max(initial=0))
    # The rarer an outcome, the later it is drawn, so that it stays in sight.
    for status in sorted(STATUSES, key=lambda status: -len(calls.having(status))):
        these = calls.having(status)
        chart.bars.append(
            Bars(status, row[these], calls.start[these], calls.end[these], floats(these))
        )
        if STYLES[status].mark:
            chart.marks.append(Marks(status, row[these], calls.end[these]))
    retried = calls.attempt > 1
    chart.marks.append(Marks("retry", row[retried], calls.start[retried]))
    chart.banded = True
    return chart


def busy_share(run: Run, calls: Calls) -> Chart:
    (first, last), workers = run.working, run.workers
    curves = [
        Curve("idle workers", Series(floats([first, last]), floats([workers, 0]))),
        Curve("busy", Series.counting(calls.start, calls.end)),
    ]
    return Chart("workers", 0.45, top=workers, curves=curves, caption=_idle(run), axis=False)


def _idle(run: Run) -> list[Words]:
    return [] if run.idle is None else [Words.after(run.end, f"workers idle {run.idle:.0%}")]


def slots(rate: Slots) -> Chart:
    taken, counted, back = floats(rate.times).T
    row, order = lanes(taken, back), np.argsort(counted, kind="stable")
    bars = [
        Bars("slot coming back", row[order], counted[order], back[order]),
        Bars("slot in use", row, taken, counted),
    ]
    out = Series.counting(taken, back[np.isfinite(back)])
    free = Series(np.append(-1, out.time), rate.calls - np.append(0, out.value))
    known = np.isfinite(counted)
    caption = [
        Words("{n} in use", Series.counting(taken, counted[known]), always=True),
        Words("{n} coming back", Series.counting(counted[known], back[known]), always=True),
        Words("{n} free", free, always=True),
    ]
    rows = min(rate.calls, len(taken))
    return Chart("slot", 2.2, rows, bars=bars, caption=caption, note=rate.name)


def memory(buffer: Buffer, top: float) -> Chart:
    read, done = (Series(*(floats(each) / (1, 1000)).T) for each in buffer)
    time = np.union1d(read.time, done.time)
    held = Series(time, np.round(read.at(time) - done.at(time), 1))
    caption = [
        Words("{n} read", Series(read.time, read.value.round(1)), always=True),
        Words("{n} freed", Series(done.time, done.value.round(1)), always=True),
        Words("at most {n} in memory", held.highest_so_far(), always=True),
    ]
    curves = [Curve("busy", done), Curve("in memory", read, over=done)]
    return Chart("KB of\nthe file", 2, top=top, curves=curves, caption=caption)


def as_counted(run: Run) -> Load:
    """The load by the service's own rule, so that its limit is where refusals begin."""
    load, window = run.load, run.window
    if window is None or window.kind == "sliding":
        return load
    if window.kind == "fixed":
        everyone = load.everyone and _until_the_period_ends(load.everyone, window.per)
        return replace(_until_the_period_ends(load, window.per), everyone=everyone)
    taken, back, _ = floats(window.counted).reshape(-1, 3).T
    label, times = "tokens\nused up", (tuple(taken), tuple(back - TOLERANCE))
    return Load(label, load.limit, *times, limit_label="bucket of", change=load.change)


def _until_the_period_ends(load: Load, per: float) -> Load:
    falls = (np.floor((floats(load.rises) + TOLERANCE) / per) + 1) * per - TOLERANCE
    label = f"calls in this\nwhole {period(per)}"
    return replace(load, label=label, falls=tuple(falls), limit_label="quota")


def level(load: Load) -> Series:
    return Series.counting(load.rises, load.falls, load.amounts)


def load(measured: Load, top: float, estimate: Series | None = None) -> Chart:
    limit = None if measured.change else measured.limit
    ours = level(measured)
    chart = Chart(measured.label, 1.7, top=top, limit=limit, banded=True)
    chart.curves = [Curve("busy", ours)]
    chart.caption = [Words("peak {n}", ours.highest_so_far(), always=True)]
    if measured.limit is not None:
        limits = [(-1, measured.limit), *filter(None, [measured.change])]
        line = Series(*np.array(limits, dtype=float).T)
        chart.curves.append(Curve("over", ours, over=line))
        chart.note = f"dashed: {measured.limit_label}"
        if measured.change:
            chart.curves.append(Curve("limit", line))
        else:
            chart.note += f" {measured.limit:,g}"
    if estimate:
        chart.curves.append(Curve("the rate's estimate", estimate))
        chart.caption.append(Words("estimate {n}", Series(estimate.time, estimate.value.round(1))))
    if measured.change or estimate:
        chart.weight = 4  # it is the story
    if everyone := measured.everyone:
        chart.curves.append(Curve("everyone's calls", shared := level(everyone)))
        chart.caption.append(Words("everyone's {n}", shared.highest_so_far(), always=True))
    return chart


def band(window: Window, until: float, changes: bool) -> Band:
    arrived, forgotten, since = floats(window.counted).reshape(-1, 3).T
    count = Series.counting(arrived, forgotten - TOLERANCE)
    if window.kind == "fixed":
        seconds = np.union1d(since, np.arange(min(until / window.per, 100_000)) * window.per)
        starts = Series(seconds, seconds)
    else:  # a full bucket has no window
        began = Series(arrived, since).at(count.time)
        starts = Series(count.time, np.where(count.value > 0, began, np.inf))
    text = COUNTS[window.kind].replace(" of {calls}", "" if changes else f" of {window.calls:,}")
    words = Words(text.replace("{per}", period(window.per)), count, always=True)
    return Band(window.per if window.kind == "sliding" else None, starts, words)


def refusal(calls: Calls, labels: Sequence[str]) -> Refusal | None:
    if (call := calls.first_refusal()) is None:
        return None
    task, answered = int(calls.task[call]), float(calls.end[call])
    label = f" ({_line(labels[task], 40)})" if labels else ""
    opening, why = f"Task {task}{label} was refused: ", calls.explain(call)
    if not np.isnan(calls.nth[call]):
        return Refusal(f"{opening}{why}.", WINDOW, float(calls.arrived[call]), answered)
    message = _line(why.partition(": ")[2], 90)  # only its error can say why
    return Refusal(opening + message, "refused", None, answered) if message else None


def _line(text: str, letters: int) -> str:
    return shorten(" ".join(text.split()), letters)
