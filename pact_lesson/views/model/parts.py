"""What a picture is made of. Times are seconds, and rows count down from 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
class Words:
    """Text whose `{n}` follows a series. It isn't shown while that is 0, unless `always`."""

    text: str
    n: Series
    always: bool = False
    style: str = ""

    @classmethod
    def after(cls, time: float, text: str) -> "Words":
        return cls(text, Series.counting([time]))

    def at(self, time: float) -> str:
        n = float(self.n.at(time))
        return self.text.replace("{n}", f"{n:,.10g}") if n or self.always else ""


def phrase(words: Sequence[Words], time: float, between: str = ", ") -> str:
    return between.join(filter(None, (each.at(time) for each in words)))


def shorten(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


@dataclass
class Bars:
    """In the order of their starts."""

    style: str
    row: Floats
    start: Floats
    end: Floats
    call: Floats | None = None  # each bar's place among the calls, if it is one
    known: float = 0  # a replay shows them from this time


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

    Without a label it is a gap, which keeps the other charts level with the next panel's.
    """

    label: str
    weight: float  # its share of the height
    rows: int = 0
    top: float = 1
    row_names: Sequence[str] = ()
    bars: list[Bars] = field(default_factory=list)
    marks: list[Marks] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    transit: float = 0  # the longest. Arrivals are drawn only at a scale that shows it
    limit: float | None = None
    caption: list[Words] = field(default_factory=list)
    note: str = ""  # at the caption's other end
    axis: bool = True
    banded: bool = False  # whether the quota's window is drawn over it


@dataclass
class Band:
    """The quota's window at any moment: from `width` before it or, without one, from `since`."""

    width: float | None
    since: Series
    count: Words  # `{since}` is the band's start


@dataclass
class Refusal:
    """A run's first, which the picture explains. The quota's window rests at its arrival."""

    why: str
    style: str
    arrived: float | None
    answered: float
