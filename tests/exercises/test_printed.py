"""Each exercise as it is printed, in today's notebooks and in the released ones."""

import pytest
from exercises.printed import RELEASED, REPAIRS, SKELETONS, SOLUTIONS

from pact_lesson.exercises.catalog import CATALOG
from pact_lesson.views.timeline import draw

# What each broken version is told: the cause, and some words of the message.
DIAGNOSES = {
    "delete_these": ("repeated task", "user 6 was made 3 times"),
    "until_found": ("too many at once", "4 tasks ran at once"),
    "grouped": ("lost task", "tasks 3 and 4 never ran"),
    "in_rounds": ("wait too short", "The batch before it ended at 0.30 s"),
    "first_answer": ("work left running", "`cancel()` only asks"),
    "load_table": ("wrong argument", "range(db.rows + 1)"),
    "shared_rate": ("over the rate", "took 2 slots for 6 calls"),
    "on_time": ("coroutine reused", "return await call"),
    "largest_amount": ("too much held", "loop that reads the file"),
    "shortest_wait": ("wrong direction", "11 works, so the search must go lower"),
}


def label(cell):
    return f"{cell.path.stem[:2]}-{cell.function_name}"


def test_every_exercise_is_printed_once_with_a_solution():
    assert SOLUTIONS.keys() == CATALOG.keys() - {"series", "batched", "throttled"}
    assert sorted([*SKELETONS, *REPAIRS]) == sorted(SOLUTIONS)
    assert DIAGNOSES.keys() == REPAIRS.keys()


@pytest.mark.parametrize("name", SOLUTIONS)
def test_the_solution_passes_every_case(name):
    cell = SOLUTIONS[name]
    cases = len(CATALOG[name].cases)
    assert str(cell.verdict()).splitlines()[0] == f"{cell.function_name}: passed all {cases} cases."


@pytest.mark.parametrize("name", SKELETONS)
def test_a_skeleton_is_not_attempted_and_its_first_blank_is_named(name):
    cell = SKELETONS[name]
    lines = enumerate(cell.source.splitlines(), start=1)
    number, line = next((number, line) for number, line in lines if "..." in line)
    message = cell.verdict().message
    assert message.startswith(f"{cell.function_name}: not attempted yet.")
    assert message.endswith(f"line {number}: {line.strip()}")


@pytest.mark.parametrize("name", REPAIRS)
def test_a_broken_version_gets_its_diagnosis(name):
    verdict, (cause, words) = REPAIRS[name].verdict(), DIAGNOSES[name]
    assert verdict.cause == cause
    assert words in verdict.message
    assert verdict.message == REPAIRS[name].verdict().message


@pytest.mark.parametrize("name", ["delete_these", "shared_rate", "shortest_wait"])
def test_both_timelines_can_be_drawn(name):
    verdict = REPAIRS[name].verdict()
    assert draw([verdict.run, verdict.expected]).alt.startswith("Timeline of yours")


def test_fixing_one_bug_of_two_gets_the_diagnosis_of_the_other():
    table, on_time = REPAIRS["load_table"], REPAIRS["on_time"]
    assert table.changed("rows + 1", "rows").cause == "connection left open"
    assert SOLUTIONS["load_table"].changed("db.rows", "db.rows + 1").cause == "wrong argument"
    new_coroutine = ("    call = task()\n", "", "await call", "await task()")
    assert on_time.changed(*new_coroutine).cause == "swallowed error"
    assert on_time.changed("pass\n", "pass\n    raise TimeoutError\n").cause == "coroutine reused"


@pytest.mark.parametrize("cell", [c for c in RELEASED if "solution" in c.tags], ids=label)
def test_a_released_solution_passes(cell):
    assert "passed all" in cell.verdict().message


@pytest.mark.parametrize("cell", [c for c in RELEASED if "exercise" in c.tags], ids=label)
def test_a_released_stub_is_not_attempted(cell):
    assert "not attempted yet" in cell.verdict().message


@pytest.mark.parametrize(
    ("stub", "worked"),
    {
        "my_series": "series",
        "my_batched": "batched",
        "my_throttled": "throttled",
        "my_pact": "pact",
        "my_pool": "pool",
        "my_limiter": "after_the_reply",
        "my_retries": "with_retries",
        "my_pipeline": "with_backpressure",
        "my_bisect": "halve",
    }.items(),
)
def test_a_released_worked_version_passes(stub, worked):
    cell = next(cell for cell in RELEASED if cell.function_name == stub)
    assert "passed all" in cell._replace(function_name=worked).verdict().message


@pytest.mark.parametrize(
    ("name", "right", "wrong", "words"),
    [
        ("send_invoices", "attempts=10", "attempts=3", "had 3 attempts"),
        ("learning", "max(len(sent) - len(refused), 1)", "len(sent) - len(refused)", "not yet"),
        ("learning", "max(len(sent) -", "max(calls -", "not yet"),
        ("in_order", "[tea, coffee]", '["tea", "coffee"]', "hot tea"),
        ("obey", " as error", "", "`except QuotaExceeded as error:`"),
        ("until_found", "    return None", "        return None", "returned None, after task 0"),
    ],
)
def test_a_mistake_that_only_one_case_or_one_clue_shows(name, right, wrong, words):
    assert words in SOLUTIONS[name].changed(right, wrong).message
