"""Likely mistakes, and what each is told."""

import pytest
from exercises.printed import SOLUTIONS, answer

AFTER_A_FULL_BATCH = """
async def f(tasks, concurrency, {wait}, fail_fast=True):
    results = []
    for batch in split_into_batches(tasks, concurrency):
        rest = asyncio.create_task(asyncio.sleep({beside} if len(batch) == concurrency else 0))
        results += await asyncio.gather(*(task() for task in batch))
        await rest
        if len(batch) == concurrency:
            await asyncio.sleep({after})
    return results
"""
FILE_IN_BATCHES = """
async def f(file, concurrency):
    batch, total = [], 0
    async for line in lines(file.chunks()):
        batch.append(line)
        if len(batch) == concurrency:
            total += sum(await asyncio.gather(*map(file.process, batch)))
            batch = []
    {last}
    return total
"""
SHARED_TOTAL = """
async def f(file, concurrency):
    total = 0

    async def add(line):
        nonlocal total
        {update}

    await pool((partial(add, line) async for line in lines(file.chunks())), concurrency)
    return total
"""
TRY_AROUND_THE_LOOP = """
async def f(tasks, concurrency):
    jobs, results = enumerate(tasks), {}

    async def worker():
        try:
            for index, task in jobs:
                results[index] = await task()
        except Exception as error:
            results[index] = error

    await asyncio.gather(*[worker() for _ in range(concurrency)])
    return [results[index] for index in range(len(results))]
"""
SEMAPHORE_POOL = """
async def f(tasks, concurrency):
    places = asyncio.Semaphore(concurrency)

    async def run(task):
        async with places:
            return await task()

    try:
        async with asyncio.TaskGroup() as group:
            running = [group.create_task(run(task)) for task in tasks]
    except ExceptionGroup as errors:
        raise errors.exceptions[0]
    return [each.result() for each in running]
"""
PAUSED = AFTER_A_FULL_BATCH.format(wait="interval", beside=0, after="interval")
RELEASE = "loop.call_later(1, slots.release)"
NO_FINALLY = (
    "return await task()\n        finally:",
    f"result = await task()\n            {RELEASE}\n            return result\n        finally:",
    f"finally:\n            {RELEASE}",
    "finally:\n            pass",
)
GATHER = "await asyncio.gather(*calls, return_exceptions=True)"

# (exercise, a whole answer, cause, words of the message)
ANSWERS = [
    ("with_pauses", PAUSED, "wait at the end", "nothing left to start"),
    ("pact", PAUSED, "wait at the end", "nothing left to start"),
    (
        "on_the_beat",
        AFTER_A_FULL_BATCH.format(wait="period", beside="period", after=0),
        "wait at the end",
        "nothing left to start",
    ),
    ("process_file", FILE_IN_BATCHES.format(last=""), "lost task", "no call for line 6"),
    ("total_amount", FILE_IN_BATCHES.format(last=""), "lost task", "no call for line 6"),
    (
        "total_amount",
        FILE_IN_BATCHES.format(
            last="total += sum(await asyncio.gather(*map(file.process, batch)))"
        ),
        "too slow",
        "can be done in",
    ),
    (
        "total_amount",
        SHARED_TOTAL.format(update="total += await file.process(line)"),
        "lost update",
        "line 6: total += await",
    ),
    (
        "largest_amount",
        SHARED_TOTAL.format(update="total = max(total, await file.process(line))"),
        "lost update",
        "line 6: total = max",
    ),
    (
        "total_amount",
        SHARED_TOTAL.format(update="total = await file.process(line) + total - 1"),
        "wrong result",
        "instead of",
    ),
    ("tolerant_pool", TRY_AROUND_THE_LOOP, "worker ended", "its worker never took another"),
    ("pool", SEMAPHORE_POOL, "should not have started", "must not give its slot"),
    (
        "open_search",
        "async def f(probe, high, precision):\n    while probe(high):\n        high *= 2",
        "never awaited",
        "Write `await probe(high)`.\n  in f, line 2",
    ),
    ("one_by_one", "def f(tasks):\n    return []", "missing async", "line 1: def f"),
    ("paced", "async def f(tasks):\n    return []", "wrong parameters", "`gap`"),
    ("make_tea", "async def f(brew):\n    return 'tea'", "missing drink", "never brewed"),
    ("make_tea", "async def f(brew):\n    yield await brew('tea')", "not awaitable", "`yield`"),
]

