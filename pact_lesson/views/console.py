"""The instructor's console: two strategies side by side, with every dial."""

import html
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from itertools import count
from typing import Any

import ipywidgets as widgets

from ..control.batches import pact
from ..control.pool import pool
from ..control.rate import Rate
from ..control.retry import Retry
from ..i18n import Message, say
from ..simulation.errors import QuotaExceeded
from ..simulation.runs.run import Run
from ..simulation.scenarios.scenario import Scenario
from ..simulation.simulate import simulate
from .compare import Scoreboard, compare
from .controls import LABELS, RANGES, control_for, read, row
from .model.picture import time_axis
from .screen import Screen
from .stories import SIDES, STORIES, STRATEGIES, USERS, Story, story_of
from .talk import PRESETS, TALK, Slide

DIALS = {
    name: LABELS[name]
    for name in ("concurrency", "interval", "quota", "latency", "transit", "failures")
}


def console(*scenarios: Scenario) -> "Console":
    """One widget from which to give the whole talk. Your own scenarios become further stories."""
    stories: dict[str, Story] = {}
    for story in map(story_of, scenarios):
        names = (f"{story.label}{f' {n}' * (n > 1)}" for n in count(1))
        name = next(name for name in names if name not in stories)
        stories[name] = story._replace(label=name)
    return Console(stories | STORIES)


