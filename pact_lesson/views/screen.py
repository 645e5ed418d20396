"""The part of a widget that shows results, fast enough to follow a slider."""

import base64
import html
import threading
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
from traitlets import Unicode

from ..simulation.blame import their_lines
from ..simulation.runs.run import Run
from .compare import Scoreboard
from .panel import Scale
from .shapes import shapes
from .sheet import Layout, Sheet, fit, lay_out

_drawing = threading.RLock()  # cells and sliders run on different threads, and share the sheets


class TitledImage(widgets.Image):  # type: ignore[misc]
    """An Image has no alt text, so its tooltip stands in."""

    description = Unicode().tag(sync=True)  # without one, a tooltip crashes the browser's view


class Screen(widgets.VBox):  # type: ignore[misc]
    """Controls over a summary and a picture. `.runs` and `.summary` are what it now shows.

    It redraws inside the slider's callback. The browser holds back further values until that
    returns and then sends only the latest, so stale ones are dropped before they get here.
    """

    def __init__(self, controls: Sequence[widgets.Widget], *footer: widgets.Widget) -> None:
        self.runs: Sequence[Run] = ()
        self.summary = ""
        self.text = widgets.HTML()
        # An Image swaps its picture in place; an Output would blank first, and flicker.
        self.image = TitledImage(format="png", layout={"align_self": "flex-start"})
        super().__init__([*controls, self.image, self.text, *footer])

    def present(
        self,
        simulate: Callable[[], Sequence[Run]],
        scale: Scale | None = None,
        now: float | None = None,
    ) -> None:
        try:
            self.runs = runs = simulate()
        except Exception as error:
            self.runs = ()
            self.image.layout.display = "none"  # the last picture is not of these settings
            self._say(_explain(error), "var(--jp-error-color1, red)")
            return
        # Text is the slowest thing to draw, and the sliders show a lone run's settings already.
        shown = [replace(runs[0], name=runs[0].name.partition("(")[0])] if len(runs) == 1 else runs
        with self.image.hold_sync():
            self.image.value, self.image.tooltip = render(shown, scale or fit(shown), now)
        self.image.layout.display = None
        self._say(runs[0].summary if len(runs) == 1 else Scoreboard(tuple(runs)).table, "inherit")

    def _say(self, text: str, colour: str) -> None:
        self.summary = text
        self.text.value = preformatted(text, f"color:{colour}")

    def __repr__(self) -> str:
        return self.summary

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        bundle: dict[str, Any] = super()._repr_mimebundle_(**options)
        bundle["text/plain"] = self.summary
        if self.runs:  # for whoever reads the notebook without running it
            bundle["image/png"] = base64.b64encode(self.image.value).decode()
        return bundle


def preformatted(text: str, style: str) -> str:
    # MathJax leaves <pre> alone, so a $ in a name or a message stays a $.
    style += ";line-height:1.35;white-space:pre-wrap;margin:0"
    return f'<pre style="{style}">{html.escape(text)}</pre>'


def render(runs: Sequence[Run], scale: Scale, now: float | None = None) -> tuple[bytes, str]:
    """A PNG and its alt text. Axes and legend are most of the work, so they are kept as pixels."""
    drawn = [shapes(run) for run in runs]
    with _drawing:
        # Refusals come and go as a slider moves. A legend that followed them would jump.
        sheet, background = _blank(lay_out(runs, drawn, scale, always="refused"))
        sheet.show_runs(runs, drawn, now)
        sheet.agg.restore_region(background)
        for panel in sheet.panels:
            for artist in panel.moving:
                sheet.draw_artist(artist)
        return sheet.png(level=1), sheet.alt


@lru_cache(maxsize=12)
def _blank(layout: Layout) -> tuple[Sheet, Any]:
    sheet = Sheet(layout)
    sheet.agg.draw()
    return sheet, sheet.agg.copy_from_bbox(sheet.bbox)


def _explain(error: Exception) -> str:
    where = [line + "\n" for line in their_lines(error)[-4:]]
    return "".join(where + traceback.format_exception_only(error)).rstrip()
