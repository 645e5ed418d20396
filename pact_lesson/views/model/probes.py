"""What the picture of a search for a limit shows."""

from collections.abc import Sequence
from typing import NamedTuple

from ...control.search import Limit
from ...i18n import Message, say, say_counted

COST = say("cost in seconds")


class Probe(NamedTuple):
    value: float
    worked: bool
    low: float  # the range that was still open before the probe
    high: float
    cost: float

    @property
    def verdict(self) -> Message:
        if self.worked:
            return say("{value:g} works", value=self.value)
        return say("{value:g} fails", value=self.value)


class Search(NamedTuple):
    title: Message
    label: Message
    low: float
    high: float
    probes: list[Probe]


def search_of(limit: Limit, low: float, high: float, costs: Sequence[float], unit: str) -> Search:
    if len(costs) != len(limit.probes):
        raise ValueError(f"There are {len(limit.probes)} probes but {len(costs)} costs")
    title = say_counted(
        "{best} works: found in {count} probe that cost {cost:,.0f} s",
        "{best} works: found in {count} probes that cost {cost:,.0f} s",
        count=len(costs),
        best=f"{limit.best:g} {unit}".strip(),
        cost=sum(costs),
    )
    label = say("{unit} (grey: where the limit could still be)", unit=unit or say("value"))
    search = Search(title, label, low, high, [])
    for (value, worked), cost in zip(limit.probes, costs, strict=True):
        search.probes.append(Probe(value, worked, low, high, cost))
        low, high = (value, high) if worked else (low, value)
    return search
