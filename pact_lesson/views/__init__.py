"""Pictures, tables and sliders, all made from Runs."""

from typing import TYPE_CHECKING

from .bracket import bracket
from .compare import Scoreboard, compare
from .console import console
from .explore import explore
from .kernel import wake_the_loop_for_stop
from .live import live
from .start_page import my_progress
from .timeline import timeline

if TYPE_CHECKING:
    from ..stepper.widget import step_through

wake_the_loop_for_stop()


def __getattr__(name: str) -> object:
    """Notebooks import `step_through` from here. The stepper uses this package, so load it late."""
    if name != "step_through":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ..stepper.widget import step_through

    return step_through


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
