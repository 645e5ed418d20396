"""How a verdict is given, whatever the exercise."""

import asyncio
import gc
import re
import sys
import tracemalloc
from time import sleep

import pytest
from exercises.answers import RIGHT, answer, changed, lines_shown, without_hints
from exercises.mutants import mutants
from helpers import as_on_windows

from pact_lesson import pool
from pact_lesson.exercises import check, ideas
from pact_lesson.exercises.lessons import catalog
from pact_lesson.exercises.running import answer_run as attempt
from pact_lesson.simulation.clock import memory, session, ticks

ENDLESS = {
    "never waits": "while True:\n        print('again')",
    "sleeps": "while True:\n        print('again')\n        await asyncio.sleep(1)",
    "yields": "while True:\n        await asyncio.sleep(0)",
    "calls": "while True:\n        await tasks[0]()",
    "catches everything": "while True:\n        try: await tasks[0]()\n        except: pass",
    "starts tasks": "while True:\n        asyncio.create_task(tasks[0]())",
    "has a call open": "while asyncio.create_task(tasks[0]()):\n        await asyncio.sleep(0)\n"
    "        while True: pass",
}


@pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)
def test_an_endless_loop_gets_a_short_verdict_and_nothing_else(body, capfd, caplog, recwarn):
    verdict = answer("one_by_one", f"async def f(tasks):\n    {body}")
    gc.collect()
    assert verdict.cause == "no end"
    assert lines_shown(verdict) == {2} or verdict.finding.texts[1].id == "same-call"
    assert verdict.idea is not ideas.CALL_ONLY_MAKES_A_COROUTINE
    assert len(str(verdict).splitlines()) < 20
    assert verdict.run is None
    assert (*capfd.readouterr(), caplog.text, list(recwarn)) == ("", "", "", [])


def test_an_endless_loop_is_stopped_where_there_are_no_signals(monkeypatch):
    monkeypatch.setattr(session, "start_ticks", ticks.by_tracing)
    assert (
        answer("one_by_one", f"async def f(tasks):\n    {ENDLESS['never waits']}").cause == "no end"
    )
    assert answer("total_amount", RIGHT["total_amount"]).passed


def test_a_generator_that_a_stopped_edit_leaves_open_causes_no_warning_later(recwarn):
    assert not changed("process_file", "partial(file.process, line)", "line")
    gc.collect()
    assert [str(each.message) for each in recwarn] == []


@pytest.mark.parametrize("start_ticks", [ticks.start_ticks, ticks.by_tracing, as_on_windows])
@pytest.mark.parametrize("then", ["pass", "await asyncio.sleep(1)", "return []"])
def test_a_slip_is_seen_behind_an_except_that_hides_it(then, start_ticks, monkeypatch):
    monkeypatch.setattr(session, "start_ticks", start_ticks)
    monkeypatch.setattr(attempt, "PATIENCE", 0.1)
    usual = sys.gettrace()
    body = f"while True:\n        try: return await tasks[0]\n        except: {then}"
    with without_hints():
        verdict = answer("one_by_one", f"async def f(tasks):\n    {body}")
    assert (verdict.finding.id, [place.line for place in verdict.finding.places]) == ("crash", [3])
    assert sys.gettrace() is usual


def test_a_list_that_grows_for_ever_is_stopped_before_it_fills_the_memory(monkeypatch):
    seen, real = [], memory.meter()
    monkeypatch.setattr(memory, "meter", lambda: lambda: seen.append(real()) or seen[-1])
    source = "async def f(tasks):\n    for _ in tasks:\n        tasks += tasks[:3]"
    assert answer("one_by_one", source).cause == "no end"
    assert max(seen) - seen[0] < 500_000_000


def test_a_loop_on_an_unawaited_probe_takes_little_memory():
    source = "async def f(probe, high, precision):\n    while probe(high):\n        high *= 2"
    answer("open_search", RIGHT["open_search"])
    tracemalloc.start()
    try:
        assert answer("open_search", source).idea == ideas.CALL_ONLY_MAKES_A_COROUTINE
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_prints_come_after_the_verdict_and_from_the_failing_case(capsys):
    async def mine(tasks):
        print(len(tasks), "tasks")
        return [await task() for task in tasks] or None

    verdict = check("one_by_one", mine)
    assert capsys.readouterr().out == ""
    verdict._ipython_display_()
    shown = capsys.readouterr().out
    message, _, printed = shown.partition("\n\n")
    assert message.split() == verdict.message.split()
    assert printed == "In that case, your function printed:\n  0 tasks\n"


def test_prose_is_wrapped_when_it_is_displayed_and_code_is_not(capsys):
    long_line = "results = await run_together(batch)  # " + "so " * 30 + "long"
    verdict = changed("pact", "results += await run_together(batch)", long_line)
    verdict._ipython_display_()
    lines = capsys.readouterr().out.splitlines()
    prose = [line for line in lines if not line.startswith("  ")]
    assert (
        max(map(len, prose))
        <= 85
        < max(len(line) for line in str(verdict).splitlines() if line[0] != " ")
    )
    assert all(line.count("`") % 2 == 0 for line in prose)
    assert any(line.endswith(long_line) for line in lines)


