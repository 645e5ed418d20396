"""Pictures, tables and sliders, all made from Runs."""

from .bracket import bracket
from .compare import Scoreboard, compare
from .console import console
from .explore import explore
from .sheet import timeline

__all__ = ["Scoreboard", "bracket", "compare", "console", "explore", "timeline"]
