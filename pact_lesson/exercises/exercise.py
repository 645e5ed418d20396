"""An exercise, from a right answer and the cases to try it on. The built-in lessons use it too."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..i18n import Message
from ..simulation.runs.run import Run
from ..simulation.runs.strategy import Strategy, parameters
from ..simulation.scenarios.scenario import Scenario
from ..simulation.simulate import check_scenario, simulate
from .parts import Case, CaseResult, Exercise, Finding, Names, Rule, found
from .requirements import Requirement
from .rules import AS_WELL_AS_THE_SOLUTION, SAME_OUTCOME
from .values import TASKS


def exercise(
    solution: Strategy,
    scenarios: Iterable[Scenario | Case],
    *,
    must: Sequence[Requirement] | None = None,
    rules: Sequence[Rule] | None = None,
    cleanup_rules: Sequence[Rule] = (),
    first_argument: Callable[[Any], object] | None = None,
    row_names: Names = TASKS,
    row_labels: tuple[str, ...] = (),
    final_score: Callable[[list[Run]], Message] | None = None,
    **options: Any,
) -> Exercise:
    """An exercise for `check`. An answer gets the arguments of `solution`, and has its outcome.

    It must also meet each requirement in `must`. Without those, it must do as well as `solution`.
    """
    given = [scenarios] if isinstance(scenarios, Scenario) else list(scenarios)
    if not given:
        raise ValueError("An exercise needs at least one scenario")
    cases = [
        each if isinstance(each, Case) else _case(solution, each, options, must or ())
        for each in given
    ]
    if rules is None:
        rules = AS_WELL_AS_THE_SOLUTION if must is None else SAME_OUTCOME
    rules = (*rules, *map(_as_a_rule, must or ()))
    cases.sort(key=lambda case: (case.twists, case.scenario.size))
    if first_argument is None:
        drives = parameters(solution)[0].name == cases[0].scenario.handle

        def first_argument(service: Scenario) -> object:
            return service.handed_over() if drives else service.tasks()

    return Exercise(
        solution, cases, rules, cleanup_rules, first_argument, row_names, row_labels, final_score
    )


def _as_a_rule(requirement: Requirement) -> Rule:
    def rule(trial: CaseResult) -> Finding | None:
        if not (problem := requirement(trial.run)):
            return None
        if isinstance(problem, str):  # as a value, since its curly brackets are no placeholders
            problem = Message("{words}", values={"words": problem})
        return found("requirement not met", problem)

    return rule


def _case(
    solution: Strategy, scenario: Scenario, options: dict[str, Any], must: Sequence[Requirement]
) -> Case:
    check_scenario(scenario)
    run = simulate(solution, scenario, **options)  # so that a bug raises now, and not in class
    for problem in (requirement(run) for requirement in must):
        if not isinstance(problem, Message | str | None):
            raise TypeError(f"A requirement returns a sentence, or None. One gave {problem!r}")
        if problem:
            raise ValueError(f"The solution fails a requirement, on {scenario!r}: {problem}")
    return Case((repr(scenario),), scenario, options, twists=int(scenario.size < 2))
