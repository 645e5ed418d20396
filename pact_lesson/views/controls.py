"""Which slider, switch or menu stands for a setting."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from statistics import fmean
from typing import Any, cast

import ipywidgets as widgets

from ..i18n import say
from ..simulation.scenarios.delete_users import DeleteUsers
from ..simulation.scenarios.quota import WINDOWS
from ..simulation.scenarios.scenario import Scenario

RANGES: dict[str, tuple[float, float, float]] = {  # least, most, step
    "concurrency": (1, 50, 1),
    "interval": (0, 3, 0.05),
    "quota": (1, 50, 1),
    "latency": (0.005, 1, 0.005),
    "transit": (0, 0.3, 0.01),
    "failures": (0, 10, 1),
    "rival": (0, 10, 0.5),
    "attempts": (1, 20, 1),
    "backoff": (0, 2, 0.05),
    "jitter": (0, 1, 0.05),
    "margin": (0, 0.3, 0.01),
    "gap": (0, 1, 0.01),
    "stalls": (0, 0.5, 0.01),
    "line_length": (20, 200, 5),
}
LABELS = {
    "attempts": say("attempts"),
    "backoff": say("backoff"),
    "calls": say("calls"),
    "concurrency": say("concurrency"),
    "fail_fast": say("fail fast"),
    "failures": say("failures"),
    "interval": say("interval"),
    "latency": say("latency"),
    "outage": say("outage"),
    "quota": say("quota"),
    "timeout": say("timeout"),
    "transit": say("transit"),
    "users": say("users"),
}


def _label(name: str) -> str:
    """A lesson calls a setting by its name in the code, so a translation keeps that beside it."""
    english = name.replace("_", " ")
    return english if (own := str(LABELS.get(name, english))) == english else f"{own} ({english})"


def control_for(name: str, value: object, annotation: object = None) -> widgets.Widget | None:
    """A control that starts at `value`, or None for a value that isn't a number or a switch."""
    label = {"description": _label(name), "style": {"description_width": "initial"}}
    if isinstance(value, widgets.ValueWidget):
        value.description = value.description or label["description"]
        return value
    if isinstance(value, bool):
        return widgets.Checkbox(value, indent=False, layout={"width": "auto"}, **label)
    if name == "window" and value in WINDOWS:
        return widgets.Dropdown(options=list(WINDOWS), value=value, **label)
    if not isinstance(value, Real) or not math.isfinite(value):
        return None
    start = float(value)
    if isinstance(value, int) and annotation not in (float, "float"):
        guess: tuple[float, float, float] = (min(start, 1), max(10, 4 * abs(start)), 1)
    else:
        size = abs(start) or 1
        step = 10.0 ** (math.floor(math.log10(size)) - 1)
        guess = (step, 4 * size, step)  # not from 0: a speed or a timeout of 0 is an error
    least, most, step = RANGES.get(name, guess)
    # The range stretches to fit, because a slider would silently change a value outside it.
    ends = {"min": min(least, start), "max": most if start <= most else 2 * start, "step": step}
    if step == 1 and isinstance(value, int):
        return widgets.IntSlider(value, **ends, **label)
    decimals = max(0, -math.floor(math.log10(step)))
    decimals += round(start, decimals) != start
    return widgets.FloatSlider(start, readout_format=f".{decimals}f", **ends, **label)


def adjust(scenario: Scenario, settings: Mapping[str, Any]) -> Scenario:
    """The scenario with these settings. One number for `latency` scales its range to that mean."""
    settings = dict(settings)
    if isinstance(mean := settings.get("latency"), float | int):
        own = vars(scenario)["latency"]
        if not isinstance(own, float | int):  # a fixed time stays a fixed time
            usual = cast(tuple[float, float], DeleteUsers.latency)
            ends = own if isinstance(own, tuple | list) and any(own) else usual
            settings["latency"] = tuple(round(end * mean / fmean(ends), 5) for end in ends)
    return replace(scenario, **settings)


def least_accepted(scenario: Scenario, name: str, values: range) -> int:
    """The first of `values` that the scenario takes for a setting, or else their end."""

    def accepted(value: int) -> bool:
        try:
            adjust(scenario, {name: value})
        except ValueError:
            return False
        return True

    return values.start + bisect_left(values, True, key=accepted)


def row(controls: Iterable[widgets.Widget]) -> widgets.Widget:
    return widgets.HBox(list(controls), layout={"flex_flow": "row wrap", "grid_gap": "0 12px"})


def read(control: widgets.Widget) -> Any:
    # The browser's steps come back as 0.30000000000000004.
    return round(control.value, 9) if isinstance(control.value, float) else control.value