class Console(Screen):
    """`.controls` and `.presets` hold the widgets by name; `.code` reproduces the screen."""

    def __init__(self, stories: dict[str, Story]) -> None:
        self._stories = self._at_full_size = stories
        start = STORIES[USERS].start
        self.controls: dict[str, Any] = {name: control_for(name, start[name]) for name in DIALS}
        dials = [*self.controls.values()]
        narrow = {"style": {"description_width": "initial"}, "layout": {"width": "auto"}}

        def checkbox(label: Message) -> Any:
            return widgets.Checkbox(description=str(label), indent=False, **narrow)

        self.story = widgets.Dropdown(
            options=[(str(story.label), name) for name, story in stories.items()],
            description=str(say("job")),
            **narrow,
        )
        menus = [self.story]
        for side, label in SIDES.items():
            menu = widgets.Dropdown(options=_menu(STRATEGIES), description=str(label), **narrow)
            switch = checkbox(say("fail fast"))
            self.controls.update({side: menu, f"{side}_fails_fast": switch})
            menus += [menu, switch]
        self.presets = {
            name: widgets.Button(description=str(preset.label), layout={"width": "auto"})
            for name, preset in PRESETS.items()
        }
        self.lock = checkbox(say("lock axis"))
        self.hide = checkbox(say("hide endings"))
        self.code = ""
        self._code_box = widgets.HTML().add_class("pact-code")
        self._least = 0.0
        self._loading = False
        self._opened = 0  # how many subjects have been opened
        self._scene: str | None = None  # its key in TALK. It lasts while the sliders move
        buttons = row(self.presets.values()).add_class("pact-presets")
        sliders = row([*dials[:3], self.hide, *dials[3:], self.lock]).add_class("pact-dials")
        super().__init__(
            [buttons, row(menus).add_class("pact-menus"), sliders], "task", [self._code_box]
        )
        self.add_class("pact-console")

        for control in self.controls.values():
            control.observe(lambda _: self._load({}), "value")
        for side in SIDES:
            self.controls[side].observe(self._leave_the_scene, "value")
        for name, button in self.presets.items():
            button.on_click(lambda _, name=name: self._press(name))
        self.story.observe(self._change_story, "value")
        self.view.observe(self._change_size, "full_screen")
        self.lock.observe(self._lock, "value")
        self.hide.observe(lambda _: self._load({}), "value")
        self.view.on_msg(lambda _, message, __: self._hear(message))
        self._load(stories[self.story.value].start)

    def _hear(self, message: dict[str, Any]) -> None:
        if "preset" in message:
            return self._open(message["preset"])
        scenes = list(TALK)
        place = scenes.index(self._scene) + message["move"] if self._scene else 0
        if 0 <= place < len(scenes):
            self._press(scenes[place])

    def _press(self, preset: str) -> None:
        self._opened += 1
        self.view.by = getattr(TALK[preset], "by", "task")
        self._open(preset)
        # A slider that was just dragged has one more value to send. The browser's echo of this
        # message comes after that value, and puts the preset back.
        self.view.send({"preset": preset})

    def _open(self, preset: str) -> None:
        self._scene, scene = preset, TALK[preset]
        if isinstance(scene, Slide):
            return self._show()
        self._load({**self._stories[scene.story].start, **scene.changes}, scene.story)

    def _leave_the_scene(self, _: object) -> None:
        """Its question is about other strategies now."""
        if not self._loading:
            self._scene = None
            self._show()

    def _change_story(self, _: object) -> None:
        if not self._loading:  # a new subject, whose ending is hidden again
            self._opened, self._scene = self._opened + 1, None
        self._load(self._stories[self.story.value].start)

    def _change_size(self, _: object) -> None:
        """In full screen it is the talk. The jobs are small, to be seen from the back."""
        self.view.service = self.view.full_screen
        if self.view.full_screen and self._scene is None and self.story.value in STORIES:
            self._scene = "Opening"
        before, stories = self._stories[self.story.value], self._at_full_size
        small = {name: story.for_the_projector() for name, story in stories.items()}
        self._stories = small if self.view.full_screen else stories
        start = self._stories[self.story.value].start
        self._opened += 1
        self._load({dial: start[dial] for dial in DIALS if start[dial] != before.start[dial]})

    def _load(self, values: dict[str, Any], story: str | None = None) -> None:
        """Set many controls, and draw once."""
        if self._loading:
            return
        self._loading = True
        try:
            self.story.value = story or self.story.value
            if self.runs and self.runs[0].total != self._stories[self.story.value].scenario.size:
                self.lock.value = False  # another story's axis would not fit
            # A slider that gets a new range without its new value sends the old value back.
            with ExitStack() as together:
                for name in DIALS:
                    together.enter_context(self.controls[name].hold_sync())
                self._fit_controls(self._stories[self.story.value])
                for name, value in values.items():
                    self.controls[name].value = value
        finally:
            self._loading = False
        self._show()

    def _fit_controls(self, story: Story) -> None:
        for name, label in DIALS.items():
            self.controls[name].description = str(label)
            # A slider would silently change a value that is off its end.
            self.controls[name].min = min(RANGES[name][0], story.start[name])
            self.controls[name].max = max(RANGES[name][1], 2 * story.start[name])
        if story.sliders.get("quota") == "max_open":
            self.controls["quota"].description = str(say("max open"))
        for side in SIDES:
            if tuple(name for _, name in self.controls[side].options) != story.strategies:
                self.controls[side].options = _menu(story.strategies)

    def _show(self) -> None:
        story = self._stories[self.story.value]
        values = {name: read(control) for name, control in self.controls.items()}
        for name in DIALS:
            self.controls[name].disabled = not story.uses(name, values)
        for name, preset in PRESETS.items():
            chosen = preset.story == self.story.value and values == {
                **story.start,
                **preset.changes,
            }
            self.presets[name].button_style = "primary" if chosen else ""
        self.code = story.code(values)
        # MathJax leaves <code> alone, so a $ stays a $.
        self._code_box.value = f"<code>{html.escape(self.code)}</code>"
        veil = self._opened + 1 if self.hide.value or self.view.full_screen else 0
        subject = f"{self.story.value} {self._opened}"
        runs = partial(_simulate, story, values)
        self.present(runs, self._least, veil=veil, subject=subject, **self._words(story, values))

    def _words(self, story: Story, values: dict[str, Any]) -> dict[str, object]:
        """What the audience reads, in full screen."""
        scene = TALK.get(self._scene or "")
        if isinstance(scene, Slide):
            return {"question": str(scene.title), "slide": list(map(str, scene.lines))}
        return {
            "question": str(scene.question) if scene else "",
            "facts": story.facts(values, scene.note if scene else None),
            "code": [story.lines(side, values) for side in SIDES],
        }

    def _lock(self, _: object) -> None:
        self._least = time_axis(self.runs) if self.lock.value and self.runs else 0
        self._load({})


def _simulate(story: Story, values: dict[str, Any]) -> tuple[Run, ...]:
    """Runs the code that the console shows, so that the two can't differ."""
    names = {
        thing.__name__: thing
        for thing in (compare, simulate, pact, pool, Rate, Retry, QuotaExceeded)
    }
    # The scenario goes in a variable, because its repr may need names that only its author has.
    code = story.code(values, "scenario")
    board: Scoreboard = eval(code, {**names, "scenario": story.adjusted(values)})
    return board.runs


def _menu(strategies: Iterable[str]) -> list[tuple[str, str]]:
    return [(str(STRATEGIES[name].label), name) for name in strategies]
