"""Each exercise as it is printed: its stub, its solution, and wrong answers made from them."""

import re
from functools import cache

import pytest
from helpers import cells, defined_in

from pact_lesson.exercises.catalog import CATALOG
from pact_lesson.views.timeline import draw

PRINTED = {
    re.search(r'check\("(\w+)"', source)[1]: (f"{number:02}", source)
    for number in range(1, 11)
    for source in cells(f"{number:02}", "solution")
}

# What the broken version of each repair exercise is told.
REPAIRS = {
    "delete_these": "repeated task",
    "one_by_one": "too many at once",
    "in_batches": "lost task",
    "with_pauses": "wait too short",
    "all_or_nothing": "work left running",
    "load_table": "crash",
    "within_rate": "refused",
    "keep_trying": "crash",
    "process_file": "work left running",
    "bisect": "wrong direction",
}

GATHER = "await asyncio.gather(*(task() for task in batch))"
# Slips in a solution: (exercise, text, what is written instead, diagnosis).
SLIPS = [
    ("delete_these", "await all_at_once(tasks)", "[await t() for t in tasks]", "too few at once"),
    ("delete_these", "in users", "in sorted(users)", "order of results"),
    ("who_failed", ", return_exceptions=True", "", "error escaped"),
    ("who_failed", "if isinstance", "if not isinstance", "wrong result"),
    ("one_by_one", "await task()", "task()", "never awaited"),
    ("one_by_one", "return [", "[", "no result"),
    ("paced", "await asyncio.sleep", "__import__('time').sleep", "blocking sleep"),
    ("paced", "await asyncio.sleep", "asyncio.sleep", "never awaited"),
    ("paced", "if results:", "if True:", "wait at the start"),
    ("in_batches", f"+= {GATHER}", f"+= [{GATHER}]", "nested results"),
    ("in_batches", "start + concurrency", "start + concurrency + 1", "repeated task"),
    ("ramp_up", "min(2 * size, concurrency)", "2 * size", "too many at once"),
    ("ramp_up", "min(2 * size, concurrency)", "size", "too few at once"),
    ("ramp_up", "< len(tasks)", "<= len(tasks)", "no end"),
    (
        "with_pauses",
        "    return results",
        "    await asyncio.sleep(interval)\n    return results",
        "wait at the end",
    ),
    ("with_pauses", "sleep(interval)", "sleep(2 * interval)", "wait too long"),
    ("on_the_beat", "due - now()", "period if results else 0", "wait too long"),
    ("on_the_beat", "due = now() + period", "due += period", "wait too short"),
    (
        "all_or_nothing",
        "gather(*running)",
        "gather(*running, return_exceptions=True)",
        "swallowed error",
    ),
    ("all_or_nothing", "each.cancel()", "pass", "not cancelled"),
    ("give_up_after", ">= max_failures", "> max_failures", "should not have started"),
    ("give_up_after", "result_or_error(task)", "task()", "error escaped"),
    ("load_table", "await db.create_table()", "pass", "steps out of order"),
    (
        "load_table",
        "finally:",
        "except ZeroDivisionError:\n        pass\n    else:",
        "connection left open",
    ),
    ("load_table", "finally:", "except Exception:\n        pass\n    finally:", "swallowed error"),
    ("tolerant_pool", "results[index] = error", "results[index] = None", "swallowed error"),
    (
        "tolerant_pool",
        "[results[index] for index in range(len(results))]",
        "list(results.values())",
        "order of results",
    ),
    ("tolerant_pool", "in jobs", "in enumerate(tasks)", "repeated task"),
    ("within_rate", "Rate(calls)", "Rate(calls, transit=0)", "refused"),
    ("within_rate", "Rate(calls)", "Rate(1)", "too slow"),
    ("two_limits", "steady.slot(), ", "", "rate passed"),
    ("two_limits", ", burst.slot()", "", "rate passed"),
    ("two_limits", "Rate(12, per=10)", "Rate(1)", "too slow"),
    ("keep_trying", " * 2**failures", "", "wait too short"),
    ("keep_trying", "except QuotaExceeded", "except Exception", "repeated task"),
    ("keep_trying", "raise\n", "break\n", "swallowed error"),
    ("obey", "error.retry_after or 1", "1", "wait too short"),
    ("obey", " or 1", "", "crash"),
    ("obey", "attempts - 1", "attempts - 2", "gave up early"),
    ("process_file", "            tokens.release()", "            pass", "deadlock"),
    ("process_file", "Semaphore(concurrency)", "Semaphore(999)", "refused"),
    (
        "total_amount",
        "line) async for line in lines(file.chunks())",
        "line) for line in (await file.read()).decode().split()",
        "too much held",
    ),
    (
        "total_amount",
        "line) async for line in lines(file.chunks())",
        "line.decode()) async for line in file.chunks()",
        "not a line",
    ),
    ("total_amount", "outcome.value", "outcome.index", "wrong result"),
    ("bisect", "return low", "return high", "unsafe answer"),
    ("bisect", "return low", "return middle", "unsafe answer"),
    ("bisect", "/ 2", "// 2", "no end"),
    ("keep_trying", "2**failures", "(failures + 1)", "wait too short"),
    (
        "load_table",
        "try:\n        await db.create_table()",
        "await db.create_table()\n    try:",
        "connection left open",
    ),
    ("bisect", "> precision", "> 4 * precision", "not close enough"),
    ("open_search", "low *= 2", "low += 1", "too many probes"),
    ("open_search", "await halve(probe, low, 2 * low, precision)", "low", "not close enough"),
]