# (exercise, pairs of a text in its solution and what is written instead, cause, words)
CHANGES = [
    ("make_tea", ('"tea"', '"Tea"'), "wrong argument", "needs 'tea'"),
    ("make_tea", ('brew("tea")', "brew"), "not called", "drink = await brew"),
    (
        "make_tea",
        ("await brew", "asyncio.run(brew", '"tea")', '"tea"))'),
        "second event loop",
        "Use",
    ),
    (
        "in_order",
        ('await brew("tea")', 'asyncio.create_task(brew("tea"))'),
        "never awaited",
        "Task",
    ),
    (
        "side_by_side",
        ("await asyncio.gather(", "(", 'brew("', 'await brew("'),
        "one after the other",
        "the coffee started at 3.00 s",
    ),
    ("side_by_side", ('brew("', 'await brew("'), "not awaitable", "was given 'tea'"),
    ("side_by_side", ("asyncio.gather", ""), "not awaitable", "asyncio.gather(*coroutines)"),
    (
        "delete_these",
        ("partial(api.delete_user, user)", "api.delete_user(user)"),
        "called too early",
        "line 3: tasks = [api.delete_user(user)",
    ),
    ("delete_these", ("user, user)", "user, users)"), "wrong argument", "[4, 1, 6]. It needs"),
    ("delete_these", ("in users", "in sorted(users)"), "order of results", "[1, 4, 6]"),
    (
        "who_failed",
        ("isinstance(result, Exception)", "not result"),
        "wrong result",
        "instead of [2]",
    ),
    (
        "one_by_one",
        ("results.append(await", "await results.append(await"),
        "not awaitable",
        "Remove",
    ),
    (
        "one_by_one",
        ("await task()", "await asyncio.create_task(task)"),
        "not called",
        "create_task",
    ),
    ("one_by_one", ("await task()", "await asyncio.to_thread(task)"), "real wait", "to_thread"),
    ("one_by_one", ("for task", "async for task"), "needless async", "plain `for`"),
    ("until_found", ("==", "is"), "should not have started", "wanted=['fig']"),
    ("paced", ("position > 0", "any(results)"), "wait too short", "0 or None"),
    ("paced", ("await asyncio.sleep", "__import__('time').sleep"), "blocking sleep", "line 6"),
    ("in_batches", ("*calls,", "(task() for task in batch),"), "missing *", "line 6"),
    (
        "in_batches",
        (GATHER, "await asyncio.gather(task() for task in batch)"),
        "missing *",
        "line 6",
    ),
    (
        "in_batches",
        ("[task() for task in batch]", "(await t() for t in batch)"),
        "await in a generator",
        "line 5",
    ),
    ("in_batches", (GATHER, f"[{GATHER}]"), "shape of results", "one flat list"),
    ("in_batches", (GATHER, "await asyncio.wait(calls)"), "not a Task", "create_task"),
    ("in_batches", (GATHER, "calls"), "never awaited", "asyncio.gather(*...)"),
    ("grouped", ("groups.append(", "groups.extend("), "shape of results", "inner lists"),
    ("grouped", ("append(await ", "append("), "never awaited", "line 7"),
    (
        "ramp_up",
        ("size = 1", "size = 2"),
        "size of a batch",
        "the first batch started with 2 tasks",
    ),
    ("on_the_beat", ("monotonic", "perf_counter"), "wrong clock", "`time.perf_counter`"),
    (
        "on_the_beat",
        ("due = time.monotonic() + period", "due += period"),
        "wait too short",
        "period",
    ),
    (
        "on_the_beat",
        ("+ period", "+ 2 * period", "    return", "    time.perf_counter()\n    return"),
        "wait too long",
        "the second batch (tasks 3 and 4)",
    ),
    ("all_or_nothing", ("errors.exceptions[0]", "errors"), "wrong error", "ExceptionGroup"),
    (
        "all_or_nothing",
        ("errors.exceptions[0]", "RuntimeError('no')"),
        "wrong error",
        "RuntimeError",
    ),
    (
        "all_or_nothing",
        ("ExceptionGroup as", "ExceptionGroup('', [OSError()]) as"),
        "wrong except",
        "brackets",
    ),
    (
        "pact",
        ("partial(result_or_error, task)", "lambda: result_or_error(task)"),
        "repeated task",
        "task 6 was called 7 times",
    ),
    (
        "first_answer",
        ("await asyncio.gather(*others, return_exceptions=True)", "await asyncio.sleep(0.4)"),
        "wait at the end",
        "0.40 s",
    ),
    (
        "pool",
        ("jobs = enumerate(tasks)", "jobs = list(enumerate(tasks))"),
        "repeated task",
        "3 times",
    ),
    (
        "pool",
        ("[results[index] for index in range(len(results))]", "[*results.values()]"),
        "order of results",
        "order",
    ),
    (
        "tolerant_pool",
        ("except Exception", "except BaseException"),
        "cancellation ignored",
        "BaseException",
    ),
    (
        "tolerant_pool",
        ("except Exception", "except __import__('pact_lesson').ServiceError"),
        "wrong except",
        "OtherError",
    ),
    (
        "tolerant_pool",
        ("await task()", "await taks()"),
        "crash",
        "line 9: results[index] = await taks()",
    ),
    ("within_rate", NO_FINALLY, "slot not returned", "`finally`"),
    (
        "within_rate",
        (*NO_FINALLY, ", return_exceptions=True", ""),
        "slot not returned",
        "`finally`",
    ),
    ("within_rate", ("slots.release", "slots.release()"), "called too early", "slots.release())"),
    (
        "within_rate",
        ("await slots.acquire()", "async with slots:\n            await slots.acquire()"),
        "deadlock",
        "semaphore",
    ),
    (
        "within_rate",
        (RELEASE, "await asyncio.sleep(1)\n            slots.release()"),
        "wait at the end",
        "call_later",
    ),
    (
        "within_rate",
        (RELEASE, "pass", "await slots.acquire()", f"await slots.acquire()\n        {RELEASE}"),
        "refused",
        "longer than others to arrive",
    ),
    (
        "shared_rate",
        ("rate.slot()", "Rate(calls).slot()"),
        "over the rate",
        "separate Rate objects",
    ),
    ("shared_rate", ("rate.slot()", "rate"), "not a slot", "rate.slot()"),
    ("keep_trying", ("backoff *", "backoff / 2 *"), "wait too short", "attempt 2 was 0.25 s"),
    ("keep_trying", (" * 2**failures", ""), "wait too short", "attempt 3 was 0.50 s"),
    ("keep_trying", ("2**failures", "(failures + 1)"), "wait too short", "attempt 4"),
    ("on_time", ("except TimeoutError", "except asyncio.CancelledError"), "wrong except", "line 7"),
    ("obey", ("or 1", "or 2"), "wait too long", "2.00 s, instead of 1.00 s"),
    ("obey", (" or 1", ""), "wrong argument", "`asyncio.sleep` was given None"),
    ("obey", ("except QuotaExceeded", "except Exception"), "wrong except", "only QuotaExceeded"),
    ("process_file", ("lines(file.chunks())", "file.chunks()"), "not a line", "bytes"),
    ("process_file", ("file.chunks()", "file.chunks"), "not called", "line 3"),
    (
        "process_file",
        ("partial(file.process, line)", "file.process(line)"),
        "called too early",
        "line 4",
    ),
    ("largest_amount", ("        nonlocal largest\n", ""), "missing nonlocal", "nonlocal largest"),
    ("largest_amount", ("release()", "release"), "not called", "`slots.release()`"),
    ("total_amount", ("async with", "with"), "missing async", "`async with`"),
    ("total_amount", ("async for", "for"), "missing async", "`async for`"),
    ("bisect", ("(low + high) / 2", "low + high / 2"), "wrong midpoint", "only `high` is halved"),
    ("bisect", ("(low + high) / 2", "(high - low) / 2"), "wrong midpoint", "half of the distance"),
    ("bisect", ("/ 2", "// 2"), "wrong midpoint", "`//` rounds down"),
    ("bisect", ("return low", "await probe(low)\n    return high"), "unsafe answer", "fails"),
    ("open_search", ("low *= 2", "low += 1"), "too many probes", "are enough"),
]


def label(row):
    return f"{row[0]}-{row[2]}"


@pytest.mark.parametrize("row", ANSWERS, ids=label)
def test_a_wrong_answer_is_told_its_cause(row):
    exercise, source, cause, words = row
    verdict = answer(exercise, source)
    assert verdict.cause == cause, verdict.message
    assert words in verdict.message


@pytest.mark.parametrize("row", CHANGES, ids=label)
def test_a_slip_in_the_solution_is_told_its_cause(row):
    exercise, pairs, cause, words = row
    verdict = SOLUTIONS[exercise].changed(*pairs)
    assert verdict.cause == cause, verdict.message
    assert words in verdict.message
