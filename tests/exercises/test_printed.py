"""Each exercise as it is printed, in today's notebooks and in the released ones."""

import pytest
from exercises.answers import answer, changed, without_hints
from exercises.printed import RELEASED, REPAIRS, SKELETONS, SOLUTIONS

from pact_lesson.exercises.judge import all_cases
from pact_lesson.exercises.lessons import catalog
from pact_lesson.views.timeline import draw

# What each broken version is told: the cause, and the id of the finding.
DIAGNOSES = {
    "in_order": ("order of drinks", "drink-mistimed"),
    "add_up": ("lost update", "returned"),
    "read_together": ("needless log-in", "needless-log-in"),
    "keep_the_error": ("cancellation ignored", "cancelled-kept"),
    "all_parts": ("deadlock", "deadlock"),
    "either_way": ("refused", "refused"),
    "delete_these": ("repeated task", "repeated"),
    "until_found": ("too many at once", "too-many"),
    "grouped": ("lost task", "no-call"),
    "in_rounds": ("wait too short", "mistimed"),
    "first_answer": ("work left running", "outlived"),
    "load_table": ("wrong argument", "wrong-row"),
    "shared_rate": ("over the rate", "over-the-rate"),
    "on_time": ("crash", "crash"),
    "largest_amount": ("too much held", "too-much-held"),
    "shortest_wait": ("wrong direction", "probed-outside"),
}


def label(cell):
    return f"{cell.path.stem[:2]}-{cell.function_name}"


def test_every_exercise_is_printed_once_with_a_solution():
    assert SOLUTIONS.keys() == catalog().keys() - {"series", "batched", "throttled"}
    assert sorted([*SKELETONS, *REPAIRS]) == sorted(SOLUTIONS)
    assert DIAGNOSES.keys() <= REPAIRS.keys()


@pytest.mark.parametrize("name", SOLUTIONS)
def test_the_solution_passes_every_case(name):
    cell = SOLUTIONS[name]
    cases = len(all_cases(catalog()[name]))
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
    verdict = REPAIRS[name].verdict()
    assert not verdict.passed
    assert name not in DIAGNOSES or (verdict.cause, verdict.finding.id) == DIAGNOSES[name]


@pytest.mark.parametrize("name", ["delete_these", "shared_rate"])
def test_both_timelines_can_be_drawn(name):
    verdict = REPAIRS[name].verdict()
    assert draw([verdict.run, verdict.expected]).alt.startswith("Timeline of yours")


LEAVES_THE_CONNECTION_OPEN = """
async def f(db, concurrency):
    await db.connect()
    await db.create_table()
    await pool((partial(db.insert, row) for row in range(db.rows)), concurrency)
    await db.disconnect()
"""
SWALLOWS = """
async def f(task, attempts, seconds):
    call = task() if "{work}" == "call" else None
    for _ in range(attempts):
        try:
            async with asyncio.timeout(seconds):
                return await {work}
        except TimeoutError:
            pass
"""


def test_fixing_one_bug_of_two_gets_the_diagnosis_of_the_other():
    assert answer("load_table", LEAVES_THE_CONNECTION_OPEN).cause == "connection left open"
    assert changed("load_table", "db.rows", "db.rows + 1").cause == "wrong argument"
    assert answer("on_time", SWALLOWS.format(work="task()")).cause == "swallowed error"
    assert (
        answer("on_time", SWALLOWS.format(work="call") + "    raise TimeoutError").cause == "crash"
    )


@pytest.mark.parametrize("cell", [c for c in RELEASED if "solution" in c.tags], ids=label)
def test_a_released_solution_passes(cell):
    verdict = cell.verdict()
    if (cell.path.parent.name, cell.exercise) == (
        "v1",
        "who_failed",
    ):  # it knows one class of error
        assert verdict.hint.id == "hint-class"
    else:
        assert verdict.passed


@pytest.mark.parametrize("cell", [c for c in RELEASED if "exercise" in c.tags], ids=label)
def test_a_released_stub_is_not_attempted(cell):
    assert cell.verdict().cause == "not attempted"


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
    assert cell._replace(function_name=worked).verdict().passed


@pytest.mark.parametrize(
    ("name", "right", "wrong", "cause"),
    [
        ("send_invoices", "attempts = 10", "attempts = 3", "lost task"),
        (
            "learning",
            "max(len(sent) - len(refused), 1)",
            "len(sent) - len(refused)",
            "wrong estimate",
        ),
        ("learning", "max(len(sent) -", "max(calls -", "wrong estimate"),
        ("in_order", "[tea, coffee]", '["tea", "coffee"]', "wrong result"),
        ("until_found", "    return None", "        return None", "lost task"),
    ],
)
def test_a_mistake_that_only_one_case_shows(name, right, wrong, cause):
    with without_hints():
        assert changed(name, right, wrong).cause == cause
