"""How each thing looks. Colours are colour-blind safe (Okabe-Ito), and never the only cue."""

from typing import NamedTuple

from ...i18n import Message, say

BLUE, VERMILION, PURPLE, ORANGE, GREEN = "#0072B2", "#D55E00", "#CC79A7", "#E69F00", "#009E73"
INK, GREY, PALE = "#1a1a1a", "#4d4d4d", "#c8c8c8"
PAGES = {
    "light": {"ink": INK, "faint": GREY, "paper": "#ffffff"},
    "dark": {"ink": "#eeeeee", "faint": "#b0b0b0", "paper": "#111111"},
}
# The shapes that are lines, each with its dash and gap in widths of the line.
DASHES = {"line": (), "dashed": (3.5, 2), "dotted": (1, 1.7)}


class Style(NamedTuple):
    label: Message | None  # in the legend; None if the chart's own text explains the style
    light: str  # the colour on a light page
    dark: str
    shape: str = "bar"  # or "hatch", "area", "line", "dashed", "dotted" or "mark"
    height: float = 0.72  # of a row
    mark: str = ""  # "cross", "diamond", "square", "triangle" or "dot"
    solid: bool = False  # whether the mark is filled with the colour


# In the legend's order.
STYLES = {
    "succeeded": Style(say("succeeded"), BLUE, "#56B4E9"),
    "refused": Style(say("refused", id="one call"), VERMILION, "#FF7F3F", mark="cross"),
    "failed": Style(say("failed", id="one call"), PURPLE, "#E58FBF", mark="diamond", solid=True),
    "cancelled": Style(say("cancelled"), ORANGE, "#F0C040", mark="square"),
    "open": Style(say("open"), "#7d8b96", "#a3b0ba"),
    "never started": Style(say("never started"), "#bdbdbd", "#505050", "hatch", 1),
    "waiting": Style(say("waiting", id="one call"), "#bdbdbd", "#6b6b6b", height=0.28),
    "retry": Style(say("retry"), INK, "#eeeeee", "mark", mark="triangle"),
    "arrives": Style(say("arrives"), INK, "#eeeeee", "mark", mark="dot"),
    "idle workers": Style(say("idle workers"), "#fbe9b0", "#544a26"),
    "outage": Style(say("the service is down"), "#e4e4e4", "#333333", height=1),
    "slot in use": Style(say("slot in use"), GREEN, "#2FC79B"),
    "slot coming back": Style(say("slot coming back"), "#a8dfcd", "#1f5f4d", height=0.45),
    "in memory": Style(say("in memory"), ORANGE, "#F0C040", "area"),
    "strategy ended": Style(say("strategy ended"), INK, "#eeeeee", "dotted"),
    "everyone": Style(say("everyone's calls"), GREEN, "#2FC79B", "line"),
    "estimate": Style(say("the rate's estimate"), "#a3197a", "#ff8ad8", "line"),
    "window": Style(say("the quota's window"), "#6a45cf", "#b39dff", "area"),
    "busy": Style(None, "#8fc1e0", "#3d7aa3", "area"),
    "over": Style(None, VERMILION, "#FF7F3F", "area"),
    "limit": Style(None, INK, "#eeeeee", "dashed"),
}
