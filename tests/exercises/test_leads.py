"""A message gives a fix only where it is sure, and otherwise a value or a line to look at."""

import pytest
from exercises.printed import SOLUTIONS, answer

GATHER = "await asyncio.gather(*calls, return_exceptions=True)"
WORKERS = "*[worker() for _ in range(concurrency)]"
WRAPPED = "[partial(result_or_error, task) for task in tasks]"
STORING = """\
            try:
                results[index] = await task()
            except Exception as error:
                results[index] = error"""
CALL_IT = ("Call it", "Call each", "does not call it")

# (exercise, pairs of a text in its solution and what is written instead, cause, words)
LESSONS = [
    (
        "paced",
        ("        results.append", "            results.append"),
        "lost task",
        "task 0 never ran",
    ),
    (
        "with_pauses",
        ("        calls =", "            calls =", "        results +=", "            results +="),
        "lost task",
        "skipped when `number > 0` is False",
    ),
    (
        "all_or_nothing",
        ("[each.result() for each in running]", "running"),
        "not a result",
        "`.result()` gives its result",
    ),
    (
        "all_or_nothing",
        ("group.create_task", "asyncio.create_task"),
        "result not ready",
        "Use `group.create_task`",
    ),
    (
        "all_or_nothing",
        ("group.create_task", "asyncio.create_task", "each.result()", "each.done()"),
        "work left running",
        "has ended. The TaskGroup does not wait",
    ),
    (
        "first_answer",
        ("    await asyncio.gather(*others", "        await asyncio.gather(each"),
        "not cancelled",
        "Cancel all of them first",
    ),
    ("ramp_up", ("len(results) + size]", "size]"), "no end", "len(results) + size]`"),
    ("grouped", ("start + size", "size"), "lost task", "Write `tasks[start : start + size]`"),
    ("pact", (WRAPPED, "partial(result_or_error, tasks)"), "wrong value", "Wrap each task"),
    ("pact", (WRAPPED, "partial(result_or_error, tasks)()"), "wrong value", "Wrap each task"),
    (
        "give_up_after",
        ("result_or_error(task) for task", "result_or_error(t()) for t"),
        "called too early",
        "Write `t`, not `t()`",
    ),
    ("in_rounds", ("enumerate(rounds)", "rounds"), "missing enumerate", "`enumerate(rounds)`"),
    (
        "one_by_one",
        ("results.append(await task())", "await task()\n        results.append(task)"),
        "not a result",
        "does not keep it",
    ),
    ("first_answer", ("*others", "*tasks"), "not awaitable", "do not call the tasks again"),
    ("delete_these", ("[partial", "[lambda: partial"), "not called", "Remove the `lambda:`"),
    (
        "grouped",
        (
            "start in range(0, len(tasks), size)",
            "n in range(len(tasks) // size + 1)",
            "start : start + size",
            "n * size : (n + 1) * size",
        ),
        "shape of results",
        "extra empty list",
    ),
    (
        "grouped",
        ("start : start + size", "start * size : (start + 1) * size"),
        "lost task",
        "returned [['tea', 'fig', 'oak'], []]",
    ),
    ("on_the_beat", ("due - time.monotonic()", "due"), "wrong argument", "needs a length of time"),
    (
        "who_failed",
        ("result, Exception", "result, QuotaExceeded"),
        "wrong result",
        "Task 2 raised ServiceError",
    ),
    (
        "with_pauses",
        (
            "        if number > 0:\n            await asyncio.sleep(interval)\n",
            "",
            "results +=",
            "results =",
            "    return results",
            "        if len(results) < len(tasks):\n"
            "            await asyncio.sleep(interval)\n    return results",
        ),
        "lost results",
        "replaces `results`",
    ),
    ("process_file", ("yield", "return"), "missing yield", "Write `yield`"),
    ("process_file", ("file.chunks()", "file"), "wrong value", "`file.chunks()`"),
    ("total_amount", ("tasks_of(file)", "file"), "wrong value", "`tasks_of(file)`"),
    (
        "within_rate",
        ("1, slots.release", "slots.release, 1"),
        "wrong argument",
        "the seconds first",
    ),
    ("on_time", ("raise TimeoutError", "return TimeoutError"), "swallowed error", "Write `raise`"),
    ("on_time", ("raise TimeoutError", "raise"), "nothing to raise", "`raise TimeoutError`"),
    (
        "largest_amount",
        ("        try:", "        await slots.acquire()\n        try:"),
        "deadlock",
        "takes two slots",
    ),
    (
        "largest_amount",
        (
            "            await slots.acquire()\n            group",
            "            async with slots:\n                group",
            "slots.release()",
            "pass",
        ),
        "too many at once",
        "as soon as the asyncio Task is made",
    ),
    (
        "pool",
        ("group.create_task", "await group.create_task"),
        "too few at once",
        "before the loop makes the next one",
    ),
    (
        "tolerant_pool",
        (WORKERS, "*[worker()] * concurrency"),
        "too few at once",
        "calls the function only once",
    ),
    ("tolerant_pool", (WORKERS, "worker()"), "too few at once", "only one worker"),
    (
        "tolerant_pool",
        ("enumerate(tasks)", "iter(tasks)", "in jobs", "in enumerate(jobs)"),
        "wrong result",
        "each one counts from 0",
    ),
    (
        "pool",
        ("enumerate(tasks)", "iter(tasks)", "in jobs", "in enumerate(jobs)"),
        "wrong result",
        "each one counts from 0",
    ),
    (
        "tolerant_pool",
        ("results[index] = error", "return error"),
        "missing result",
        "for task 0. That task failed",
    ),
    (
        "tolerant_pool",
        ("results[index] = error", "continue"),
        "missing result",
        "for task 0. That task failed",
    ),
    (
        "tolerant_pool",
        (
            STORING,
            "            results[index] = await task()",
            WORKERS,
            "*[worker() for _ in range(concurrency)], return_exceptions=True",
        ),
        "missing result",
        "for task 0. That task failed",
    ),
    (
        "two_limits",
        ("long.slot(), short.slot()", "short.slot() and long.slot()"),
        "over the rate",
        "Use a comma",
    ),
    ("two_limits", ("12, per=10", "12 / 10"), "wrong argument", "`per=`"),
    (
        "two_limits",
        ("long.slot(), short", "short.slot(), short"),
        "crash",
        "takes one for each task.",
    ),
    ("make_tea", ('"tea"', "tea"), "crash", "Text needs quotes"),
    (
        "side_by_side",
        ('brew("tea"), brew("coffee")', 'brew("tea", "coffee")'),
        "wrong arguments",
        "`brew(drink)`",
    ),
    (
        "side_by_side",
        ('brew("tea"), brew("coffee")', 'brew("tea") and brew("coffee")'),
        "missing drink",
        "Use a comma",
    ),
    (
        "delete_these",
        ("partial(api.delete_user, user)", "partial(api.delete_user)"),
        "wrong arguments",
        "line 3: tasks = [partial(api.delete_user)",
    ),
    (
        "who_failed",
        ("isinstance(result, Exception)", "result == Exception"),
        "wrong result",
        "`isinstance(..., Exception)`",
    ),
    ("who_failed", (", return_exceptions=True", ""), "error escaped", "`return_exceptions=True`"),
    ("who_failed", ("*calls", "*tasks"), "not awaitable", "Call each task"),
    (
        "who_failed",
        ("failed.append(position)", "failed += position"),
        "crash",
        "Here, `position` is 2.",
    ),
    (
        "one_by_one",
        ("results.append(await task())", "results += await task()"),
        "wrong result",
        "`append` adds it whole",
    ),
    (
        "one_by_one",
        ("results.append(await task())", "results = results.append(await task())"),
        "crash",
        "returns None",
    ),
    (
        "one_by_one",
        ("    return results", "        return results"),
        "lost task",
        "ends in its first turn",
    ),
    ("until_found", ("return position", "return task"), "not a result", "return task"),
    ("until_found", ("await task() ==", "task =="), "lost task", "no call at all"),
    ("paced", ("position > 0", "position >= 0"), "wait at the start", "await asyncio.sleep(gap)"),
    ("paced", ("position, task in", "task, position in"), "wrong value", "the position first"),
    (
        "in_batches",
        ("for task in batch", "for task in tasks"),
        "repeated task",
        "never uses `batch`",
    ),
    ("in_batches", ("[task() for", "[await task() for"), "not awaitable", "calls = [await task()"),
    (
        "in_batches",
        (GATHER, "[await call for call in calls]"),
        "too few at once",
        "results += [await call",
    ),
    (
        "on_the_beat",
        ("due = time.monotonic() + period", "due = time.monotonic + period"),
        "not called",
        "`time.monotonic` is a function",
    ),
    ("all_or_nothing", ("each.result()", "each.result"), "not a result", "`each.result` is named"),
    ("all_or_nothing", ("errors.exceptions[0]", "errors[0]"), "wrong value", "`.exceptions`"),
    (
        "all_or_nothing",
        ("errors.exceptions[0]", "errors.exceptions"),
        "wrong value",
        "needs one exception",
    ),
    (
        "all_or_nothing",
        ("group.create_task(task())", "task()"),
        "never awaited",
        "`group.create_task(task())`",
    ),
    (
        "pact",
        ("run_together(batch)", "run_together(*batch)"),
        "wrong arguments",
        "each item after `*`",
    ),
    ("give_up_after", (">= max", "> max"), "should not have started", "1 task had failed"),
    ("pool", ("enumerate(tasks)", "tasks"), "missing enumerate", "that you give to `jobs`"),
    (
        "pool",
        ("results[index] = await task()", "results[task] = await task()"),
        "missing result",
        "its result was not kept",
    ),
    (
        "load_table",
        ("        await db.disconnect()", "        pass"),
        "connection left open",
        "`db.disconnect()` was never called",
    ),
    (
        "tolerant_pool",
        ("results[index] = error", "results[index] = Exception"),
        "not a result",
        "the exception class Exception",
    ),
    ("within_rate", ("await slots.acquire()", "pass"), "refused", "never takes one"),
    (
        "within_rate",
        ("loop.call_later(1, slots.release)", "slots.release()"),
        "refused",
        "back at once",
    ),
    ("two_limits", ("12, per=10", "10, per=12"), "needless wait", "`Rate(10, per=12)`"),
    ("keep_trying", ("2**failures", "2^failures"), "wrong operator", "Write `**`"),
    (
        "obey",
        ("error.retry_after or 1", "QuotaExceeded.retry_after"),
        "wrong value",
        "not to its class",
    ),
    ("obey", ("error.retry_after or 1", "error"), "wrong argument", "needs a number of seconds"),
    ("process_file", ("partial(file.process, line)", "line"), "not a task", "yield line"),
    ("total_amount", ("outcome.value", "outcome"), "crash", "Outcome(index=0, value="),
    ("bisect", ("> precision", "< precision"), "not close enough", "no probes"),
    ("pact", ("results +=", "results -="), "crash", "unsupported operand"),
    (
        "within_rate",
        ("get_running_loop()", "get_running_loop"),
        "wrong value",
        "`loop` is a function",
    ),
    ("ramp_up", ("[task() for", "[task for"), "not called", "each `task` is a task"),
]
WHOLE_JOBS = [
    (
        "within_budget",
        ("            slot.settle(tokens=summary.tokens)\n", ""),
        "too slow",
        "settle each slot",
    ),
    (
        "within_budget",
        ("text.tokens + api.longest_summary", "text.tokens"),
        "refused",
        "must first reserve",
    ),
    ("within_budget", (", per=60", ""), "refused", "This service counts 60 s"),
    (
        "within_budget",
        ("slot(tokens=most)", "slot(most)"),
        "wrong arguments",
        "`rates.slot(name=value, ...)`",
    ),
    (
        "within_budget",
        ("settle(tokens=summary", "settle(summary"),
        "wrong argument",
        "`tokens=450`",
    ),
    ("within_budget", ("        return summary\n", ""), "no result", "Every item is None"),
    (
        "learning",
        ("            ever_refused = True\n", ""),
        "wrong estimate",
        "became 10, instead of 6",
    ),
    (
        "learning",
        ("len(sent) - len(refused)", "len(refused)"),
        "wrong estimate",
        "3 accepted and 1 refused",
    ),
    ("learning", ("calls *= 2", "calls * 2"), "wrong estimate", "in the first round"),
    (
        "learning",
        ("elif ever_refused", "if ever_refused"),
        "wrong estimate",
        "became 4, instead of 3",
    ),
    (
        "learning",
        ("len(sent) - len(refused)", "sent - refused"),
        "crash",
        "`sent` is a list of tasks",
    ),
    ("send_invoices", (", key=invoice", ""), "done twice", "its own key"),
    ("send_invoices", (", fail_fast=False", ""), "error escaped", "`fail_fast=False`"),
    ("send_invoices", (", per=10", ""), "refused", "Without `per=`"),
    ("send_invoices", ("timeout=3", "timeout=0.5"), "no end", "Give a reply more time"),
    (
        "send_invoices",
        ("(Unavailable, QuotaExceeded, TimeoutError)", "Unavailable, TimeoutError"),
        "wrong arguments",
        "in one tuple",
    ),
    ("send_invoices", (" rate=rate,", ""), "refused", "never uses `rate`"),
]


