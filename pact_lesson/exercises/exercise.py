"""An exercise, from a right answer and the cases to try it on. The built-in lessons use it too."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..i18n import Message
from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy, parameters
from ..simulation.scenarios.scenario import Scenario
from ..simulation.simulate import check_scenario, simulate
from .parts import Case, Exercise, Names, Rule
from .rules import AS_WELL_AS_THE_SOLUTION
from .values import TASKS


def exercise(
    solution: Strategy,
    scenarios: Iterable[Scenario | Case],
    *,
    rules: Sequence[Rule] = AS_WELL_AS_THE_SOLUTION,
    cleanup_rules: Sequence[Rule] = (),
    first_argument: Callable[[Any], object] | None = None,
    row_names: Names = TASKS,
    row_labels: tuple[str, ...] = (),
    final_score: Callable[[list[Run]], Message] | None = None,
    **options: Any,
) -> Exercise:
    """An exercise for `check`. An answer gets the arguments of `solution`, and must do as well."""
    given = [scenarios] if isinstance(scenarios, Scenario) else list(scenarios)
    if not given:
        raise ValueError("An exercise needs at least one scenario")
    cases = [each if isinstance(each, Case) else _case(solution, each, options) for each in given]
    cases.sort(key=lambda case: (case.twists, case.scenario.size))
    if first_argument is None:
        drives = parameters(solution)[0].name == cases[0].scenario.handle

        def first_argument(service: Scenario) -> object:
            return service.handed_over() if drives else service.tasks()

    return Exercise(
        solution, cases, rules, cleanup_rules, first_argument, row_names, row_labels, final_score
    )


def _case(solution: Strategy, scenario: Scenario, options: dict[str, Any]) -> Case:
    check_scenario(scenario)
    simulate(solution, scenario, **options)  # so that a bug in it raises now, and not in class
    return Case((repr(scenario),), scenario, options, twists=int(scenario.size < 2))
