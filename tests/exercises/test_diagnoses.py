"""What a mistake is told, and that every hint is true."""

import ast
from contextlib import nullcontext
from random import Random

import pytest
from exercises.answers import (
    RIGHT,
    answer,
    changed,
    function_in,
    lines_shown,
    proofs,
    without_hints,
)
from exercises.mistakes import ANSWERS, CHANGES
from exercises.mutants import changed_lines, mutants, renamed
from pseudo import english_in, pseudo_language

from pact_lesson.exercises import check
from pact_lesson.exercises.repair.code import Code
from pact_lesson.exercises.repair.lines import lines_moved_far, lines_wrong


def texts(verdict):
    findings = (verdict.finding, verdict.hint)
    return {text.id: text for finding in findings if finding for text in finding.texts}


@pytest.mark.parametrize("row", ANSWERS + CHANGES, ids=lambda row: f"{row[0]}-{row[2]}")
def test_a_mistake_is_told_its_cause_in_any_language_and_a_hint_is_true(row):
    name, written, *expected = row
    with proofs() as repaired, nullcontext() if expected[-1] else without_hints():
        is_whole = isinstance(written, str)
        verdict = answer(name, written) if is_whole else changed(name, *written)
    assert [verdict.cause, verdict.finding.id, verdict.hint and verdict.hint.id] == expected
    assert all(check(name, function).passed for function in repaired)
    with pseudo_language():
        _, case, *rest = verdict.message.splitlines()
        prose = " ".join(line for line in rest if not line.startswith("  "))
        assert english_in(prose) == set()
        code = [each for each in verdict.case.about if isinstance(each, str)]
        assert english_in(case) <= english_in(
            f"{verdict.case.options} {code} api requests tokens counts most"
        )
        assert english_in(verdict.message.partition("\n")[0].partition(":")[2]) == set()


@pytest.mark.thorough
@pytest.mark.parametrize("name", RIGHT)
def test_a_dropped_await_is_shown_its_line_whatever_the_variables_are_called(name):
    whole = ast.unparse(ast.parse(RIGHT[name]))
    sources = [s for _, s in mutants(RIGHT[name]) if len(s) == len(whole) - len("await ")]
    sources = [s for s in sources if s.count("await ") < whole.count("await ")]
    if not sources:
        pytest.skip("its solution has no plain `await`")
    if name == "with_statuses":
        pytest.skip("no edit is tried on code that makes a client, which could reach a server")
    source = Random(name).choice(sources)
    for verdict in (answer(name, source), answer(name, renamed(source))):
        assert verdict.hint.id == "hint-await"
        if name != "all_parts":  # there an `await` in the next line repairs it too
            assert {at.line for at in verdict.hint.places} == changed_lines(RIGHT[name], source)


@pytest.mark.parametrize("name", ["largest_amount", "pool", "on_time"])
def test_an_edit_that_is_told_as_a_move_keeps_every_line(name):
    code = Code(function_in(RIGHT[name]), None, {})
    moves = [
        e
        for e in (*lines_wrong(code), *lines_moved_far(code))
        if e.hint.id in ("hint-move", "hint-swap")
    ]
    assert len(moves) > 10
    for edit in moves:
        edited, original = (ast.unparse(code.edited(each)) for each in (edit.replacements, {}))
        assert set(edited.split()) | {"pass"} == set(original.split()) | {"pass"}


def test_two_mistakes_get_both_lines():
    verdict = changed("with_pauses", "number > 0", "number > 1", "(interval)", "(1)")
    assert (verdict.hint.texts[-1].id, lines_shown(verdict)) == ("hint-proved-two", {4, 5})


def test_a_needless_lock_is_told_to_go_and_not_to_move():
    verdict = changed(
        "add_up",
        "total = 0",
        "total = 0\n    lock = asyncio.Lock()",
        "amount = await task()\n        total += amount",
        "async with lock:\n            total += await task()",
    )
    assert list(texts(verdict))[1:4] == ["hint-needless", "hint-second", "hint-lost-update"]


def test_a_line_that_has_a_condition_is_not_told_to_get_one():
    assert changed("crawl", "{0}", "set()").hint is None  # `if link:` would pass


def test_results_that_were_cancelled_are_not_called_overwritten():
    source = """
async def f(tasks, concurrency=1, interval=0, fail_fast=True):
    results = []
    for number, batch in enumerate(split_into_batches(tasks, concurrency)):
        await asyncio.sleep(interval if number else 0)
        try:
            results += await run_together(batch)
        except Exception as error:
            if fail_fast:
                raise
            results.append(error)
    return results
"""
    with without_hints():
        assert answer("pact", source).cause == "cancelled needlessly"


def test_an_asyncio_task_is_not_said_to_run_only_when_awaited():
    verdict = changed(
        "paced", "await asyncio.sleep(gap)", "asyncio.create_task(asyncio.sleep(gap))"
    )
    assert verdict.hint.id == "hint-await"
    assert "slip-never-awaited" not in texts(verdict)


def test_a_hint_does_not_give_the_answer():
    verdict = changed("ramp_up", "2 * size", "size ** 2")
    assert verdict.message.endswith("size = min(size ** 2, concurrency)")
    assert "2 * size" not in verdict.message
    assert "size * 2" not in verdict.message


def test_coroutines_that_gather_has_run_are_not_called_never_awaited():
    verdict = answer(
        "side_by_side",
        """
async def f(brew):
    tea, coffee = brew("tea"), brew("coffee")
    await asyncio.gather(tea, coffee)
    return [tea, coffee]
""",
    )
    assert (verdict.cause, verdict.hint.id, lines_shown(verdict)) == (
        "not a result", "hint-return", {3},
    )  # fmt: skip