@pytest.mark.parametrize("row", LESSONS + WHOLE_JOBS, ids=lambda row: f"{row[0]}-{row[2]}")
def test_a_mistake_gets_a_true_lead(row):
    exercise, pairs, cause, words = row
    verdict = SOLUTIONS[exercise].changed(*pairs)
    assert verdict.cause == cause, verdict.message
    assert words in verdict.message
    if cause != "not called" and words != "Call each task":
        assert not any(advice in verdict.message for advice in CALL_IT)


def test_a_pool_whose_workers_keep_the_results_is_not_blamed_for_losing_them():
    source = """
async def f(file, concurrency):
    amounts = []

    async def keep(line):
        amounts.append(await file.process(line))

    await pool((partial(keep, line) async for line in lines(file.chunks())), concurrency)
    return len(amounts)
"""
    verdict = answer("total_amount", source)
    assert verdict.cause == "wrong result"
    assert "does not keep" not in verdict.message


def test_a_reading_of_the_clock_is_the_same_on_every_run():
    verdict = SOLUTIONS["on_the_beat"].changed("return results", "return [due]")
    assert "returned [500002.0]" in verdict.message


def test_no_line_is_quoted_from_code_that_python_generated():
    message = SOLUTIONS["two_limits"].changed("12, per=10", "12 / 10").message
    assert message.endswith("long = Rate(12 / 10)")
