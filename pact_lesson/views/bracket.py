"""A search for a limit: the bracket as it shrinks, and what each probe cost."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..control.search import Limit
from ..i18n import say
from .bracket_svg import BracketSvg
from .model.probes import COST, search_of
from .model.style import BLUE, GREY, INK, PALE, VERMILION
from .timeline import can_draw

if TYPE_CHECKING:
    from .figure import CellFigure


def bracket(
    limit: Limit, low: float, high: float, costs: Sequence[float], *, unit: str = ""
) -> "CellFigure | BracketSvg":
    """Draw each probe inside the range that was still open, beside its cost in seconds."""
    found = search_of(limit, low, high, costs, unit)
    if not can_draw():
        return BracketSvg(found)

    from .figure import CellFigure

    title, count = str(found.title), len(found.probes)
    picture = CellFigure(10, 2 + 0.4 * count, alt=title)
    picture.set_layout_engine("constrained")
    search, cost = picture.subplots(1, 2, sharey=True, width_ratios=[3, 1])
    margin = (high - low) / 30
    search.set(xlim=(low - margin, high + margin), ylim=(count + 0.6, 0.4))
    for number, probe in enumerate(found.probes, start=1):
        search.barh(number, probe.high - probe.low, left=probe.low, color=PALE, height=0.6)
        marker, colour = ("o", BLUE) if probe.worked else ("X", VERMILION)
        search.plot(probe.value, number, marker, ms=12, c=colour)
        place = (probe.value, number)
        search.annotate(str(probe.verdict), place, (11, -4), textcoords="offset points", size=12)
    cost.bar_label(cost.barh(range(1, count + 1), costs, color=GREY, height=0.6), fmt=" %.0f")
    cost.margins(x=0.25)
    search.set_yticks(range(1, count + 1))
    search.set_ylabel(str(say("probe")), size=12.5)
    for axes, text in ((search, found.label), (cost, COST)):
        axes.set_xlabel(str(text), size=12.5, parse_math=False)
        axes.tick_params(labelsize=12.5)
        axes.spines[["top", "right"]].set_visible(False)
    picture.suptitle(title, x=0.015, ha="left", size=16, weight="bold", c=INK, parse_math=False)
    return picture
