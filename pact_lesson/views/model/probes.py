"""What the picture of a search for a limit shows."""

from collections.abc import Sequence
from typing import NamedTuple

from ...control.search import Limit
from ...words import Text, say, say_counted

COST = say("view-probe-cost", "cost in seconds")


class Probe(NamedTuple):
    value: float
    worked: bool
    low: float  # the range that was still open before the probe
    high: float
    cost: float

    @property
    def verdict(self) -> Text:
        if self.worked:
            return say("view-probe-works", "{value:g} works", value=self.value)
        return say("view-probe-fails", "{value:g} fails", value=self.value)


class Search(NamedTuple):
    title: Text
    label: Text
    low: float
    high: float
    probes: list[Probe]


def search_of(limit: Limit, low: float, high: float, costs: Sequence[float], unit: str) -> Search:
    if len(costs) != len(limit.probes):
        raise ValueError(f"There are {len(limit.probes)} probes but {len(costs)} costs")
    title = say_counted(
        "view-search",
        "{best} works: found in {count} probe that cost {cost:,.0f} s",
        "{best} works: found in {count} probes that cost {cost:,.0f} s",
        count=len(costs),
        best=f"{limit.best:g} {unit}".strip(),
        cost=sum(costs),
    )
    label = say(
        "view-search-axis",
        "{unit} (grey: where the limit could still be)",
        unit=unit or say("view-search-value", "value"),
    )
    search = Search(title, label, low, high, [])
    for (value, worked), cost in zip(limit.probes, costs, strict=True):
        search.probes.append(Probe(value, worked, low, high, cost))
        low, high = (value, high) if worked else (low, value)
    return search
