"""An instructor's own scenario and exercise, as the guide gives them."""

import asyncio
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import pytest
from helpers import ROOT

from pact_lesson import Rate, Scenario, ServiceError, pool, simulate
from pact_lesson.exercises import check, exercise
from pact_lesson.exercises.rules import AS_WELL_AS_THE_SOLUTION
from pact_lesson.views import console


@pytest.fixture(scope="module")
def guide():
    page = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names := {})
    return names


async def with_a_semaphore(tasks):
    slots = asyncio.Semaphore(4)

    async def call(task):
        async with slots:
            return await task()

    return await asyncio.gather(*map(call, tasks))


async def all_at_once(tasks):
    return await asyncio.gather(*[task() for task in tasks], return_exceptions=True)


async def forgets_to_await(tasks):
    return [task() for task in tasks]


async def skips_the_last(tasks):
    return await pool(tasks[:-1], 4)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (with_a_semaphore, None),
        (all_at_once, "refused"),
        (forgets_to_await, "lost task"),
        (skips_the_last, "lost task"),
    ],
)
def test_it_is_judged_with_the_built_in_diagnoses(guide, answer, cause):
    assert check(guide["print_all"], answer).cause == cause


def test_it_gets_proved_hints_and_the_two_habits_for_nothing(guide):
    async def hides_errors(tasks):
        results = await pool(tasks, 4, fail_fast=False)
        return [result for result in results if not isinstance(result, Exception)]

    assert check(guide["print_all"], skips_the_last).hint.id == "hint-look"
    assert check(guide["print_all"], hides_errors).cause == "swallowed error"


def test_the_console_gives_it_its_dials_and_strategies(guide):
    widget = console(guide["Printers"]())
    assert [widget.controls[name].disabled for name in ("quota", "transit")] == [False, True]
    widget.controls["quota"].value = 2
    assert (widget.runs[1].load.limit, widget.runs[1].refused > 0) == (2, True)
    for _, strategy in widget.controls["left"].options:
        widget.controls["left"].value = strategy
        assert widget.runs[0].total == 40
    widget.presets["Batches"].click()
    assert widget.runs[0].verb == "deleted"


def test_a_quota_of_its_own_is_drawn_and_kept_by_the_consoles_rate():
    @dataclass(frozen=True)
    class Pings(Scenario):
        quota: int = 300
        per: float = 60
        unit: Fraction = Fraction(1, 10)  # its repr needs a name that the console lacks

        async def ping(self, number):
            with self.recorder.call(number):
                await asyncio.sleep(0.1)

        def tasks(self):
            return [partial(self.ping, number) for number in range(400)]

    widget = console(Pings())
    widget.controls["right"].value = "pool and Rate"
    assert [run.load.peak for run in widget.runs] == [400, 300]


def test_mistakes_in_setting_it_up_are_named(guide):
    class Plain(Scenario):
        pages: int = 3

        def tasks(self):
            return []

    async def buggy(tasks):
        return tasks[99]

    with pytest.raises(TypeError, match="dataclass"):
        simulate(pool, Plain(), concurrency=1)
    with pytest.raises(IndexError):
        exercise(buggy, guide["Printers"]())
    with pytest.raises(ValueError, match="at least one"):
        exercise(buggy, [])


@pytest.fixture(scope="module")
def payments():
    page = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), names := {})
    return names


def backing_off(seconds, calls=5):
    async def answer(tasks):
        rate = Rate(calls)

        async def call(task):
            while True:
                try:
                    async with rate.slot():
                        return await task()
                except ServiceError:
                    await asyncio.sleep(seconds)

        return await pool([partial(call, task) for task in tasks], 5)

    return answer


@pytest.mark.parametrize(
    ("answer", "id"),
    [
        (backing_off(0.1), None),
        (backing_off(2), None),
        (backing_off(20), "must-finish"),
        (backing_off(0.1, calls=8), "must-not-be-refused"),
        (backing_off(0, calls=100), "must-wait"),
    ],
)
def test_it_is_judged_by_what_the_instructor_says_matters(payments, answer, id):
    verdict = check(payments["pay_all"], answer)
    assert (verdict.finding and verdict.finding.id) == id


def test_by_default_a_longer_backoff_passes_and_none_fails(payments):
    service = payments["Payments"](quota=100)
    retrying = exercise(backing_off(0.1, calls=100), [service])
    assert check(retrying, backing_off(0.5, calls=100))
    assert check(retrying, backing_off(0, calls=100)).finding.id == "no-backoff"


def test_a_requirement_of_ones_own_keeps_its_words_and_is_tried_on_the_solution(payments):
    def few_calls(run):
        return "At most {40} calls." if len(run.spans) > 40 else None

    scenarios = [payments["Payments"]()]
    verdict = check(exercise(backing_off(0.1), scenarios, must=[few_calls]), backing_off(0.1, 100))
    assert "At most {40} calls." in verdict.message
    with pytest.raises(ValueError, match="The solution fails a requirement"):
        exercise(backing_off(0.1, 100), scenarios, must=[few_calls])
    with pytest.raises(TypeError, match="returns a sentence"):
        exercise(backing_off(0.1), scenarios, must=[lambda run: run.complete])


def test_rules_are_judged_beside_requirements(payments):
    solution, scenarios = backing_off(0.1), [payments["Payments"]()]
    both = exercise(solution, scenarios, must=[lambda run: None], rules=AS_WELL_AS_THE_SOLUTION)
    hasty = backing_off(0.1, calls=8)
    assert check(exercise(solution, scenarios, must=[lambda run: None]), hasty).passed
    assert not check(both, hasty).passed


@pytest.mark.parametrize("window", ["sliding", "fixed", "token-bucket"])
def test_a_scenario_of_ones_own_gets_our_windows(payments, window):
    run = simulate(all_at_once, payments["Payments"](8, window=window))
    assert (run.window.kind, len(run.window.counted), run.refused) == (window, 5, 3)


def test_a_scenario_may_keep_a_quota_of_its_own(guide):
    @dataclass(frozen=True)
    class Counting(guide["Printers"]):
        def tasks(self):
            vars(self)["_quota"] = [0]  # as its own cached_property would
            return super().tasks()

    assert simulate(pool, Counting(4), concurrency=2).complete
