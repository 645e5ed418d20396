"""A search for a limit: the bracket as it shrinks, and what each probe cost."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..control.search import Limit
from .bracket_svg import BracketSvg
from .model.style import BLUE, GREY, INK, PALE, VERMILION
from .timeline import can_draw

if TYPE_CHECKING:
    from .figure import CellFigure


def bracket(
    limit: Limit, low: float, high: float, costs: Sequence[float], *, unit: str = ""
) -> "CellFigure | BracketSvg":
    """Draw each probe inside the range that was still open, beside its cost in seconds."""
    count = len(limit.probes)
    if len(costs) != count:
        raise ValueError(f"There are {count} probes but {len(costs)} costs")
    best = f"{limit.best:g} {unit}".strip()
    title = f"{best} works: found in {count} probes that cost {sum(costs):,.0f} s"
    label = f"{unit or 'value'} (grey: where the limit could still be)"
    ranges = [(low, high)]
    for value, worked in limit.probes:
        ranges.append((value, ranges[-1][1]) if worked else (ranges[-1][0], value))
    if not can_draw():
        return BracketSvg(title, label, limit.probes, ranges, costs)

    from .figure import CellFigure

    picture = CellFigure(10, 2 + 0.4 * count, alt=title)
    picture.set_layout_engine("constrained")
    search, cost = picture.subplots(1, 2, sharey=True, width_ratios=[3, 1])
    margin = (high - low) / 30
    search.set(xlim=(low - margin, high + margin), ylim=(count + 0.6, 0.4))
    for number, (value, worked) in enumerate(limit.probes, start=1):
        low, high = ranges[number - 1]
        search.barh(number, high - low, left=low, color=PALE, height=0.6)
        search.plot(value, number, "o" if worked else "X", ms=12, c=BLUE if worked else VERMILION)
        verdict = f"{value:g} {'works' if worked else 'fails'}"
        search.annotate(verdict, (value, number), (11, -4), textcoords="offset points", size=12)
    cost.bar_label(cost.barh(range(1, count + 1), costs, color=GREY, height=0.6), fmt=" %.0f")
    cost.margins(x=0.25)
    search.set_yticks(range(1, count + 1))
    search.set_ylabel("probe", size=12.5)
    for axes, text in ((search, label), (cost, "cost in seconds")):
        axes.set_xlabel(text, size=12.5, parse_math=False)
        axes.tick_params(labelsize=12.5)
        axes.spines[["top", "right"]].set_visible(False)
    picture.suptitle(title, x=0.015, ha="left", size=16, weight="bold", c=INK, parse_math=False)
    return picture
