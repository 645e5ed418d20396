"""An instructor's own exercise, from a right answer and the scenarios to try it on."""

from collections.abc import Iterable
from operator import methodcaller
from typing import Any

from ..simulation.runs.strategy import Strategy, parameters
from ..simulation.scenarios.scenario import Scenario
from ..simulation.simulate import check_scenario, simulate
from .catalog import the_service
from .parts import Case, Exercise, Rule
from .rules import calls, jobs, outcome, timing


def exercise(solution: Strategy, scenarios: Iterable[Scenario], **options: Any) -> Exercise:
    """For `check`. An answer is called as `solution` is, and must do as well on each scenario."""
    scenarios = [scenarios] if isinstance(scenarios, Scenario) else list(scenarios)
    if not scenarios:
        raise ValueError("An exercise needs at least one scenario")
    for scenario in scenarios:
        check_scenario(scenario)
        simulate(solution, scenario, **options)  # so that a bug in it raises now, and not in class
    drives = parameters(solution)[0].name == scenarios[0].handle
    rules = (
        _unless_the_solution_has("refused", jobs.never_refused),
        _unless_the_solution_has("retries", calls.repeated),
        outcome.escaped,
        calls.left_running,
        _unless_the_solution_has("error", calls.lost),
        outcome.swallowed,
        outcome.nobodys_error,
        outcome.results,
        timing.too_slow,
    )
    cases = [Case(repr(each), each, options, twists=int(each.size < 2)) for each in scenarios]
    return Exercise(solution, cases, rules, the_service if drives else methodcaller("tasks"))


def _unless_the_solution_has(what: str, rule: Rule) -> Rule:
    return lambda trial: None if getattr(trial.expected, what) else rule(trial)
