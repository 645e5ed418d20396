"""Controls over a live view."""

import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ipywidgets as widgets

from ..simulation.blame import users_lines
from ..simulation.garbage import collecting_rarely
from ..simulation.runs.run import Run
from .kernel import send_idle_after_messages
from .live import Live
from .model.picture import check_rows, time_axis

WIDGET = "application/vnd.jupyter.widget-view+json"


class Screen(widgets.VBox):  # type: ignore[misc]
    """`.runs` and `.summary` are what the screen now shows.

    The simulation runs inside the slider's callback. The browser holds back further values until
    the callback returns, and then sends only the latest, so no stale value is simulated.
    """

    _ipython_display_ = None  # ipywidgets 7 has one, which would hide `_repr_mimebundle_`

    def __init__(self, rows: Sequence[Any], by: str, footer: Sequence[Any] = ()) -> None:
        self.view = Live(by=check_rows(by))
        super().__init__([*rows, self.view, *footer])
        self.add_class("pact-screen")
        for control in _controls(rows):
            send_idle_after_messages(control)

    @property
    def runs(self) -> Sequence[Run]:
        return self.view.runs

    @property
    def summary(self) -> str:
        return self.view.summary

    def present(
        self, simulate: Callable[[], Sequence[Run]], least: float = 0, **more: object
    ) -> None:
        """Show the runs, on a time axis of at least `least`, or else what went wrong."""
        try:
            with collecting_rarely():  # making the picture would trigger many garbage collections
                runs = simulate()
                self.view.show(runs, max(least, time_axis(runs)), None, **more)
        except (Exception, KeyboardInterrupt) as error:  # replace the stale picture
            lines = [f"{line}\n" for line in users_lines(error)[-4:]]
            self.view.show_error("".join(lines + traceback.format_exception_only(error)).rstrip())
            if not isinstance(error, Exception):
                raise

    def __repr__(self) -> str:
        return self.summary

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = self.view._repr_mimebundle_(**options)
        return data | {WIDGET: data[WIDGET] | {"model_id": self.model_id}}, metadata


def _controls(parts: Iterable[Any]) -> Iterable[Any]:
    for part in parts:
        yield from _controls(part.children) if isinstance(part, widgets.Box) else [part]
