"""Several runs side by side, with a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ..control.arguments import T
from ..i18n import filled, say, say_counted
from ..simulation.runs.run import NAMED, TOLERANCE, Run, seconds
from ..simulation.runs.wording import DONE, Label, in_a_row
from .model.picture import check_rows, check_runs
from .timeline import draw, show

if TYPE_CHECKING:
    from .figure import CellFigure


@dataclass(frozen=True, repr=False)
class Scoreboard:
    """In a notebook it shows as its `table` and its `figure`."""

    runs: tuple[Run, ...]
    by: str = "task"

    @cached_property
    def figure(self) -> "CellFigure":
        return draw(self.runs, by=self.by)

    @property
    def table(self) -> str:
        best = min((run.duration for run in self.runs if run.complete), default=0)
        a_race = len(self.runs) > 1 and len({run.total for run in self.runs}) == 1
        verb, *other_verbs = {run.wording for run in self.runs}
        headings = [
            say("strategy"),
            say("time"),
            DONE if other_verbs else verb,
            say("refused", id="column"),
            say("failed", id="column"),
        ]
        rows = [[*map(str, headings), ""]]
        for run in self.runs:
            # Only a finished job has a time to compare. The other runs say when they stopped.
            time = seconds(run.duration) if run.complete else "-"
            score = say("{done:,} of {total:,}", done=run.done, total=run.total)
            verdict = _verdict(run, a_race and run.duration <= best + TOLERANCE)
            cells = [run.name, time, score, f"{run.refused:,}", f"{run.failed:,}", verdict]
            rows.append([*map(str, cells)])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map("{:{}{}}".format, row, "<>>>><", widths)).rstrip() for row in rows]
        for run in self.runs:
            if findings := _its_own(run.remarks, [other.remarks for other in self.runs]):
                lines.append(str(filled(NAMED, name=run.name, findings=in_a_row(findings))))
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.table

    def _ipython_display_(self) -> None:
        print(self.table)
        show(self.runs, self.by)


def _verdict(run: Run, fastest: bool) -> Label:
    time = seconds(run.duration)
    if run.complete:
        return say("fastest") if fastest else ""
    if run.error is not None:
        return say("gave up at {time}", time=time)
    if run.outlived:
        return say("returned early, at {time}", time=time)
    if run.done == run.total:
        return say_counted(
            "unconfirmed: {count:,} call was cancelled",
            "unconfirmed: {count:,} calls were cancelled",
            count=run.cancelled,
        )
    return say("incomplete, ended at {time}", time=time)


def compare(
    *runs: Run | Iterable[Run] | Mapping[str, Run], by: str = "task", **named: Run
) -> Scoreboard:
    """Put runs on the same axes: `compare(a, b)`, `compare([a, b])` or `compare({"name": a})`."""
    found: list[Run] = []
    for group in (*runs, named) if named else runs:
        if isinstance(group, Mapping):
            check_runs([*group.values()])
            found += [replace(run, name=str(name)) for name, run in group.items()]
        else:
            found += group if isinstance(group, Iterable) else [group]
    check_runs(found)
    return Scoreboard(tuple(_told_apart(run, found) for run in found), check_rows(by))


def _told_apart(run: Run, runs: list[Run]) -> Run:
    """If other runs have the same name, add what is different about this run's scenario."""
    namesakes = [other.scenario for other in runs if other.name == run.name]
    if not (own := _its_own(run.scenario, namesakes)):
        return run
    scenario = run.scenario[0] if run.scenario[0] in own else ", ".join(own)
    name = say("{name} on {scenario}", name=run.name, scenario=scenario)
    return replace(run, name=str(name))


def _its_own(parts: tuple[T, ...], everyones: list[tuple[T, ...]]) -> list[T]:
    return [part for part in parts if not all(part in each for each in everyones)]
