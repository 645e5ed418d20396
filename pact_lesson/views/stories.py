"""What the instructor's console offers: the stories, their strategies, and the talk's moments.

A strategy is kept as source text. The console runs the very line that it shows, so the two
can't disagree. The keys of these tables are ids, which `Console.controls` and `Console.presets`
use in every language.
"""

from dataclasses import fields
from typing import Any, NamedTuple

from ..i18n import Message, filled, say
from ..simulation.scenarios.delete_users import DeleteUsers
from ..simulation.scenarios.insert_rows import InsertRows
from ..simulation.scenarios.process_file import ProcessFile
from ..simulation.scenarios.scenario import Scenario
from ..simulation.simulate import check_scenario
from .controls import adjust

SIDES = {"left": say("left"), "right": say("right")}


class Choice(NamedTuple):
    label: Message
    arguments: str  # of `simulate`


class Preset(NamedTuple):
    label: Message
    story: str
    changes: dict[str, Any]
    question: Message


class Story(NamedTuple):
    label: Message | str
    scenario: Scenario
    sliders: dict[str, str]  # which setting of the scenario each slider moves
    start: dict[str, Any]
    # For the projector: a job with few rows, and the dials that differ for it.
    small: tuple[Scenario, dict[str, Any]] | None = None

    def for_the_projector(self) -> "Story":
        scenario, dials = self.small or (self.scenario, {})
        return self._replace(scenario=scenario, start={**self.start, **dials})

    @property
    def strategies(self) -> tuple[str, ...]:
        """The strategies on offer. Those with a Rate are left out if the limit is on open calls."""
        at_a_time = self.sliders.get("quota") == "max_open"
        return tuple(
            name
            for name, choice in STRATEGIES.items()
            if not (at_a_time and "Rate(" in choice.arguments)
        )

    def uses(self, dial: str, values: dict[str, Any]) -> bool:
        """Whether the dial makes any difference to the two strategies."""
        calls = (STRATEGIES[values[side]].arguments for side in SIDES)
        return dial in self.sliders or any(f"{{{dial}}}" in call for call in calls)

    def adjusted(self, values: dict[str, Any]) -> Scenario:
        """The scenario, for these values of the controls."""
        # Spread the failing tasks over the job. The first is 22% in: the third batch of ten.
        total = self.scenario.size
        spread = dict.fromkeys((22 + 29 * n) % 100 * total // 100 for n in range(100))
        settings = {
            **values,
            "failures": tuple(sorted([*spread][: values["failures"] * bool(total)])),
        }
        # A dial is one number and a setting may be a range, so only a moved dial is applied.
        moved = [dial for dial in self.sliders if values[dial] != self.start[dial]]
        return adjust(self.scenario, {self.sliders[dial]: settings[dial] for dial in moved})

    def code(self, values: dict[str, Any], variable: str | None = None) -> str:
        """The line of Python that compares the two sides, for these values of the controls.

        The scenario is written out in it, unless a `variable` will hold it.
        """
        scenario = self.adjusted(values)
        per = "" if getattr(scenario, "per", 1) == 1 else f", per={vars(scenario)['per']}"
        entries = []
        for side in SIDES:
            strategy, fail_fast = STRATEGIES[values[side]], values[f"{side}_fails_fast"]
            name = say("{side}: {strategy}")
            if fail_fast:
                name = say("{side}: {strategy}, fail fast")
            label = str(filled(name, side=SIDES[side], strategy=strategy.label))
            call = strategy.arguments.format(
                **values,
                scenario=variable or Scenario.__repr__(scenario),
                per=per,
                total=max(self.scenario.size, 1),
                fail_fast=fail_fast,
            )
            entries.append(f"{label!r}: simulate({call})")
        return "compare({" + ", ".join(entries) + "})"


STRATEGIES = {
    "all at once": Choice(
        say("all at once"),
        "pact, {scenario}, concurrency={total}, fail_fast={fail_fast}",
    ),
    "series": Choice(say("series"), "pact, {scenario}, fail_fast={fail_fast}"),
    "batches": Choice(
        say("batches"),
        "pact, {scenario}, concurrency={concurrency}, fail_fast={fail_fast}",
    ),
    "batches and a wait (pact)": Choice(
        say("batches and a wait (pact)"),
        "pact, {scenario}, concurrency={concurrency}, interval={interval}, fail_fast={fail_fast}",
    ),
    "pool": Choice(
        say("pool"),
        "pool, {scenario}, concurrency={concurrency}, fail_fast={fail_fast}",
    ),
    "pool and Rate": Choice(
        say("pool and Rate"),
        "pool, {scenario}, concurrency={concurrency}, rate=Rate({quota}{per}), "
        "fail_fast={fail_fast}",
    ),
    "pool and Rate, transit known": Choice(
        say("pool and Rate, transit known"),
        "pool, {scenario}, concurrency={concurrency}, rate=Rate({quota}{per}, transit={transit}), "
        "fail_fast={fail_fast}",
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
        say("Deleting users"),
        DeleteUsers(),
        {"quota": "quota", "latency": "latency", "transit": "transit", "failures": "failing"},
        {**START, "left": SERIES, "right": PACT, "concurrency": 10, "quota": 10, "latency": 0.225},
        (DeleteUsers(24), {}),
    ),
    "Inserting rows": Story(
        say("Inserting rows"),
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
        (InsertRows(48), {"concurrency": 6}),
    ),
    "The transactions file": Story(
        say("The transactions file"),
        ProcessFile(300),
        {"quota": "max_open", "latency": "latency"},
        {**START, "left": ALL, "right": POOL, "concurrency": 50, "quota": 50, "latency": 0.14},
        (ProcessFile(24, max_open=8), {"concurrency": 8, "quota": 8}),
    ),
}
USERS, ROWS, FILE = STORIES


def story_of(scenario: Scenario) -> Story:
    """An instructor's own scenario. A dial moves each setting with the usual name and type."""
    check_scenario(scenario)
    settings = {field.name: getattr(scenario, field.name) for field in fields(scenario)}
    limit = "quota" if "quota" in settings else "max_open"
    usual = {"quota": limit, "latency": "latency", "transit": "transit", "failures": "failing"}
    dials = {dial: _on_the_dial(dial, settings.get(name)) for dial, name in usual.items()}
    dials = {dial: value for dial, value in dials.items() if value is not None}
    start = {**STORIES[USERS].start, "left": BATCHES, "right": POOL, **dials}
    start["concurrency"] = start["quota"]
    if isinstance(per := settings.get("per"), int | float):
        start["interval"] = float(per)
    return Story(type(scenario).__name__, scenario, {dial: usual[dial] for dial in dials}, start)


def _on_the_dial(dial: str, setting: object) -> float | None:
    """Where the dial starts, or None if it can't stand for such a setting."""
    match dial, setting:
        case "failures", tuple() | list() | set() | frozenset() | range() as failing:
            return len(failing)
        case "latency", (int() | float() as least, int() | float() as most):
            return round((least + most) / 2, 3)
        case ("latency" | "transit", int() | float() as value) | ("quota", int(value)):
            return value
    return None


PRESETS = {
    "All at once": Preset(
        say("All at once"),
        USERS,
        {"left": ALL, "right": ALL, "left_fails_fast": True},
        say("We send every call at once. How many users are deleted?"),
    ),
    "Series": Preset(
        say("Series"),
        USERS,
        {"left": ALL, "right": SERIES},
        say("One at a time: is anything refused, and how long does it take?"),
    ),
    "A faster server": Preset(
        say("A faster server"),
        USERS,
        {"left": SERIES, "right": PACT, "latency": 0.045},
        say("The server is five times faster. Is one at a time still safe?"),
    ),
    "Batches": Preset(
        say("Batches"),
        USERS,
        {"left": SERIES, "right": BATCHES},
        say("The quota is ten a second. Is ten at a time safe?"),
    ),
    "Throttled": Preset(
        say("Throttled"),
        USERS,
        {"left": BATCHES, "right": PACT},
        say("We wait a second after each batch. What changes?"),
    ),
    "Errors": Preset(
        say("Errors"),
        USERS,
        {"left": PACT, "right": PACT, "failures": 3, "left_fails_fast": True},
        say("We stop at the first error. What happens to the open calls?"),
    ),
    "Closing call": Preset(
        say("Closing call"),
        USERS,
        {"left": SERIES, "right": PACT, "concurrency": 5},
        say("Five at a time, with a wait: is that faster than one at a time?"),
    ),
    "Past batches": Preset(
        say("Past batches"),
        USERS,
        {"left": PACT, "right": RATE, "transit": 0.05},
        say("Can we be faster than batches, and still never be refused?"),
    ),
    "Idle workers": Preset(
        say("Idle workers"),
        ROWS,
        {},
        say("In batches, for how much of the time is a worker idle?"),
    ),
    "Too many open": Preset(
        say("Too many open"),
        FILE,
        {},
        say("This service limits the open calls. What gets through at once?"),
    ),
}
