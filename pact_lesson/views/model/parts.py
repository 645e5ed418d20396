"""What a picture is made of. Times are seconds, and rows count down from 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...i18n import Message, filled
from ...simulation.runs.wording import Label, in_a_row
from .rules import RULES

Floats = NDArray[np.float64]


def floats(values: ArrayLike | Sequence[float | None]) -> Floats:
    return np.asarray(values, dtype=np.float64)


@dataclass
class Series:
    """A value that holds from each time until the next, and is 0 before the first."""

    time: Floats
    value: Floats

    @classmethod
    def counting(
        cls, rises: ArrayLike, falls: ArrayLike = (), amounts: Sequence[int] = ()
    ) -> "Series":
        rises, falls = floats(rises), floats(falls)
        time = np.concatenate([falls, rises])
        order = np.argsort(time, kind="stable")
        change = np.repeat([-1.0, 1.0], [len(falls), len(rises)])
        if amounts:
            change *= np.tile(amounts, 2)
        settled = np.diff(time[order], append=np.inf) > 0
        return cls(time[order][settled], np.cumsum(change[order])[settled])

    def at(self, time: ArrayLike) -> Floats:
        return np.append(0.0, self.value)[np.searchsorted(self.time, floats(time), "right")]

    def highest_so_far(self) -> "Series":
        highest = np.maximum.accumulate(self.value)
        records = np.diff(highest, prepend=0) != 0
        return Series(self.time[records], highest[records])


@dataclass
class CountLabel:
    """A text whose `count` follows a series. A count of 0 is shown only if `always`."""

    text: Message
    n: Series
    always: bool = False
    style: str = ""

    @classmethod
    def after(cls, time: float, text: Message, count: int = 1) -> "CountLabel":
        return cls(text, Series(floats([time]), floats([count])))

    def at(self, time: float) -> Message:
        n = float(self.n.at(time))
        return filled(self.text, count=int(n) if n.is_integer() else n)


def shown_at(words: Sequence[CountLabel], time: float) -> list[Message]:
    return [each.at(time) for each in words if each.always or each.n.at(time)]


def shorten(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


@dataclass
class Bars:
    """Bars of one style, as parallel arrays sorted by start time."""

    style: str
    row: Floats
    start: Floats
    end: Floats
    call: Floats | None = None  # if the bars are calls, each one's index in Calls
    known: float = 0  # a replay shows the bars from this time


@dataclass
class Marks:
    style: str
    row: Floats
    time: Floats


@dataclass
class Curve:
    style: str
    series: Series
    over: Series | None = None  # only the part above this curve


@dataclass
class Chart:
    """One band of a panel: rows of bars if it has `rows`, or else curves up to `top`.

    A chart without a label is a gap, which keeps the other charts level with the next panel's.
    """

    label: Label
    weight: float  # its share of the height
    rows: int = 0
    top: float = 1
    row_names: Sequence[str] = ()
    bars: list[Bars] = field(default_factory=list)
    marks: list[Marks] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    arrivals_span: float = 0  # seconds; a longer axis hides arrivals, too close to the starts
    limit: float | None = None
    caption: list[CountLabel] = field(default_factory=list)
    note: Label = ""  # shown at the right of the caption's line
    banded: bool = False  # whether the quota's window is drawn over the chart
    lanes: bool = False  # whether many calls follow each other in a row
    final_caption: bool = True  # False if the caption says nothing once the run is over

    def shows_arrivals(self, span: float) -> bool:
        return self.rows <= RULES.roomy and span < self.arrivals_span

    def last_caption(self) -> Label:
        return in_a_row(shown_at(self.caption, np.inf) if self.final_caption else ())


@dataclass
class Band:
    """The quota's window at any moment: the last `width` seconds, or else the time from `since`."""

    width: float | None
    since: Series
    count: CountLabel  # `{since}` is the band's start
    rest: float | None  # the moment that is shown until the reader picks another
    rest_span: float  # on a longer time axis, the resting window would be too thin to see

    def start(self, time: float) -> float:
        return max(0, time - self.width if self.width else min(float(self.since.at(time)), time))

    def resting(self, span: float) -> float | None:
        return self.rest if span <= self.rest_span else None


@dataclass
class Refusal:
    """A run's first refusal, which the picture explains."""

    why: Message
    style: str
    arrived: float | None
    answered: float
