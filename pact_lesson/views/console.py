"""The instructor's console: two strategies side by side, with every dial."""

from typing import Any

import ipywidgets as widgets

from ..control.batches import pact
from ..control.pool import pool
from ..control.rate import Rate
from ..simulation.runs.run import Run
from ..simulation.simulate import simulate
from .compare import Scoreboard, compare
from .controls import control_for, read, row
from .panel import Scale
from .screen import Screen, preformatted
from .sheet import fit
from .stories import PRESETS, SIDES, STORIES, STRATEGIES, USERS

FRAMES = 100


def console() -> "Console":
    """One widget from which to give the whole talk."""
    return Console()


class Console(Screen):
    """`.controls` and `.presets` hold the widgets by name; `.code` reproduces the screen."""

    def __init__(self) -> None:
        start = STORIES[USERS].start
        dials = ("concurrency", "interval", "quota", "latency", "transit", "failures")
        self.controls: dict[str, Any] = {name: control_for(name, start[name]) for name in dials}
        self.controls["failures"].min = 0
        sliders = row(self.controls.values())
        narrow = {"style": {"description_width": "initial"}, "layout": {"width": "auto"}}
        self.story = widgets.Dropdown(options=list(STORIES), description="story", **narrow)
        menus = [self.story]
        for side in SIDES:
            menu = widgets.Dropdown(options=list(STRATEGIES), description=side, **narrow)
            switch = widgets.Checkbox(description="fail fast", indent=False, **narrow)
            self.controls.update({side: menu, f"{side}_fails_fast": switch})
            menus += [menu, switch]
        self.presets = {
            name: widgets.Button(description=name, layout={"width": "auto"}) for name in PRESETS
        }
        self.lock = widgets.Checkbox(description="lock axes", indent=False, **narrow)
        self.play = widgets.Play(FRAMES, max=FRAMES, interval=80, show_repeat=False)
        self.position = widgets.IntSlider(FRAMES, max=FRAMES, description="replay", readout=False)
        widgets.jslink((self.play, "value"), (self.position, "value"))
        self.code = ""
        self._code_box = widgets.HTML()
        self._locked: Scale | None = None
        self._loading = False
        buttons = row(self.presets.values())
        buttons.layout.grid_gap = "0"
        replay = row([self.play, self.position, self.lock])
        super().__init__([buttons, row(menus), sliders, replay], self._code_box)

        for control in self.controls.values():
            control.observe(lambda _: self._load({}), "value")
        for button in self.presets.values():
            button.on_click(lambda button: self._open(*PRESETS[button.description]))
        self.story.observe(lambda change: self._open(change.new, {}), "value")
        self.lock.observe(self._lock, "value")
        self.position.observe(lambda _: self._replay(), "value")
        self._open(USERS, {})

    def _open(self, story: str, changes: dict[str, Any]) -> None:
        self._load({**STORIES[story].start, **changes}, story)

    def _load(self, values: dict[str, Any], story: str | None = None) -> None:
        """Set many controls, and draw once."""
        if self._loading:
            return
        self._loading = True
        try:
            self.story.value = story or self.story.value
            if self.runs and self.runs[0].total != STORIES[self.story.value].total:
                self.lock.value = False  # another story's axes would not fit
            for name in ("concurrency", "quota"):
                self.controls[name].max = 50 if self.story.value == USERS else 150
            for name, value in values.items():
                self.controls[name].value = value
            for name in ("transit", "failures"):
                self.controls[name].disabled = name not in STORIES[self.story.value].sliders
            self.play.playing = False
            self.play.value = self.position.value = FRAMES
        finally:
            self._loading = False
        self.present(self._simulate, self._locked)

    def _simulate(self) -> tuple[Run, ...]:
        story = STORIES[self.story.value]
        self.code = story.code({name: read(control) for name, control in self.controls.items()})
        self._code_box.value = preformatted(self.code, "user-select:all")
        used = (compare, simulate, pact, pool, Rate, type(story.scenario))
        # Our own text, filled in with numbers.
        board: Scoreboard = eval(self.code, {thing.__name__: thing for thing in used})
        return board.runs

    def _lock(self, _: object) -> None:
        self._locked = fit(self.runs) if self.lock.value and self.runs else None
        self._replay()

    def _replay(self) -> None:
        if (runs := self.runs) and not self._loading:
            now = max(run.end for run in runs) * (self.position.value / FRAMES)
            self.present(lambda: runs, self._locked, now)
