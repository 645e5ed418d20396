"""Runs as still pictures. matplotlib is loaded when the first one is asked for."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from IPython.display import display

from ..control.arguments import not_negative
from ..simulation.runs.run import Run
from .model.picture import check_rows, check_runs, picture

if TYPE_CHECKING:
    from .figure import CellFigure
    from .live import Live


def timeline(
    run: Run, *, until: float | None = None, by: str = "task", window_at: float | None = None
) -> "CellFigure | Live":
    """A Figure with a bar for each call and, under it, the load against the service's limit.

    `until` fixes the end of the time axis, and `by="worker"` gives each worker a row. The quota's
    window is drawn at the first refusal, or at the time `window_at`. Where there is no matplotlib,
    as in a browser, it gives the live view.
    """
    if window_at is not None:
        not_negative("window_at", window_at)
    if can_draw():
        return draw([run], until, by, window_at)

    from .live import Live

    check_runs([run])
    view = Live(by=check_rows(by))
    view.show([run], until, window_at)
    return view


def draw(
    runs: Sequence[Run],
    until: float | None = None,
    by: str = "task",
    window_at: float | None = None,
) -> "CellFigure":
    from .static import paint

    return paint(picture(runs, until, window_at), check_rows(by))


def can_draw(runs: Sequence[Run] = ()) -> bool:
    """Whether there is matplotlib, and its font has every letter of the runs' names and labels."""
    if find_spec("matplotlib") is None:
        return False
    text = "".join(each for run in runs for each in (run.name, *run.labels))
    if not (letters := {ord(letter) for letter in text if not letter.isascii()}):
        return True

    from matplotlib.font_manager import FontProperties, findfont, get_font

    return letters <= get_font(findfont(FontProperties())).get_charmap().keys()


def show(runs: Sequence[Run], by: str = "task") -> None:
    """Display an image, which survives a kernel restart. Failing that, use the live view."""
    from .live import live

    display(draw(runs, by=by) if can_draw(runs) else live(*runs, by=by))
