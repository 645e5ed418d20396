"""What the instructor's console offers: the stories and their strategies. `talk.py` has the scenes.

A strategy is kept as source text. The console runs the very line that it shows, so the two
can't disagree. The keys of these tables are ids, which `Console.controls` uses
in every language.
"""

import textwrap
from dataclasses import fields
from typing import Any, NamedTuple

from ..i18n import Message, filled, paragraph, say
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
    plain: str = ""  # the same in plain asyncio, as long as no task fails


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
        written = variable or Scenario.__repr__(self.adjusted(values))
        entries = []
        for side in SIDES:
            strategy = STRATEGIES[values[side]]
            name = say("{side}: {strategy}")
            if values[f"{side}_fails_fast"]:
                name = say("{side}: {strategy}, fail fast")
            label = str(filled(name, side=SIDES[side], strategy=strategy.label))
            call = self._filled(strategy.arguments, side, values, written)
            entries.append(f"{label!r}: simulate({call})")
        return "compare({" + ", ".join(entries) + "})"

    def lines(self, side: str, values: dict[str, Any]) -> str:
        """The side's strategy, as an audience can read it."""
        strategy = STRATEGIES[values[side]]
        is_about_errors = values["failures"] or values[f"{side}_fails_fast"]
        if strategy.plain and not is_about_errors:
            return self._filled(strategy.plain, side, values, "")
        function, _, call = self._filled(strategy.arguments, side, values, "tasks").partition(", ")
        call = call if is_about_errors else call.removesuffix(", fail_fast=False")
        return textwrap.fill(f"await {function}({call})", 50, subsequent_indent="    ")

    def facts(self, values: dict[str, Any], note: Message | None = None) -> str:
        """All that the audience needs, to predict what happens."""
        facts = [say("There are {count} tasks.", count=self.scenario.size)]
        if self.sliders.get("quota") == "max_open":
            facts += [say("At most {quota} calls may be open.", quota=values["quota"])]
        elif "quota" in self.sliders and getattr(self.scenario, "per", 1) == 1:
            facts += [say("The service accepts {quota} calls a second.", quota=values["quota"])]
        if "latency" in self.sliders:
            facts += [say("A reply takes about {seconds:.2g} s.", seconds=values["latency"])]
        if values["failures"]:
            facts += [say("Tasks that fail: {count}.", count=values["failures"])]
        return paragraph([*facts, note] if note else facts)

    def _filled(self, code: str, side: str, values: dict[str, Any], scenario: str) -> str:
        per = getattr(self.scenario, "per", 1)
        return code.format(
            **values,
            scenario=scenario,
            per="" if per == 1 else f", per={per}",
            total=max(self.scenario.size, 1),
            fail_fast=values[f"{side}_fails_fast"],
        )


_BATCHES = """for batch in split_into_batches(tasks, {concurrency}):
    await gather(*[task() for task in batch])"""
STRATEGIES = {
    "all at once": Choice(
        say("all at once"),
        "pact, {scenario}, concurrency={total}, fail_fast={fail_fast}",
        "await gather(*[task() for task in tasks])",
    ),
    "series": Choice(
        say("series"),
        "pact, {scenario}, fail_fast={fail_fast}",
        "for task in tasks:\n    await task()",
    ),
    "batches": Choice(
        say("batches"),
        "pact, {scenario}, concurrency={concurrency}, fail_fast={fail_fast}",
        _BATCHES,
    ),
    "batches and a wait (pact)": Choice(
        say("batches and a wait (pact)"),
        "pact, {scenario}, concurrency={concurrency}, interval={interval}, fail_fast={fail_fast}",
        f"{_BATCHES}\n    await sleep({{interval}})",
    ),
    "pool": Choice(
        say("pool"),
        "pool, {scenario}, concurrency={concurrency}, fail_fast={fail_fast}",
    ),
    "semaphore": Choice(
        say("semaphore"),
        "pool, {scenario}, concurrency={concurrency}, fail_fast={fail_fast}",
        "slots = Semaphore({concurrency})\nasync def call(task):\n"
        "    async with slots: await task()\nawait gather(*map(call, tasks))",
    ),
    "retry at once": Choice(
        say("retry at once"),
        "pool, {scenario}, concurrency={concurrency}, "
        "retry=Retry(QuotaExceeded, attempts=999, backoff=0), fail_fast={fail_fast}",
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
ALL, SERIES, BATCHES, PACT, POOL, SEMAPHORE, RETRY, RATE, RATE_TOLD = STRATEGIES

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
    "Three calls": Story(
        say("Three calls"),
        DeleteUsers(3, latency=1.0),
        {"latency": "latency"},
        {**START, "left": SERIES, "right": ALL, "concurrency": 3, "quota": 10, "latency": 1.0},
    ),
}
USERS, ROWS, _, THREE = STORIES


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
