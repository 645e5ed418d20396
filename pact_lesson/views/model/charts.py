"""The charts in a run's panel: its calls, its slots and memory, and the load on the service."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...i18n import Message, filled, say, say_counted
from ...simulation.runs.run import QUOTA, TOLERANCE, Buffer, Load, QuotaWindow, Run, Slots
from ...simulation.runs.wording import by_period
from .calls import STATUSES, Calls, lanes
from .parts import Band, Bars, Chart, CountLabel, Curve, Marks, Refusal, Series, floats, shorten
from .rules import RULES
from .style import STYLES

LETTERS = 24  # of a row's name
TASK = say("Task {task}")
NAMED_TASK = say("Task {task} ({label})")
IN_USE = say_counted("{count:,} in use", count=0)
COMING_BACK = say_counted("{count:,} coming back", count=0)
FREE = say_counted("{count:,} free", count=0)


def by_task(run: Run, calls: Calls, rows: int) -> Chart:
    label = say("task")
    chart = _calls(Chart(label, 5, rows, row_names=_short(run.labels)), calls, calls.task)
    never = floats(np.setdiff1d(np.arange(run.total), calls.task))
    whole_row = np.zeros(len(never)), np.full(len(never), np.inf)
    chart.bars.insert(0, Bars("never started", never, *whole_row, known=run.end))
    if run.outage:
        begins, ends = (np.full(run.total, time) for time in run.outage)
        chart.bars.insert(
            0, Bars("outage", floats(range(run.total)), begins, ends, known=begins[0])
        )
    return chart


def _short(labels: Sequence[str]) -> list[str]:
    """The labels' beginnings, or their ends if the ends differ more often, as with URLs."""
    heads = [_line(text, LETTERS) for text in labels]
    tails = [text if len(text) <= LETTERS else "…" + text[1 - LETTERS :] for text in labels]
    return max(heads, tails, key=lambda names: len(set(names)))


def by_worker(run: Run, calls: Calls, rows: int) -> Chart:
    if run.worker_names:  # they are people, so their idle time and their retries are not the point
        chart = Chart(say("player"), 5.6, rows, lanes=True)
        chart.row_names = _short(run.worker_names)
        first_tries = replace(calls, ready=calls.start, attempt=np.ones(len(calls.start)))
        return _calls(chart, first_tries, calls.worker)
    label = say("worker")
    chart = _calls(Chart(label, 5.6, rows, caption=_idle(run), lanes=True), calls, calls.worker)
    count = workers_in(run, calls)
    first, last = (np.full(count, time) for time in run.working)
    chart.bars.insert(0, Bars("idle workers", floats(range(count)), first, last))
    return chart


def workers_in(run: Run, calls: Calls) -> int:
    return max(int(calls.worker.max(initial=-1)) + 1, run.workers, len(run.worker_names))


def _calls(chart: Chart, calls: Calls, row: np.ndarray) -> Chart:
    waited = np.flatnonzero(calls.start - calls.ready > RULES.shortest_wait)
    waited = waited[np.argsort(calls.ready[waited], kind="stable")]
    chart.bars.append(Bars("waiting", row[waited], calls.ready[waited], calls.start[waited]))
    transit = calls.arrived - calls.start
    travelled = transit > TOLERANCE
    chart.marks.append(Marks("arrives", row[travelled], calls.arrived[travelled]))
    chart.arrivals_span = 200 * float(transit[travelled].max(initial=0))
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


def _idle(run: Run) -> list[CountLabel]:
    text = say("workers idle {share:.0%}", share=run.idle)
    return [] if run.idle is None else [CountLabel.after(run.end, text)]


def slots(rate: Slots, hidden: int) -> Chart:
    """`hidden` is how many further rates have no chart."""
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
        CountLabel(IN_USE, Series.counting(taken, counted[known]), always=True),
        CountLabel(COMING_BACK, Series.counting(counted[known], back[known]), always=True),
        CountLabel(FREE, free, always=True),
    ]
    rows = min(rate.calls, len(taken))
    label = say("slot")
    more = say("{rate}; not drawn: {count} more", rate=rate.name, count=hidden)
    note = more if hidden else rate.name
    return Chart(label, 2.2, rows, bars=bars, caption=caption, note=note, final_caption=False)


def memory(buffer: Buffer, top: float) -> Chart:
    read, done = (Series(*(floats(each) / (1, 1000)).T) for each in buffer)
    time = np.union1d(read.time, done.time)
    held = Series(time, np.round(read.at(time) - done.at(time), 1))
    caption = [
        CountLabel(say("{count:,} read"), Series(read.time, read.value.round(1)), always=True),
        CountLabel(
            say("{count:,} freed"),
            Series(done.time, done.value.round(1)),
            always=True,
        ),
        CountLabel(say("at most {count:,} in memory"), held.highest_so_far(), always=True),
    ]
    curves = [Curve("busy", done), Curve("in memory", read, over=done)]
    label = say("KB of\nthe file")
    return Chart(label, 2, top=top, curves=curves, caption=caption)


def as_counted(run: Run) -> Load:
    """The load counted as the service counts it, so that refusals begin at the limit line."""
    load, window = run.load, run.window
    if window is None or window.kind == "sliding":
        return load
    if window.kind == "fixed":
        everyone = load.everyone and _until_the_period_ends(load.everyone, window.per)
        return replace(_until_the_period_ends(load, window.per), everyone=everyone)
    taken, back, _ = floats(window.counted).reshape(-1, 3).T
    times = tuple(taken), tuple(back - TOLERANCE)
    label, size = say("tokens\nused up"), say("bucket size")
    return Load(label, load.limit, *times, limit_label=size, change=load.change)


