"""A widget that sends a Picture to the browser, which draws, zooms and replays it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

import anywidget
import numpy as np
import traitlets

from ..i18n import Message
from ..i18n.templates import for_any_count, template
from ..simulation.runs.run import Run
from . import javascript
from .compare import Scoreboard, compare
from .model.parts import CountLabel
from .model.picture import ROWS, picture
from .model.rules import RULES
from .model.style import DASHES, PAGES, STYLES
from .templates import LIVE
from .timeline import can_draw, draw


def live(
    *runs: Run | Iterable[Run] | Mapping[str, Run] | Scoreboard,
    by: str = "task",
    show_service: bool = False,
    **named: Run,
) -> "Live":
    """A widget to hover over, zoom and replay runs. Pass what `compare` takes, or a Scoreboard."""
    board = compare(*(r.runs if isinstance(r, Scoreboard) else r for r in runs), by=by, **named)
    view = Live(by=board.by)
    view.service = show_service
    view.show(board.runs)
    return view


class Live(anywidget.AnyWidget):
    """`.runs` and `.summary` are what the view now shows."""

    _esm = javascript.module(javascript.FOLDER / "live.js")
    _css = javascript.source(javascript.FOLDER / "live.css")
    theme_payload: Any = traitlets.Dict().tag(sync=True)  # what is the same for every scene
    scene: Any = traitlets.Dict().tag(sync=True)
    by = traitlets.Enum(ROWS, "task").tag(sync=True)  # initial rows; the viewer can switch
    service = traitlets.Bool(False).tag(sync=True)  # whether it begins with the service in view
    full_screen = traitlets.Bool(False).tag(sync=True)  # the browser sets it

    runs: Sequence[Run] = ()
    summary = ""
    _ipython_display_ = None  # ipywidgets 7 has one, which would hide `_repr_mimebundle_`

    def __init__(self, by: str = "task") -> None:
        super().__init__(by=by, theme_payload=theme_payload())

    def show(
        self,
        runs: Sequence[Run],
        until: float | None = None,
        window_at: float | None = None,
        **more: object,
    ) -> None:
        self.runs = runs
        scene = scene_of(runs, until, window_at)
        self.summary, self.scene = scene["summary"], {**scene, **more}

    def show_error(self, text: str) -> None:
        self.runs, self.summary = (), text
        self.scene = {"summary": text}

    def __repr__(self) -> str:
        return self.summary

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The widget, and a picture for whoever reads the notebook without running it."""
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        if self.runs and can_draw(self.runs):
            picture, about_it = draw(self.runs, by=self.by)._repr_mimebundle_()
            return data | {"image/png": picture["image/png"]}, metadata | about_it
        return data, metadata


def theme_payload() -> Any:
    return _wire(
        {
            "styles": {name: style._asdict() for name, style in STYLES.items()},
            "pages": PAGES,
            "dashes": DASHES,
            "rules": RULES._asdict(),
            "words": LIVE,
        }
    )


def scene_of(runs: Sequence[Run], until: float | None, window_at: float | None) -> dict[str, Any]:
    summary = runs[0].summary if len(runs) == 1 else Scoreboard(tuple(runs)).table
    return {
        "picture": _wire(picture(runs, until, window_at)),
        "summary": summary,
        # With more than two runs, a table is easier to read than the headings.
        "table": summary if len(runs) > 2 else "",
    }


def _wire(part: Any) -> Any:
    """The model as JSON, with each array as bytes and each Message as a template."""
    if part is None:  # a browser's Python would drop it from the message
        return {"is_none": True}
    if isinstance(part, np.ndarray):
        return part.astype("<f8", copy=False).tobytes()
    if isinstance(part, Message):
        return template(part)
    if isinstance(part, CountLabel):
        return _wire({**vars(part), "text": for_any_count(part.text)})
    if is_dataclass(part) or isinstance(part, dict):
        fields = part if isinstance(part, dict) else vars(part)
        return {name: _wire(value) for name, value in fields.items()}
    if isinstance(part, list | tuple):
        return [_wire(each) for each in part]
    return part