def test_a_harmless_line_is_not_blamed():
    body = "for task in tasks[1:]:\n        if callable(task):\n            got += [await task()]"
    verdict = answer("one_by_one", f"async def f(tasks):\n    got = []\n    {body}\n    return got")
    assert lines_shown(verdict) == {3}


IN_SERIES = "[await call(task) for task in tasks]"
RATES = "    rates = Rates(requests=Rate(api.requests, per=60), tokens=Rate(api.tokens, per=60))\n"


@pytest.mark.parametrize(
    ("name", "change", "measured"),
    [
        ("send_invoices", ("Rate(40, per=10)", "Rate(1)"), {"limit-unused", "rates-used"}),
        ("send_invoices", ("4 * 2", "1"), {"few-open"}),
        ("send_invoices", ("3 * 2", "60"), {"long-call"}),
        (
            "within_rate",
            (
                "await asyncio.gather(*[call(task) for task in tasks], return_exceptions=True)",
                IN_SERIES,
            ),
            {"few-open"},
        ),
        ("within_budget", ("api.requests", "500", "api.tokens", "90_000"), {"rates-used"}),
        (
            "within_budget",
            (RATES, "", "        most =", f"    {RATES}        most ="),
            {"many-rates"},
        ),
        (
            "two_limits",
            (
                "Rate(5)",
                "asyncio.Semaphore(5)",
                "Rate(12, per=10)",
                "asyncio.Semaphore(12)",
                ".slot()",
                "",
            ),
            {"no-rate"},
        ),
        ("read_all", ("token == used", "token is None"), {"endless", "service-said"}),
        ("delete_everyone", ("in api.remaining", "in range(len(api.remaining))"), {"no-call"}),
        ("crawl", ("queue.task_done()", "pass"), {"stuck-join"}),
        ("crawl", ("each.cancel()", "pass"), {"stuck-get"}),
        ("crawl", ("seen.add(link)", "seen.add(page)"), {"seen-when-found"}),
        ("email_one", ('f"email-{customer}"', '"email-7"'), {"service-said"}),
        ("email_everyone", ("return 0", "return 1"), {"not-sent-422"}),
        ("with_pauses", ("await asyncio.sleep", "threading.Event().wait"), {"not-imported"}),
        ("grouped", ("len(tasks), size)", "operator.index(len(tasks)), size)"), {"not-imported"}),
    ],
)
def test_without_a_hint_it_says_what_was_measured(name, change, measured):
    with without_hints():
        assert measured <= set(texts(changed(name, *change)))


def test_a_variable_is_told_once():
    source = "async def f(api, users):\n    task = await api.delete_user(4)\n    return task(task)"
    assert answer("delete_these", source).message.count("task = 4") == 1


def test_without_a_hint_no_line_is_quoted_and_the_case_opens_in_steps():
    verdict = changed("keep_trying", " * 2**failures", "")
    assert (verdict.hint, lines_shown(verdict)) == (None, set())
    assert verdict.step_through().steps.steps[-1].clock == f"{verdict.run.duration:g} s"


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (
            "on_time",
            ("except TimeoutError", "except (TimeoutError, asyncio.CancelledError)"),
            "cancellation ignored",
        ),
        (
            "one_by_one",
            (
                "results.append(await task())",
                "try: results.append(await task())\n        except: pass",
            ),
            "cancellation ignored",
        ),
        (
            "one_by_one",
            (
                "results.append(await task())",
                "try: results.append(await task())\n        except Exception: pass",
            ),
            "swallowed error",
        ),
        (
            "load_table",
            (
                "finally:",
                "except Exception:\n        await db.disconnect()\n        raise\n    else:",
            ),
            "connection left open",
        ),
        (
            "who_failed",
            (
                "async def",
                "from pact_lesson import ServiceError\nasync def",
                "result, Exception",
                "result, ServiceError",
            ),
            "wrong result",
        ),
        (
            "process_file",
            ("(), concurrency)", "(), concurrency, fail_fast=False)"),
            "swallowed error",
        ),
    ],
)
def test_a_wrong_habit_fails_and_its_case_can_be_stepped_through(name, change, cause):
    with without_hints():
        verdict = changed(name, *change)
    assert verdict.cause == cause
    assert verdict.step_through().steps.steps


def test_all_or_nothing_must_cancel():
    source = """
async def f(tasks):
    results = await asyncio.gather(*[task() for task in tasks], return_exceptions=True)
    for result in results:
        if isinstance(result, Exception):
            raise result
    return results
"""
    with without_hints():
        assert answer("all_or_nothing", source).cause == "not cancelled"


def test_edits_print_nothing_and_leave_the_attendees_variables_alone(capsys):
    source = """
seen = []
async def f(tasks):
    seen.append(print("hello"))
    return [await task() for task in tasks[1:]]
"""
    function = function_in(source)
    assert check("one_by_one", function).hint
    assert (len(function.__globals__["seen"]), capsys.readouterr().out) == (2, "")


@pytest.mark.parametrize(
    ("name", "change", "hint"),
    [
        ("load_table", ("range(db.rows)", "range(db.rows - 1)"), "hint-look"),
        (
            "on_time",
            ("except TimeoutError", "except KeyError or TimeoutError"),
            "hint-comma",
        ),  # not `and`
    ],
)
def test_of_two_edits_that_pass_the_one_that_makes_sense_is_told(name, change, hint):
    assert changed(name, *change).hint.id == hint


def test_keeping_a_none_is_no_repair():
    source = """
async def f(tasks, gap):
    out, first = [], True
    for task in tasks:
        if not first:
            await asyncio.sleep(gap)
            first = False
        out.append(await task())
    return out
"""
    verdict = answer("paced", source)
    assert (verdict.hint.id, lines_shown(verdict)) == ("hint-move", {6})