def _until_the_period_ends(load: Load, per: float) -> Load:
    falls = (np.floor((floats(load.rises) + TOLERANCE) / per) + 1) * per - TOLERANCE
    label = by_period(
        per,
        say("calls in this\nwhole second"),
        say("calls in this\nwhole minute"),
        say("calls in this\nwhole hour"),
        say("calls in this\nwhole {per:g} s"),
    )
    return replace(load, label=label, falls=tuple(falls), limit_label=QUOTA)


def level(load: Load) -> Series:
    return Series.counting(load.rises, load.falls, load.amounts)


def load(measured: Load, top: float, estimate: Series | None = None) -> Chart:
    limit = None if measured.change else measured.limit
    ours = level(measured)
    chart = Chart(measured.label, 1.7, top=top, limit=limit, banded=True)
    chart.curves = [Curve("busy", ours)]
    chart.caption = [CountLabel(say("peak {count:,}"), ours.highest_so_far(), always=True)]
    if measured.limit is not None:
        limits = [(-1, measured.limit), *filter(None, [measured.change])]
        line = Series(*np.array(limits, dtype=float).T)
        chart.curves.append(Curve("over", ours, over=line))
        if measured.change:
            chart.curves.append(Curve("limit", line))
            note = say("dashed: {name}")
        else:
            note = say("dashed: {name} {limit:,g}", limit=measured.limit)
        chart.note = filled(note, name=measured.limit_label)
    if estimate:
        chart.curves.append(Curve("estimate", estimate))
        chart.caption.append(
            CountLabel(
                say("estimate {count:,}"),
                Series(estimate.time, estimate.value.round(1)),
            )
        )
    if measured.change or estimate:
        chart.weight = 4  # a moving limit is what the run is about
    if everyone := measured.everyone:
        chart.curves.append(Curve("everyone", shared := level(everyone)))
        chart.caption.append(
            CountLabel(
                say("everyone's {count:,}"),
                shared.highest_so_far(),
                always=True,
            )
        )
    return chart


def band(
    window: QuotaWindow, until: float, changes: bool, asked: float | None, refused: Refusal | None
) -> Band:
    """The quota's window, shown by default at the time `asked`, or else at the first refusal."""
    arrived, forgotten, since = floats(window.counted).reshape(-1, 3).T
    count = Series.counting(arrived, forgotten - TOLERANCE)
    if window.kind == "fixed":
        seconds = np.union1d(since, np.arange(min(until / window.per, 100_000)) * window.per)
        starts = Series(seconds, seconds)
    else:  # while no call is counted, there is no window to draw
        began = Series(arrived, since).at(count.time)
        starts = Series(count.time, np.where(count.value > 0, began, np.inf))
    width = window.per if window.kind == "sliding" else None
    rest, span = asked, until
    # At 0 s the window has no width yet, so there is nothing to draw.
    if asked is None and refused and refused.arrived and refused.arrived <= until:
        rest, span = refused.arrived, 40 * (width or 1)
    return Band(
        width, starts, CountLabel(_counted(window, changes), count, always=True), rest, span
    )


def _counted(window: QuotaWindow, changes: bool) -> Message:
    """The text for the window's count. It names the quota only if the quota never changes."""
    if window.kind == "fixed":
        alone = say_counted("{count:,} accepted since {since:.2f} s", count=0)
        of_quota = say_counted("{count:,} of {calls:,} accepted since {since:.2f} s", count=0)
    elif window.kind == "token-bucket":
        alone = say_counted(
            "{count:,} token used up, last full at {since:.2f} s",
            "{count:,} tokens used up, last full at {since:.2f} s",
            count=0,
        )
        of_quota = say_counted(
            "{count:,} of {calls:,} tokens used up, last full at {since:.2f} s", count=0
        )
    else:
        alone = by_period(
            window.per,
            say_counted("{count:,} accepted in the last second", count=0),
            say_counted("{count:,} accepted in the last minute", count=0),
            say_counted("{count:,} accepted in the last hour", count=0),
            say_counted("{count:,} accepted in the last {per:g} s", count=0),
        )
        of_quota = by_period(
            window.per,
            say_counted("{count:,} of {calls:,} accepted in the last second", count=0),
            say_counted("{count:,} of {calls:,} accepted in the last minute", count=0),
            say_counted("{count:,} of {calls:,} accepted in the last hour", count=0),
            say_counted("{count:,} of {calls:,} accepted in the last {per:g} s", count=0),
        )
    return alone if changes else filled(of_quota, calls=window.calls)


def refusal(calls: Calls, labels: Sequence[str]) -> Refusal | None:
    if (call := calls.first_refusal()) is None:
        return None
    number, answered = int(calls.task[call]), float(calls.end[call])
    task = filled(TASK, task=number)
    if labels:
        task = filled(NAMED_TASK, task=number, label=_line(labels[number], 40))
    if isinstance(why := calls.explain(call), Message):
        text = say("{task} was refused. {why}", task=task, why=why)
        return Refusal(text, "window", float(calls.arrived[call]), answered)
    message = _line(why.partition(": ")[2], 90)  # the error's own message, without its class
    text = say("{task} was refused: {message}", task=task, message=message)
    return Refusal(text, "refused", None, answered) if message else None


def _line(text: str, letters: int) -> str:
    return shorten(" ".join(text.split()), letters)
