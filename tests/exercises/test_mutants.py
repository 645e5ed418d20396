"""`check` fails a changed solution exactly when an independent oracle sees it behave otherwise."""

import pytest
from exercises.answers import without_hints
from exercises.mutants import mutants
from exercises.oracle import differs_from, hushed, is_known
from exercises.printed import SOLUTIONS

from pact_lesson.exercises.running import answer_run as attempt

# Changes of behaviour that the statement allows: (exercise, the changed line) -> why.
GATHER = "return await asyncio.gather(*[call(task) for task in tasks]"
RATES = "rates = Rates(requests=Rate(api.requests, per={}), tokens=Rate(api.tokens, per={}))"
ALLOWED = {
    ("within_rate", f"{GATHER})"): "errors may be raised or collected",
    ("within_rate", f"{GATHER}, return_exceptions=False)"): "errors may be raised or collected",
    ("within_budget", RATES.format(61, 60)): "a second more in each minute is not much slower",
    ("either_way", RATES.format(61, 60)): "a second more in each minute is not much slower",
    ("open_search", "return await halve(probe, low, 3 * low, precision)"): "one more probe is few",
}


def test_there_are_hundreds_of_mutants_and_some_of_every_solution():
    counts = [len(mutants(cell.source)) for cell in SOLUTIONS.values()]
    assert sum(counts) >= 200
    assert min(counts) >= 3


@pytest.mark.thorough
@pytest.mark.parametrize("name", [n for n, cell in SOLUTIONS.items() if is_known(cell.function())])
def test_check_and_the_oracle_agree_on_every_mutant(name, monkeypatch):
    monkeypatch.setattr(attempt, "PATIENCE", 0.1)  # many mutants never end
    monkeypatch.setattr("pact_lesson.simulation.simulate.PATIENCE", 0.1)
    cell = SOLUTIONS[name]

    def judged():
        differs = differs_from(name, cell.function())
        return [
            (change, differs(cell.function(source)), cell.verdict(source).passed)
            for change, source in mutants(cell.source)
        ]

    with without_hints():
        outcomes = hushed(judged)
    assert {change for change, differs, passed in outcomes if differs and passed} == {
        change for exercise, change in ALLOWED if exercise == name
    }
    assert [change for change, differs, passed in outcomes if not differs and not passed] == []
