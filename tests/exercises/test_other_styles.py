import pytest
from exercises import other_styles
from exercises.answers import RIGHT, answer

import pact_lesson
from pact_lesson.exercises import check

ANSWERS = [name for name in vars(other_styles) if "__" in name.strip("_")]


@pytest.mark.parametrize("name", ANSWERS)
def test_a_right_answer_in_another_style_passes(name):
    verdict = check(name.partition("__")[0], getattr(other_styles, name))
    assert verdict.passed, verdict.message


@pytest.mark.parametrize("name", ["series", "batched", "throttled", "pact", "pool"])
def test_the_packages_functions_are_judged_by_a_reference_that_works(name):
    async def does_nothing(tasks, concurrency=1, interval=0, fail_fast=True):
        return []

    verdict = check(name, does_nothing)
    assert verdict.cause == "lost task"


def test_a_pool_is_not_batches_nor_the_other_way_round():
    assert check("batched", pact_lesson.pool).cause == "started too early"
    assert check("pool", pact_lesson.batched).cause == "idle worker"


@pytest.mark.parametrize("name", RIGHT)
def test_the_answers_that_other_tests_change_are_right(name):
    assert answer(name, RIGHT[name]).passed
