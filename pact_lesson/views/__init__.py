"""Pictures, tables and sliders, all made from Runs."""

from .bracket import bracket
from .compare import Scoreboard, compare
from .console import console
from .explore import explore
from .live import live
from .steps import step_through
from .timeline import timeline

__all__ = [
    "Scoreboard",
    "bracket",
    "compare",
    "console",
    "explore",
    "live",
    "step_through",
    "timeline",
]
