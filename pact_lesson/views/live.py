"""The painter for the screen: a picture that the browser draws, zooms and replays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

import anywidget
import numpy as np
import traitlets

from ..simulation.runs.run import Run
from . import javascript
from .compare import Scoreboard, compare
from .model.picture import ROWS, picture
from .model.style import STYLES
from .timeline import can_draw, draw


def live(
    *runs: Run | Iterable[Run] | Mapping[str, Run] | Scoreboard, by: str = "task", **named: Run
) -> "Live":
    """A widget in which to hover, zoom and replay runs. It takes what `compare` takes, or gives."""
    board = compare(*(r.runs if isinstance(r, Scoreboard) else r for r in runs), by=by, **named)
    view = Live(by=board.by)
    view.show(board.runs)
    return view


class Live(anywidget.AnyWidget):
    """`.runs` and `.summary` are what it now shows."""

    _esm = javascript.module("live.js")
    _css = javascript.source("live.css")
    scene: Any = traitlets.Dict().tag(sync=True)
    by = traitlets.Enum(ROWS, "task").tag(sync=True)  # how it opens: the browser has its own switch

    runs: Sequence[Run] = ()
    summary = ""

    def show(self, runs: Sequence[Run], until: float | None = None, **more: object) -> None:
        self.runs = runs
        self.summary = runs[0].summary if len(runs) == 1 else Scoreboard(tuple(runs)).table
        styles = {name: style._asdict() for name, style in STYLES.items()}
        # The headings say it all, unless there are too many to take in.
        self.scene = {
            "picture": _wire(picture(runs, until)),
            "styles": styles,
            "summary": self.summary,
            "table": self.summary if len(runs) > 2 else "",
            **more,
        }

    def show_error(self, text: str) -> None:
        self.runs, self.summary = (), text
        self.scene = {"summary": text}

    def still(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What stands in for the widget, for whoever reads the notebook without running it."""
        if not (self.runs and can_draw()):
            return {"text/plain": self.summary}, {}
        data, metadata = draw(self.runs, by=self.by)._repr_mimebundle_()
        return {"text/plain": self.summary, "image/png": data["image/png"]}, metadata

    def __repr__(self) -> str:
        return self.summary

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        (widget, _), (data, metadata) = (
            super()._repr_mimebundle_(**options) or ({}, {}),
            self.still(),
        )
        return widget | data, metadata


def _wire(part: Any) -> Any:
    """The model as JSON, with each array as bytes."""
    if isinstance(part, np.ndarray):
        return part.astype("<f8", copy=False).tobytes()
    if is_dataclass(part) or isinstance(part, dict):
        fields = part if isinstance(part, dict) else vars(part)
        return {name: _wire(value) for name, value in fields.items()}
    if isinstance(part, list | tuple):
        return [_wire(each) for each in part]
    return part
