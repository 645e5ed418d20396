"""Several runs side by side, with a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ..simulation.runs.run import TOLERANCE, Run, seconds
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
        verb, *other_verbs = {run.verb for run in self.runs}
        rows = [["strategy", "time", "done" if other_verbs else verb, "refused", "failed", ""]]
        for run in self.runs:
            # Only a finished job has a time to compare. The others say when they stopped.
            time, verdict = "-", f"incomplete, ended at {seconds(run.duration)}"
            if run.complete:
                time = seconds(run.duration)
                verdict = "fastest" if a_race and run.duration <= best + TOLERANCE else ""
            elif run.error is not None:
                verdict = f"gave up at {seconds(run.duration)}"
            elif run.outlived:
                verdict = f"returned early, at {seconds(run.duration)}"
            elif run.done == run.total:
                verdict = f"unconfirmed: {run.cancelled:,} calls were cancelled"
            score = f"{run.done:,} of {run.total:,}"
            rows.append([run.name, time, score, f"{run.refused:,}", f"{run.failed:,}", verdict])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map("{:{}{}}".format, row, "<>>>><", widths)).rstrip() for row in rows]
        for run in self.runs:
            if findings := _its_own(run.remarks, [other.remarks for other in self.runs]):
                lines.append(f"{run.name}: {', '.join(findings)}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.table

    def _ipython_display_(self) -> None:
        print(self.table)
        show(self.runs, self.by)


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
    """Among runs of one name, each is named for what differs in its scenario."""
    namesakes = [other.scenario for other in runs if other.name == run.name]
    if not (own := _its_own(run.scenario, namesakes)):
        return run
    kind = run.scenario[0]
    return replace(run, name=f"{run.name} on {kind if kind in own else ', '.join(own)}")


def _its_own(parts: tuple[str, ...], everyones: list[tuple[str, ...]]) -> list[str]:
    return [part for part in parts if not all(part in each for each in everyones)]
