"""The picture of `bracket`, for where there is no matplotlib."""

from dataclasses import dataclass
from html import escape

from ..i18n import say
from .model.probes import COST, Search
from .model.style import BLUE, GREY, INK, PALE, VERMILION

ROW = 36  # pixels


@dataclass(repr=False)
class BracketSvg:
    search: Search

    def __repr__(self) -> str:
        return f"<{self.search.title}>"

    def _repr_html_(self) -> str:
        title, label, low, high, probes = self.search
        bottom = 45 + ROW * len(probes)
        parts = [f'<g font-size="20" font-weight="bold">{_text(14, 28, title)}</g>']
        parts += map(self._row, range(len(probes)))
        for end in low, high:
            parts.append(_text(self._x(end) - 5, bottom + 14, f"{end:g}"))
        parts += [_text(90, bottom + 38, label), _text(720, bottom + 38, COST)]
        return (
            f'<svg role="img" aria-label="{escape(str(title))}" viewBox="0 0 900 {bottom + 52}" '
            f'style="max-width: 900px; background: white" font-size="15" fill="{INK}">'
            f"{''.join(parts)}</svg>"
        )

    def _x(self, value: float) -> float:
        low, high = self.search.low, self.search.high
        return 90 + 520 * (value - low) / (high - low or 1)

    def _row(self, index: int) -> str:
        probe = self.search.probes[index]
        value, worked, low, high, cost = probe
        left, right = self._x(low), self._x(high)
        x, y = self._x(value), 63 + ROW * index
        length = 130 * cost / (max(each.cost for each in self.search.probes) or 1)
        dot = f'<circle cx="{x}" cy="{y}" r="8" fill="{BLUE}"/>'
        cross = (
            f'<path d="M{x - 6} {y - 6}l12 12m0-12l-12 12" stroke="{VERMILION}" stroke-width="5"/>'
        )
        return (
            _text(14, y + 5, say("probe {number}", number=index + 1))
            + _bar(left, y, right - left, PALE)
            + (dot if worked else cross)
            + _text(x + 14, y + 5, probe.verdict)
            + _bar(720, y, length, GREY)
            + _text(725 + length, y + 5, f"{cost:.0f}")
        )


def _text(x: float, y: float, words: object) -> str:
    return f'<text x="{x}" y="{y}">{escape(str(words))}</text>'


def _bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y - 11}" width="{width}" height="22" fill="{colour}"/>'
