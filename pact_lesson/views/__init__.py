"""Pictures, tables and sliders, all made from Runs."""

from .bracket import bracket
from .compare import Scoreboard, compare
from .console import console
from .explore import explore
from .kernel import answer_the_stop_button
from .live import live
from .start import my_progress
from .steps import step_through
from .timeline import timeline

answer_the_stop_button()

__all__ = [
    "Scoreboard",
    "bracket",
    "compare",
    "console",
    "explore",
    "live",
    "my_progress",
    "step_through",
    "timeline",
]
