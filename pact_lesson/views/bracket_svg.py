"""The picture of `bracket`, for where there is no matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from .model.style import BLUE, GREY, INK, PALE, VERMILION

ROW = 36  # pixels


@dataclass(repr=False)
class BracketSvg:
    title: str
    label: str
    probes: Sequence[tuple[float, bool]]
    ranges: Sequence[tuple[float, float]]  # what was still open before each probe
    costs: Sequence[float]

    def __repr__(self) -> str:
        return f"<{self.title}>"

    def _repr_html_(self) -> str:
        bottom = 45 + ROW * len(self.probes)
        parts = [f'<g font-size="20" font-weight="bold">{_text(14, 28, self.title)}</g>']
        parts += map(self._row, range(len(self.probes)))
        for end in self.ranges[0] if self.ranges else ():
            parts.append(_text(self._x(end) - 5, bottom + 14, f"{end:g}"))
        parts += [_text(90, bottom + 38, self.label), _text(720, bottom + 38, "cost in seconds")]
        return (
            f'<svg role="img" aria-label="{escape(self.title)}" viewBox="0 0 900 {bottom + 52}" '
            f'style="max-width: 900px; background: white" font-size="15" fill="{INK}">'
            f"{''.join(parts)}</svg>"
        )

    def _x(self, value: float) -> float:
        low, high = self.ranges[0]
        return 90 + 520 * (value - low) / (high - low or 1)

    def _row(self, index: int) -> str:
        (value, worked), cost = self.probes[index], self.costs[index]
        left, right = map(self._x, self.ranges[index])
        x, y = self._x(value), 63 + ROW * index
        length = 130 * cost / (max(self.costs) or 1)
        dot = f'<circle cx="{x}" cy="{y}" r="8" fill="{BLUE}"/>'
        cross = (
            f'<path d="M{x - 6} {y - 6}l12 12m0-12l-12 12" stroke="{VERMILION}" stroke-width="5"/>'
        )
        return (
            _text(14, y + 5, f"probe {index + 1}")
            + _bar(left, y, right - left, PALE)
            + (dot if worked else cross)
            + _text(x + 14, y + 5, f"{value:g} {'works' if worked else 'fails'}")
            + _bar(720, y, length, GREY)
            + _text(725 + length, y + 5, f"{cost:.0f}")
        )


def _text(x: float, y: float, words: str) -> str:
    return f'<text x="{x}" y="{y}">{escape(words)}</text>'


def _bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y - 11}" width="{width}" height="22" fill="{colour}"/>'
