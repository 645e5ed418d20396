"""How each thing looks. Colours are Okabe and Ito's, and none has to carry meaning alone."""

from typing import NamedTuple

BLUE, VERMILION, PURPLE, ORANGE, GREEN = "#0072B2", "#D55E00", "#CC79A7", "#E69F00", "#009E73"
INK, GREY, PALE = "#1a1a1a", "#4d4d4d", "#c8c8c8"
WINDOW = "the quota's window"


class Style(NamedTuple):
    light: str  # the colour on a light page
    dark: str
    shape: str = "bar"  # or "hatch", "area", "line", "dashed", "dotted" or "mark"
    height: float = 0.72  # of a row
    mark: str = ""  # "cross", "diamond", "square", "triangle" or "dot"


# By the name that the legend gives it, and in the legend's order.
STYLES = {
    "succeeded": Style(BLUE, "#56B4E9"),
    "refused": Style(VERMILION, "#FF7F3F", mark="cross"),
    "failed": Style(PURPLE, "#E58FBF", mark="diamond"),
    "cancelled": Style(ORANGE, "#F0C040", mark="square"),
    "open": Style("#7d8b96", "#a3b0ba"),
    "never started": Style("#cfcfcf", "#505050", "hatch", 1),
    "waiting": Style("#bdbdbd", "#6b6b6b", height=0.28),
    "retry": Style(INK, "#eeeeee", "mark", mark="triangle"),
    "arrives": Style(INK, "#eeeeee", "mark", mark="dot"),
    "idle workers": Style("#fbe9b0", "#544a26"),
    "slot in use": Style(GREEN, "#2FC79B"),
    "slot coming back": Style("#a8dfcd", "#1f5f4d", height=0.45),
    "in memory": Style(ORANGE, "#F0C040", "area"),
    "strategy ended": Style(INK, "#eeeeee", "dotted"),
    "everyone's calls": Style(GREEN, "#2FC79B", "line"),
    "the rate's estimate": Style("#a3197a", "#ff8ad8", "line"),
    WINDOW: Style("#6a45cf", "#b39dff", "area"),
    # These are explained where they stand.
    "busy": Style("#8fc1e0", "#3d7aa3", "area"),
    "over": Style(VERMILION, "#FF7F3F", "area"),
    "limit": Style(INK, "#eeeeee", "dashed"),
}
UNLISTED = ("busy", "over", "limit")
