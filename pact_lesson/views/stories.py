"""What the instructor's console offers: the stories, their strategies, and the talk's moments.

A strategy is kept as source text. The console runs the very line that it shows, so the two
can't disagree.
"""

from dataclasses import fields
from statistics import fmean
from typing import Any, NamedTuple

from ..simulation.scenarios.delete_users import DeleteUsers
from ..simulation.scenarios.insert_rows import InsertRows
from ..simulation.scenarios.process_file import ProcessFile
from ..simulation.scenarios.scenario import Scenario
from ..simulation.simulate import check_scenario
from .controls import adjust

SIDES = ("left", "right")


class Story(NamedTuple):
    scenario: Scenario
    sliders: dict[str, str]  # which setting of the scenario each slider moves
    start: dict[str, Any]

    @property
    def strategies(self) -> tuple[str, ...]:
        """A limit on open calls is not a rate, so it can't stand in a Rate."""
        at_a_time = self.sliders.get("quota") == "max_open"
        return tuple(name for name in STRATEGIES if not (at_a_time and "Rate" in name))

    def uses(self, dial: str, values: dict[str, Any]) -> bool:
        """Whether that dial makes any difference to the two strategies."""
        return dial in self.sliders or any(f"{{{dial}}}" in STRATEGIES[values[s]] for s in SIDES)

    def code(self, values: dict[str, Any]) -> str:
        """The line of Python that compares the two sides, for these values of the controls."""
        # Spread over the job, with the first in the third batch of ten.
        total = self.scenario.size
        failures = {(22 + 29 * n) % 100 * total // 100 for n in range(values["failures"])}
        settings = {**values, "failures": tuple(sorted(failures))}
        # A dial says less than its setting does, so until it is moved the setting stays as it is.
        moved = [dial for dial in self.sliders if values[dial] != self.start[dial]]
        scenario = adjust(self.scenario, {self.sliders[dial]: settings[dial] for dial in moved})
        per = "" if getattr(scenario, "per", 1) == 1 else f", per={vars(scenario)['per']}"
        entries = []
        for side in SIDES:
            strategy, fail_fast = values[side], values[f"{side}_fails_fast"]
            label = f"{side}: {strategy}" + (", fail fast" if fail_fast else "")
            call = STRATEGIES[strategy].format(
                **values,
                scenario=Scenario.__repr__(scenario),
                per=per,
                total=max(total, 1),
                fail_fast=fail_fast,
            )
            entries.append(f"{label!r}: simulate({call})")
        return "compare({" + ", ".join(entries) + "})"


STRATEGIES = {
    "all at once": "pact, {scenario}, concurrency={total}, fail_fast={fail_fast}",
    "series": "pact, {scenario}, fail_fast={fail_fast}",
    "batches": "pact, {scenario}, concurrency={concurrency}, fail_fast={fail_fast}",
    "batches and a wait (pact)": (
        "pact, {scenario}, concurrency={concurrency}, interval={interval}, fail_fast={fail_fast}"
    ),
    "pool": "pool, {scenario}, concurrency={concurrency}, fail_fast={fail_fast}",
    "pool and Rate": (
        "pool, {scenario}, concurrency={concurrency}, rate=Rate({quota}{per}), "
        "fail_fast={fail_fast}"
    ),
    "pool and Rate, transit known": (
        "pool, {scenario}, concurrency={concurrency}, rate=Rate({quota}{per}, transit={transit}), "
        "fail_fast={fail_fast}"
    ),
}
ALL, SERIES, BATCHES, PACT, POOL, RATE, _ = STRATEGIES

START = {
    "interval": 1.0,
    "transit": 0.0,
    "failures": 0,
    "left_fails_fast": False,
    "right_fails_fast": False,
}
STORIES = {
    "Deleting users": Story(
        DeleteUsers(),
        {"quota": "quota", "latency": "latency", "transit": "transit", "failures": "failing"},
        {**START, "left": SERIES, "right": PACT, "concurrency": 10, "quota": 10, "latency": 0.225},
    ),
    "Inserting rows": Story(
        InsertRows(500),
        {"quota": "max_open", "latency": "latency", "failures": "failing"},
        {
            **START,
            "left": BATCHES,
            "right": POOL,
            "concurrency": 25,
            "quota": 100,
            "latency": 0.02,
        },
    ),
    "The transactions file": Story(
        ProcessFile(300),
        {"quota": "max_open", "latency": "latency"},
        {**START, "left": ALL, "right": POOL, "concurrency": 50, "quota": 50, "latency": 0.14},
    ),
}
USERS, ROWS, FILE = STORIES


def story_of(scenario: Scenario) -> Story:
    """An instructor's own scenario. A dial moves each setting that has one of the usual names."""
    check_scenario(scenario)
    settings = {field.name: getattr(scenario, field.name) for field in fields(scenario)}
    limit = "quota" if "quota" in settings else "max_open"
    usual = {"quota": limit, "latency": "latency", "transit": "transit", "failures": "failing"}
    sliders = {dial: name for dial, name in usual.items() if name in settings}
    start = {**STORIES[USERS].start, "left": BATCHES, "right": POOL}
    start["quota"] = start["concurrency"] = settings.get(limit, 10)
    start["transit"], start["failures"] = (
        settings.get("transit", 0),
        len(settings.get("failing", ())),
    )
    if isinstance(latency := settings.get("latency"), tuple | int | float):
        start["latency"] = round(fmean(latency) if isinstance(latency, tuple) else latency, 3)
    else:
        sliders.pop("latency", None)
    return Story(scenario, sliders, start)


PRESETS: dict[str, tuple[str, dict[str, Any]]] = {
    "All at once": (USERS, {"left": ALL, "right": ALL, "left_fails_fast": True}),
    "Series": (USERS, {"left": ALL, "right": SERIES}),
    "A faster server": (USERS, {"left": SERIES, "right": PACT, "latency": 0.045}),
    "Batches": (USERS, {"left": SERIES, "right": BATCHES}),
    "Throttled": (USERS, {"left": BATCHES, "right": PACT}),
    "Errors": (USERS, {"left": PACT, "right": PACT, "failures": 3, "left_fails_fast": True}),
    "Closing call": (USERS, {"left": SERIES, "right": PACT, "concurrency": 5}),
    "Past batches": (USERS, {"left": PACT, "right": RATE, "transit": 0.05}),
    "Idle workers": (ROWS, {}),
    "Too many open": (FILE, {}),
}