def test_a_wait_at_the_end_has_its_line_and_no_picture():
    verdict = changed("paced", "    return", "    await asyncio.sleep(2)\n    return")
    assert verdict.cause == "wait at the end"
    assert verdict.message.endswith("await asyncio.sleep(2)")
    assert verdict.run is None


def test_a_very_long_wait_is_told_in_numbers_and_not_drawn():
    verdict = changed("paced", "sleep(gap)", "sleep(gap * 1000)")
    assert verdict.finding.texts[0].values["start"] == pytest.approx(500.1)
    assert verdict.run is None


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["make_tea", "side_by_side", "first_answer", "within_rate"])
def test_no_slip_makes_noise_or_a_message_that_changes(name, capfd, caplog, recwarn):
    messages = [answer(name, source).message for _, source in mutants(RIGHT[name])[::2]]
    gc.collect()
    assert not re.search(r"0x|<cell|\.py|Task-\d", "".join(messages))
    assert (*capfd.readouterr(), caplog.text, list(recwarn)) == ("", "", "", [])


@pytest.mark.parametrize("name", ["make_tea", "in_order", "side_by_side"])
def test_the_first_exercises_speak_of_drinks(name):
    messages = [answer(name, source).message for _, source in mutants(RIGHT[name])]
    assert not re.search(r"(?<!asyncio |.create_)task|batch", "".join(messages))


def test_the_simplest_failing_case_is_reported():
    async def mine(tasks):
        return [await task() for task in tasks[:6]]

    sizes = [case.scenario.size for case in catalog()["one_by_one"].cases if not case.twists]
    smallest = min(size for size in sizes if size > 6)
    assert smallest < max(sizes)
    assert check("one_by_one", mine).case.scenario.size == smallest


def test_a_crash_shows_the_learners_line_even_from_a_worker_that_died_unseen():
    async def mine(tasks):
        done = asyncio.Event()

        async def worker():
            await tasks[99]()
            done.set()

        running = asyncio.create_task(worker())
        await done.wait()
        return running

    verdict = check("series", mine)
    assert verdict.cause == "crash"
    assert verdict.finding.places[-1].quote().values["code"] == "await tasks[99]()"


def test_a_long_blocking_sleep_is_caught_before_it_sleeps():
    async def mine(tasks):
        sleep(3600)

    finding = check("series", mine).finding
    assert (finding.cause, finding.places[0].quote().values["code"]) == (
        "blocking sleep",
        "sleep(3600)",
    )


def test_a_slip_is_known_however_its_function_is_imported_and_all_is_put_back():
    usual = sys.stdout, sys.unraisablehook
    source = "from asyncio import gather as all_of\nasync def f(brew):\n    return await all_of("
    assert answer("side_by_side", source + "map(brew, ['tea', 'coffee']))").cause == "missing *"
    assert usual == (sys.stdout, sys.unraisablehook)


def test_an_empty_body_is_not_attempted():
    async def documented(tasks):
        """To do."""

    assert check("series", documented).message == "documented: not attempted yet."


def test_dots_in_a_type_are_not_a_blank():
    async def mine(tasks) -> tuple[str, ...]:
        return tuple([await task() for task in tasks])

    assert check("series", mine).passed


def test_a_blank_in_a_helper_counts_but_not_one_in_a_function_that_only_shares_a_name():
    helper = "async def run(task): ...\nasync def f(tasks):\n    return "
    assert lines_shown(answer("one_by_one", helper + "[await run(t) for t in tasks]")) == {1}
    assert answer("one_by_one", helper + "[await run() for run in tasks]").passed


def test_an_answer_under_the_placeholder_is_told_about_that_line():
    source = "async def f(tasks):\n    raise NotImplementedError\n"
    assert answer("one_by_one", source).message == "f: not attempted yet."
    verdict = answer("one_by_one", source + "    return [await t() for t in tasks]")
    assert (verdict.finding.id, lines_shown(verdict)) == ("placeholder", {2})


def test_a_function_whose_text_is_gone_is_still_judged():
    names = {}
    exec("async def f(probe, low, precision):\n    while probe(low):\n        low += 1", names)
    assert check("open_search", names["f"]).idea == ideas.CALL_ONLY_MAKES_A_COROUTINE


def test_slips_in_the_call_of_check_are_explained():
    with pytest.raises(ValueError, match="Did you mean 'series'"):
        check("seires", pool)
    with pytest.raises(TypeError, match="without brackets"):
        check("series", pool([], 1))
    with pytest.raises(TypeError, match="comes first"):
        check(pool, "pool")


def test_a_reading_of_the_clock_is_the_same_on_every_run():
    verdict = changed("on_the_beat", "return results", "return [due]")
    assert verdict.finding.texts[0].values["got"] == "[500002.0]"


def test_no_line_is_quoted_from_code_that_python_generated():
    assert lines_shown(changed("two_limits", "12, per=10", "12 / 10")) == {3}


@pytest.mark.parametrize(
    ("name", "change"),
    [("shortest_wait", ("if await", "if not await")), ("send_invoices", (", key=invoice", ""))],
)
def test_no_timeline_is_shown_in_which_the_wrong_run_looks_as_good(name, change):
    verdict = changed(name, *change)
    assert (verdict.passed, verdict.run) == (False, None)