names_in = cache(defined_in)


def verdict_of(notebook, source):
    """Run an exercise's cell, and return the verdict on its last line."""
    names = dict(names_in(notebook))
    definition, _, last = source.rpartition("\n")
    exec(definition, names)
    return eval(last, names)


def test_each_lesson_has_two_exercises_and_each_has_two_wrong_answers():
    assert sorted(notebook for notebook, _ in PRINTED.values()) == sorted(
        [f"{n:02}" for n in range(1, 11)] * 2
    )
    assert CATALOG.keys() - PRINTED.keys() == {"series", "batched", "throttled", "pact", "pool"}
    assert all(sum(slip[0] == name for slip in SLIPS) >= 2 for name in PRINTED)


@pytest.mark.parametrize("name", PRINTED)
def test_the_solution_passes_under_a_name_of_its_own(name):
    notebook, source = PRINTED[name]
    verdict = verdict_of(notebook, source)
    assert verdict.passed, verdict.message
    assert re.findall(r"^(?:async )?def (\w+)", source, re.M) == [f"{name}_solution"]


@pytest.mark.parametrize("notebook", [f"{number:02}" for number in range(1, 11)])
def test_an_untouched_stub_is_not_attempted(notebook):
    verdicts = [verdict_of(notebook, source) for source in cells(notebook, "exercise")]
    assert len(verdicts) >= 2
    assert all(not each.passed and "not attempted" in each.message for each in verdicts)


@pytest.mark.parametrize(("name", "cause"), REPAIRS.items())
def test_the_broken_version_gets_its_diagnosis(name, cause):
    notebook = PRINTED[name][0]
    (source,) = (cell for cell in cells(notebook, "exercise") if f"def {name}(" in cell)
    verdict = verdict_of(notebook, re.sub(r" *raise NotImplementedError.*\n", "", source))
    assert verdict.cause == cause, verdict.message


@pytest.mark.parametrize(("name", "right", "wrong", "cause"), SLIPS)
def test_a_slip_gets_its_diagnosis(name, right, wrong, cause):
    notebook, source = PRINTED[name]
    assert right in source
    verdict = verdict_of(notebook, source.replace(right, wrong))
    assert verdict.cause == cause, verdict.message
    assert draw([verdict.run, verdict.expected]).alt.startswith("Timeline of yours")
