"""How each outcome looks. Colours are Okabe and Ito's, and none has to carry meaning alone."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

BLUE, VERMILION, PURPLE, ORANGE, GREEN = "#0072B2", "#D55E00", "#CC79A7", "#E69F00", "#009E73"
INK, GREY, PALE = "#1a1a1a", "#4d4d4d", "#c8c8c8"

BARS: dict[str, dict[str, Any]] = {
    "never started": {"facecolor": "#ebebeb", "edgecolor": "#bdbdbd", "hatch": "/", "lw": 0},
    "waiting": {"color": PALE, "lw": 0},
    # The outline keeps a bar visible when it is less than a pixel long.
    "succeeded": {"color": BLUE, "lw": 0.6},
    "refused": {"color": VERMILION, "lw": 0.6},
    "failed": {"color": PURPLE, "lw": 0.6},
    "cancelled": {"color": ORANGE, "lw": 0.6},
}
MARKS: dict[str, dict[str, Any]] = {
    "refused": {"marker": "x", "mec": "#7a2e00", "mew": 1.3, "ms": 6},
    "failed": {"marker": "D", "mfc": PURPLE, "mec": INK, "mew": 1.2, "ms": 6.5},
    "cancelled": {"marker": "s", "mfc": "white", "mec": INK, "mew": 1.2, "ms": 5.5},
    "retry": {"marker": ">", "mfc": "white", "mec": INK, "mew": 0.9, "ms": 5.5},
}
AREAS: dict[str, dict[str, Any]] = {
    "busy": {"color": "#8fc1e0", "lw": 0},
    "idle workers": {"color": "#fbe9b0", "lw": 0},
    "over": {"color": VERMILION, "lw": 0},
}
LINES: dict[str, dict[str, Any]] = {
    "strategy ended": {"color": INK, "ls": ":", "lw": 2},
    "limit": {"color": INK, "ls": "--", "lw": 1.5},
    "everyone's calls": {"color": GREEN, "lw": 2},
}


def key_for(name: str) -> Artist:
    """The sample that stands beside `name` in a legend."""
    if name in MARKS:
        colour = BARS[name]["color"] if name in BARS else "none"
        return Line2D([], [], color=colour, lw=5, label=name, **MARKS[name])
    if name in LINES:
        return Line2D([], [], label=name, **LINES[name])
    return Patch(label=name, **{**BARS, **AREAS}[name])
