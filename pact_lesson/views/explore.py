"""Sliders on any strategy."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import ipywidgets as widgets

from ..i18n import say
from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy, name_of, parameters, settings
from ..simulation.scenarios.scenario import Scenario
from ..simulation.simulate import DEFAULT, check_scenario, simulate
from .controls import adjust, control_for, least_accepted, read, row
from .screen import Screen

TALK = {"concurrency": 10, "interval": 1.0, "fail_fast": False}


def explore(
    strategy: Strategy | Mapping[str, Strategy],
    scenario: Scenario = DEFAULT,
    *,
    by: str = "task",
    show_service: bool = False,
    **start: Any,
) -> "Explorer":
    """A widget that simulates `strategy` again whenever a slider moves.

    Each numeric or True/False option of the function gets a control. `start` gives starting
    values, or your own widgets; naming a setting of the scenario adds a control for that.
    A dict of named strategies gives a scoreboard, and `by="worker"` opens on the workers' rows.
    """
    explorer = Explorer(strategy, scenario, by, start)
    explorer.view.service = show_service
    return explorer


class Explorer(Screen):
    """`.controls` holds the widgets, by the name of their setting."""

    def __init__(
        self,
        strategy: Strategy | Mapping[str, Strategy],
        scenario: Scenario,
        by: str,
        start: dict[str, Any],
    ) -> None:
        check_scenario(scenario)
        named = strategy.items() if isinstance(strategy, Mapping) else [(None, strategy)]
        self._scenario = scenario
        self._values: dict[str, Any] = {}
        self._strategies: list[tuple[str | None, Strategy, dict[str, Any]]] = []
        annotations = {}
        of_scenario = {field.name for field in fields(scenario)}
        for label, function in named:
            options = _options(function, start, of_scenario)
            self._strategies.append((label, function, options))
            self._values.update(options)
            annotations.update({each.name: each.annotation for each in parameters(function)})
        self._of_scenario = [name for name in start if name not in self._values]
        for name in self._of_scenario:
            if name not in of_scenario:
                known = ", ".join([*self._values, *sorted(of_scenario)])
                raise TypeError(f"Neither strategy nor scenario takes {name!r}. They take {known}.")
            self._values[name] = start[name]

        # A setting in which the strategies differ is what tells them apart, so it gets no control.
        made = {
            name: control_for(name, value, annotations.get(name))
            for name, value in self._values.items()
            if all(options.get(name, value) == value for *_, options in self._strategies)
        }
        self.controls = {name: control for name, control in made.items() if control}
        for name in self._of_scenario:
            if isinstance(slider := made[name], widgets.IntSlider) and slider is not start[name]:
                slider.min = least_accepted(scenario, name, range(slider.min, slider.value))
        if (slider := self.controls.get("interval")) and slider is not start.get("interval"):
            slider.max = max(slider.max, 2 * getattr(scenario, "per", 1))
        self.new_seed = widgets.Button(
            description=str(say("new seed")),
            tooltip=str(say("Other reply times")),
            layout={"width": "auto"},
        )
        super().__init__([row([*self.controls.values(), self.new_seed])], by)
        for control in self.controls.values():
            control.observe(self._redraw, "value")
        self.new_seed.on_click(self._next_seed)
        self._redraw()

    def _next_seed(self, _: object) -> None:
        if "seed" in self.controls:
            slider = self.controls["seed"]
            slider.max = max(slider.max, slider.value + 1)
            slider.value += 1
        else:
            self._scenario = replace(self._scenario, seed=self._scenario.seed + 1)
            label = say("new seed (now {seed})", seed=self._scenario.seed)
            self.new_seed.description = str(label)
            self._redraw()

    def _redraw(self, _: object = None) -> None:
        self.present(self._simulate)

    def _simulate(self) -> list[Run]:
        moved = {name: read(control) for name, control in self.controls.items()}
        scenario = adjust(
            self._scenario, {n: moved.get(n, self._values[n]) for n in self._of_scenario}
        )
        runs = []
        for label, function, options in self._strategies:
            run = simulate(function, scenario, **{n: moved.get(n, options[n]) for n in options})
            runs.append(replace(run, name=label) if label else run)
        return runs


def _options(function: Strategy, start: dict[str, Any], of_scenario: set[str]) -> dict[str, Any]:
    """The options that the function is called with, and their starting values."""
    given = {**TALK, **settings(function, start)}
    options = {}
    for each in parameters(function)[1:]:
        if each.kind is each.VAR_KEYWORD:
            options.update({name: start[name] for name in start if name not in of_scenario})
        elif each.name in given:
            options[each.name] = given[each.name]
        elif isinstance(each.default, int | float):
            options[each.name] = each.default
        elif each.default is each.empty and each.kind is not each.VAR_POSITIONAL:
            raise TypeError(
                f"{name_of(function)} needs a starting value for {each.name}: "
                f"explore({name_of(function)}, {each.name}=...)"
            )
    return options
