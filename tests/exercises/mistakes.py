"""Likely mistakes, and what each is told: the cause, and the ids of the finding and the hint."""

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

WORKERS = "*[worker() for _ in range(concurrency)]"
WRAPPED = "[partial(result_or_error, task) for task in tasks]"
STORING = """\
            try:
                results[index] = await task()
            except Exception as error:
                results[index] = error"""

# (exercise, a whole answer, cause, finding, hint)
ANSWERS = [
    ("with_pauses", PAUSED, "wait at the end", "wait-at-end", None),
    ("pact", PAUSED, "wait at the end", "wait-at-end", None),
    (
        "on_the_beat",
        AFTER_A_FULL_BATCH.format(wait="period", beside="period", after=0),
        "wait at the end",
        "wait-at-end",
        None,
    ),
    ("process_file", FILE_IN_BATCHES.format(last=""), "lost task", "no-call", None),
    ("total_amount", FILE_IN_BATCHES.format(last=""), "lost task", "no-call", None),
    (
        "total_amount",
        FILE_IN_BATCHES.format(
            last="total += sum(await asyncio.gather(*map(file.process, batch)))"
        ),
        "too slow",
        "too-slow",
        None,
    ),
    (
        "total_amount",
        SHARED_TOTAL.format(update="total += await file.process(line)"),
        "lost update",
        "returned",
        "hint-lost-update",
    ),
    (
        "largest_amount",
        SHARED_TOTAL.format(update="total = max(total, await file.process(line))"),
        "lost update",
        "returned",
        "hint-lost-update",
    ),
    (
        "total_amount",
        SHARED_TOTAL.format(update="total = await file.process(line) + total - 1"),
        "wrong result",
        "returned",
        "hint-look",
    ),
    ("tolerant_pool", TRY_AROUND_THE_LOOP, "worker ended", "worker-ended", "hint-move"),
    ("pool", SEMAPHORE_POOL, "should not have started", "not-wanted", None),
    (
        "open_search",
        "async def f(probe, high, precision):\n    while probe(high):\n        high *= 2",
        "no end",
        "endless",
        None,
    ),
    ("one_by_one", "def f(tasks):\n    return []", "missing async", "not-async", None),
    ("paced", "async def f(tasks):\n    return []", "wrong parameters", "wrong-parameters", None),
    ("make_tea", "async def f(brew):\n    return 'tea'", "missing drink", "drink-missing", None),
    (
        "make_tea",
        "async def f(brew):\n    yield await brew('tea')",
        "missing async",
        "not-async",
        "hint-line",
    ),
]

# The same, with pairs of a text in the printed solution and what is written instead.
CHANGES = [
    ("make_tea", ('"tea"', '"Tea"'), "wrong argument", "wrong-drink", "hint-look"),
    ("make_tea", ('brew("tea")', "brew"), "crash", "crash", None),
    (
        "make_tea",
        ("await brew", "asyncio.run(brew", '"tea")', '"tea"))'),
        "second event loop",
        "crash",
        "hint-look",
    ),
    (
        "in_order",
        ('await brew("tea")', 'asyncio.create_task(brew("tea"))'),
        "never awaited",
        "drink-not-ready",
        "hint-await",
    ),
    (
        "side_by_side",
        ("await asyncio.gather(", "(", 'brew("', 'await brew("'),
        "one after the other",
        "drink-mistimed",
        None,
    ),
    ("side_by_side", ('brew("', 'await brew("'), "crash", "crash", None),
    ("side_by_side", ("asyncio.gather", ""), "crash", "crash", None),
    (
        "delete_these",
        ("partial(api.delete_user, user)", "api.delete_user(user)"),
        "called too early",
        "crash",
        "hint-later",
    ),
    ("delete_these", ("user, user)", "user, users)"), "wrong argument", "wrong-user", "hint-look"),
    (
        "delete_these",
        ("in users", "in sorted(users)"),
        "order of results",
        "returned",
        "hint-look",
    ),
    (
        "who_failed",
        ("isinstance(result, Exception)", "not result"),
        "wrong result",
        "returned",
        None,
    ),
    (
        "one_by_one",
        ("results.append(await", "await results.append(await"),
        "crash",
        "crash",
        "hint-no-await",
    ),
    (
        "one_by_one",
        ("await task()", "await asyncio.create_task(task)"),
        "not called",
        "crash",
        "hint-call",
    ),
    (
        "one_by_one",
        ("await task()", "await asyncio.to_thread(task)"),
        "real wait",
        "slip-real-wait",
        None,
    ),
    ("one_by_one", ("for task", "async for task"), "needless async", "crash", "hint-no-async"),
    ("until_found", ("==", "is"), "should not have started", "not-wanted", "hint-look"),
    ("paced", ("position > 0", "any(results)"), "wait too short", "mistimed", "hint-look"),
    (
        "paced",
        ("async def", "import time\nasync def", "await asyncio.sleep", "time.sleep"),
        "blocking sleep",
        "blocking-sleep",
        "hint-look",
    ),
    (
        "in_batches",
        ("*calls,", "(task() for task in batch),"),
        "missing *",
        "crash",
        "hint-look",
    ),
    (
        "in_batches",
        (GATHER, "await asyncio.gather(task() for task in batch)"),
        "missing *",
        "crash",
        "hint-look",
    ),
    (
        "in_batches",
        ("[task() for task in batch]", "(await t() for t in batch)"),
        "crash",
        "crash",
        "hint-no-await",
    ),
    ("in_batches", (GATHER, f"[{GATHER}]"), "shape of results", "returned", "hint-look"),
    ("in_batches", (GATHER, "await asyncio.wait(calls)"), "crash", "crash", None),
    ("in_batches", (GATHER, "calls"), "lost task", "no-calls", None),
    ("grouped", ("groups.append(", "groups.extend("), "shape of results", "returned", "hint-look"),
    ("grouped", ("append(await ", "append("), "never awaited", "outlived", "hint-await"),
    ("ramp_up", ("size = 1", "size = 2"), "size of a batch", "batch-size", "hint-look"),
    ("on_the_beat", ("monotonic", "perf_counter"), "wrong clock", "mistimed", "hint-clock"),
    (
        "on_the_beat",
        ("due = time.monotonic() + period", "due += period"),
        "wait too short",
        "mistimed",
        None,
    ),
    (
        "on_the_beat",
        ("+ period", "+ 2 * period", "    return", "    time.perf_counter()\n    return"),
        "wait too long",
        "mistimed",
        "hint-look",
    ),
    (
        "all_or_nothing",
        ("errors.exceptions[0]", "errors"),
        "wrong error",
        "wrong-error",
        "hint-look",
    ),
    (
        "all_or_nothing",
        ("errors.exceptions[0]", "RuntimeError('no')"),
        "wrong error",
        "wrong-error",
        None,
    ),
    (
        "all_or_nothing",
        ("ExceptionGroup as", "ExceptionGroup('', [OSError()]) as"),
        "crash",
        "crash",
        None,
    ),
    (
        "pact",
        ("partial(result_or_error, task)", "lambda: result_or_error(task)"),
        "repeated task",
        "repeated",
        "hint-look",
    ),
    (
        "first_answer",
        ("await asyncio.gather(*others, return_exceptions=True)", "await asyncio.sleep(0.4)"),
        "wait at the end",
        "wait-at-end",
        None,
    ),
    (
        "pool",
        ("jobs = enumerate(tasks)", "jobs = list(enumerate(tasks))"),
        "repeated task",
        "own-iterators",
        "hint-look",
    ),
    (
        "pool",
        ("[results[index] for index in range(len(results))]", "[*results.values()]"),
        "order of results",
        "returned",
        None,
    ),
    (
        "tolerant_pool",
        ("except Exception", "except BaseException"),
        "cancellation ignored",
        "cancelled-went-on",
        "hint-class",
    ),
    (
        "tolerant_pool",
        ("except Exception", "except ServiceError"),
        "error escaped",
        "escaped",
        "hint-class",
    ),
    ("tolerant_pool", ("await task()", "await taks()"), "crash", "crash", "hint-look"),
    ("within_rate", NO_FINALLY, "deadlock", "deadlock", None),
    (
        "within_rate",
        (*NO_FINALLY, ", return_exceptions=True", ""),
        "slot not returned",
        "slot-kept",
        None,
    ),
    (
        "within_rate",
        ("slots.release", "slots.release()"),
        "called too early",
        "crash",
        "hint-later",
    ),
    (
        "within_rate",
        ("await slots.acquire()", "async with slots:\n            await slots.acquire()"),
        "deadlock",
        "deadlock",
        "hint-needless",
    ),
    (
        "within_rate",
        (RELEASE, "await asyncio.sleep(1)\n            slots.release()"),
        "wait at the end",
        "wait-at-end",
        None,
    ),
    (
        "within_rate",
        (RELEASE, "pass", "await slots.acquire()", f"await slots.acquire()\n        {RELEASE}"),
        "refused",
        "refused",
        "hint-move",
    ),
    ("shared_rate", ("rate.slot()", "Rate(calls).slot()"), "over the rate", "over-the-rate", None),
    ("shared_rate", ("rate.slot()", "rate"), "crash", "crash", "hint-look"),
    ("keep_trying", ("backoff *", "backoff / 2 *"), "wait too short", "attempt-wait", "hint-look"),
    ("keep_trying", (" * 2**failures", ""), "wait too short", "attempt-wait", None),
    ("keep_trying", ("2**failures", "(failures + 1)"), "wait too short", "attempt-wait", None),
    (
        "on_time",
        ("except TimeoutError", "except asyncio.CancelledError"),
        "gave up early",
        "attempts-made",
        "hint-class",
    ),
    ("obey", ("or 1", "or 2"), "wait too long", "attempt-wait", "hint-look"),
    ("obey", (" or 1", ""), "crash", "crash", "hint-look"),
    ("obey", ("except QuotaExceeded", "except Exception"), "crash", "crash", "hint-class"),
    ("process_file", ("lines(file.chunks())", "file.chunks()"), "not a line", "not-a-line", None),
    ("process_file", ("file.chunks()", "file.chunks"), "not called", "crash", "hint-call"),
    (
        "process_file",
        ("partial(file.process, line)", "file.process(line)"),
        "called too early",
        "crash",
        "hint-later",
    ),
    (
        "largest_amount",
        ("        nonlocal largest\n", ""),
        "missing nonlocal",
        "crash",
        "hint-nonlocal",
    ),
    ("largest_amount", ("release()", "release"), "not called", "deadlock", "hint-call"),
    ("total_amount", ("async with", "with"), "missing async", "crash", "hint-async"),
    ("total_amount", ("async for each", "for each"), "missing async", "crash", "hint-async"),
    (
        "bisect",
        ("(low + high) / 2", "low + high / 2"),
        "wrong direction",
        "probed-outside",
        "hint-look",
    ),
    (
        "bisect",
        ("(low + high) / 2", "(high - low) / 2"),
        "wrong direction",
        "probed-outside",
        "hint-look",
    ),
    ("bisect", ("/ 2", "// 2"), "repeated probe", "probed-again", "hint-look"),
    (
        "bisect",
        ("return low", "await probe(low)\n    return high"),
        "unsafe answer",
        "unsafe",
        "hint-look",
    ),
    ("open_search", ("low *= 2", "low += 1"), "too many probes", "too-many-probes", "hint-look"),
    (
        "paced",
        ("        results.append", "            results.append"),
        "lost task",
        "no-call",
        "hint-move",
    ),
    (
        "with_pauses",
        ("        calls =", "            calls =", "        results +=", "            results +="),
        "lost task",
        "no-call",
        "hint-move",
    ),
    (
        "all_or_nothing",
        ("[each.result() for each in running]", "running"),
        "not a result",
        "returned",
        None,
    ),
    ("all_or_nothing", ("group.create_task", "asyncio.create_task"), "crash", "crash", "hint-look"),
    (
        "all_or_nothing",
        ("group.create_task", "asyncio.create_task", "each.result()", "each.done()"),
        "work left running",
        "outlived",
        None,
    ),
    (
        "first_answer",
        ("    await asyncio.gather(*others", "        await asyncio.gather(each"),
        "not cancelled",
        "not-cancelled",
        None,
    ),
    ("ramp_up", ("len(results) + size]", "size]"), "no end", "endless", None),
    ("grouped", ("start + size", "size"), "lost task", "no-call", "hint-look"),
    ("pact", (WRAPPED, "partial(result_or_error, tasks)"), "crash", "crash", None),
    ("pact", (WRAPPED, "partial(result_or_error, tasks)()"), "crash", "crash", None),
    (
        "give_up_after",
        ("result_or_error(task) for task", "result_or_error(t()) for t"),
        "called too early",
        "crash",
        "hint-later",
    ),
    ("in_rounds", ("enumerate(rounds)", "rounds"), "crash", "crash", "hint-look"),
    (
        "one_by_one",
        ("results.append(await task())", "await task()\n        results.append(task)"),
        "not a result",
        "returned",
        "hint-line",
    ),
    ("first_answer", ("*others", "*tasks"), "crash", "crash", "hint-look"),
    ("delete_these", ("[partial", "[lambda: partial"), "not called", "crash", "hint-lambda"),
    (
        "grouped",
        (
            "start in range(0, len(tasks), size)",
            "n in range(len(tasks) // size + 1)",
            "start : start + size",
            "n * size : (n + 1) * size",
        ),
        "shape of results",
        "returned",
        "hint-look",
    ),
    (
        "grouped",
        ("start : start + size", "start * size : (start + 1) * size"),
        "lost task",
        "no-call",
        None,
    ),
    (
        "on_the_beat",
        ("due - time.monotonic()", "due"),
        "wait at the start",
        "mistimed",
        "hint-look",
    ),
    (
        "who_failed",
        ("result, Exception", "result, QuotaExceeded"),
        "wrong result",
        "returned",
        "hint-class",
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
        "returned",
        "hint-line",
    ),
    ("process_file", ("yield", "return"), "crash", "crash", "hint-line"),
    ("process_file", ("file.chunks()", "file"), "crash", "crash", "hint-look"),
    ("total_amount", ("stream(tasks(),", "stream(file,"), "crash", "crash", None),
    ("within_rate", ("1, slots.release", "slots.release, 1"), "crash", "crash", "hint-look"),
    (
        "on_time",
        ("raise TimeoutError", "return TimeoutError"),
        "swallowed error",
        "swallowed",
        "hint-line",
    ),
    ("on_time", ("raise TimeoutError", "raise"), "crash", "crash", None),
    (
        "largest_amount",
        ("        try:", "        await slots.acquire()\n        try:"),
        "deadlock",
        "deadlock",
        "hint-needless",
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
        "too-many",
        None,
    ),
    (
        "pool",
        ("group.create_task", "await group.create_task"),
        "too few at once",
        "one-worker",
        "hint-no-await",
    ),
    (
        "tolerant_pool",
        (WORKERS, "*[worker()] * concurrency"),
        "too few at once",
        "one-worker",
        "hint-once",
    ),
    ("tolerant_pool", (WORKERS, "worker()"), "too few at once", "one-worker", None),
    (
        "tolerant_pool",
        ("enumerate(tasks)", "iter(tasks)", "in jobs", "in enumerate(jobs)"),
        "lost results",
        "returned",
        None,
    ),
    (
        "pool",
        ("enumerate(tasks)", "iter(tasks)", "in jobs", "in enumerate(jobs)"),
        "lost results",
        "returned",
        None,
    ),
    ("tolerant_pool", ("results[index] = error", "return error"), "crash", "crash", None),
    ("tolerant_pool", ("results[index] = error", "continue"), "crash", "crash", None),
    (
        "tolerant_pool",
        (
            STORING,
            "            results[index] = await task()",
            WORKERS,
            "*[worker() for _ in range(concurrency)], return_exceptions=True",
        ),
        "crash",
        "crash",
        None,
    ),
    (
        "two_limits",
        ("long.slot(), short.slot()", "short.slot() and long.slot()"),
        "over the rate",
        "over-the-rate",
        "hint-comma",
    ),
    ("two_limits", ("12, per=10", "12 / 10"), "crash", "crash", None),
    ("two_limits", ("long.slot(), short", "short.slot(), short"), "crash", "crash", "hint-look"),
    ("make_tea", ('"tea"', "tea"), "crash", "crash", "hint-quotes"),
    (
        "side_by_side",
        ('brew("tea"), brew("coffee")', 'brew("tea", "coffee")'),
        "crash",
        "crash",
        None,
    ),
    (
        "side_by_side",
        ('brew("tea"), brew("coffee")', 'brew("tea") and brew("coffee")'),
        "missing drink",
        "drink-missing",
        "hint-comma",
    ),
    (
        "delete_these",
        ("partial(api.delete_user, user)", "partial(api.delete_user)"),
        "crash",
        "crash",
        None,
    ),
    (
        "who_failed",
        ("isinstance(result, Exception)", "result == Exception"),
        "wrong result",
        "returned",
        "hint-instance",
    ),
    ("who_failed", (", return_exceptions=True", ""), "error escaped", "escaped", "hint-argument"),
    ("who_failed", ("*calls", "*tasks"), "crash", "crash", "hint-look"),
    (
        "who_failed",
        ("failed.append(position)", "failed += position"),
        "crash",
        "crash",
        "hint-append",
    ),
    (
        "one_by_one",
        ("results.append(await task())", "results += await task()"),
        "wrong result",
        "returned",
        "hint-append",
    ),
    (
        "one_by_one",
        ("results.append(await task())", "results = results.append(await task())"),
        "crash",
        "crash",
        "hint-line",
    ),
    (
        "one_by_one",
        ("    return results", "        return results"),
        "lost task",
        "no-call",
        "hint-move",
    ),
    ("until_found", ("return position", "return task"), "not a result", "returned", "hint-look"),
    ("until_found", ("await task() ==", "task =="), "lost task", "no-calls", "hint-look"),
    ("paced", ("position > 0", "position >= 0"), "wait at the start", "mistimed", "hint-look"),
    ("paced", ("position, task in", "task, position in"), "crash", "crash", "hint-look"),
    (
        "in_batches",
        ("for task in batch", "for task in tasks"),
        "repeated task",
        "repeated",
        "hint-look",
    ),
    ("in_batches", ("[task() for", "[await task() for"), "crash", "crash", "hint-no-await"),
    (
        "in_batches",
        (GATHER, "[await call for call in calls]"),
        "too few at once",
        "too-few",
        None,
    ),
    (
        "on_the_beat",
        ("due = time.monotonic() + period", "due = time.monotonic + period"),
        "not called",
        "crash",
        "hint-call",
    ),
    ("all_or_nothing", ("each.result()", "each.result"), "not called", "returned", "hint-call"),
    ("all_or_nothing", ("errors.exceptions[0]", "errors[0]"), "crash", "crash", None),
    (
        "all_or_nothing",
        ("errors.exceptions[0]", "errors.exceptions"),
        "crash",
        "crash",
        "hint-look",
    ),
    ("all_or_nothing", ("group.create_task(task())", "task()"), "crash", "crash", None),
    ("pact", ("run_together(batch)", "run_together(*batch)"), "crash", "crash", "hint-look"),
    (
        "give_up_after",
        (">= max", "> max"),
        "should not have started",
        "not-wanted",
        "hint-look",
    ),
    ("pool", ("enumerate(tasks)", "tasks"), "crash", "crash", "hint-look"),
    (
        "pool",
        ("results[index] = await task()", "results[task] = await task()"),
        "crash",
        "crash",
        "hint-look",
    ),
    (
        "load_table",
        ("        await db.disconnect()", "        pass"),
        "connection left open",
        "left-open",
        None,
    ),
    (
        "tolerant_pool",
        ("results[index] = error", "results[index] = Exception"),
        "swallowed error",
        "returned",
        "hint-look",
    ),
    ("within_rate", ("await slots.acquire()", "pass"), "refused", "refused", None),
    (
        "within_rate",
        ("loop.call_later(1, slots.release)", "slots.release()"),
        "refused",
        "refused",
        None,
    ),
    ("two_limits", ("12, per=10", "10, per=12"), "needless wait", "needless-wait", None),
    ("keep_trying", ("2**failures", "2^failures"), "crash", "crash", None),
    ("obey", ("error.retry_after or 1", "QuotaExceeded.retry_after"), "crash", "crash", None),
    ("obey", ("error.retry_after or 1", "error"), "crash", "crash", None),
    ("process_file", ("partial(file.process, line)", "line"), "crash", "crash", None),
    ("total_amount", ("each.value", "each"), "crash", "crash", "hint-look"),
    ("bisect", ("> precision", "< precision"), "not close enough", "far-off", "hint-look"),
    ("pact", ("results +=", "results -="), "crash", "crash", "hint-line"),
    ("within_rate", ("get_running_loop()", "get_running_loop"), "not called", "crash", "hint-call"),
    ("ramp_up", ("[task() for", "[task for"), "not called", "crash", "hint-call"),
    (
        "within_budget",
        ("            slot.settle(tokens=summary.tokens)\n", ""),
        "too slow",
        "too-slow",
        None,
    ),
    (
        "within_budget",
        ("text.tokens + api.longest_summary", "text.tokens"),
        "refused",
        "refused",
        None,
    ),
    ("within_budget", (", per=60", ""), "refused", "refused", None),
    ("within_budget", ("slot(tokens=most)", "slot(most)"), "crash", "crash", None),
    ("within_budget", ("settle(tokens=summary", "settle(summary"), "crash", "crash", None),
    ("within_budget", ("        return summary\n", ""), "no result", "returned", "hint-return"),
    (
        "learning",
        ("            ever_refused = True\n", ""),
        "wrong estimate",
        "wrong-estimate",
        None,
    ),
    (
        "learning",
        ("len(sent) - len(refused)", "len(refused)"),
        "wrong estimate",
        "wrong-estimate",
        None,
    ),
    ("learning", ("calls *= 2", "calls * 2"), "wrong estimate", "wrong-estimate", "hint-line"),
    (
        "learning",
        ("elif ever_refused", "if ever_refused"),
        "wrong estimate",
        "wrong-estimate",
        "hint-line",
    ),
    ("learning", ("len(sent) - len(refused)", "sent - refused"), "crash", "crash", None),
    ("send_invoices", (", key=invoice", ""), "done twice", "done-twice", "hint-argument"),
    ("send_invoices", (", fail_fast=False", ""), "error escaped", "escaped", "hint-argument"),
    ("send_invoices", (", per=10", ""), "refused", "refused", "hint-argument"),
    ("send_invoices", ("3 * 2", "0.5"), "no end", "endless", None),
    (
        "send_invoices",
        ("(Unavailable, QuotaExceeded, TimeoutError)", "Unavailable, TimeoutError"),
        "crash",
        "crash",
        "hint-look",
    ),
    ("send_invoices", (" rate=rate,", ""), "refused", "refused", "hint-argument"),
    (
        "pool",
        ("= enumerate(tasks)", "= iter(tasks)", "in jobs", "in enumerate(jobs)"),
        "not shared",
        "returned",
        "hint-shared",
    ),
    ("pool", ("range(concurrency)", "tasks"), "too many at once", "too-many", "hint-look"),
    (
        "within_rate",
        ("await slots.acquire()", "async with slots:\n            pass"),
        "slot returned early",
        "refused",
        "hint-acquire",
    ),
    (
        "read_all",
        ("with lock", "with asyncio.Lock()"),
        "not shared",
        "needless-log-in",
        "hint-shared",
    ),
    ("read_all", ("if token == used", "if used"), "needless log-in", "needless-log-in", None),
    ("all_customers", ('f"Bearer', '"Bearer'), "error escaped", "escaped", "hint-f"),
    (
        "all_customers",
        ("client.get(path)", "client.get(path).raise_for_status()"),
        "never awaited",
        "crash",
        "hint-await-brackets",
    ),
    ("email_one", ('f"email-{customer}"', '"email-7"'), "error escaped", "escaped", None),
    ("email_one", ("max(wait,", "min(wait,"), "wait too short", "attempt-wait", "hint-look"),
    (
        "email_one",
        ("            pass", "            wait = 0"),
        "wait too short",
        "attempt-wait",
        None,
    ),
    ("email_one", ("< 500", "<= 500"), "gave up early", "gave-up", "hint-look"),
    ("email_one", ("range(8)", "range(9)"), "too many attempts", "over-the-attempts", "hint-look"),
    (
        "email_everyone",
        ("await asyncio.sleep", "asyncio.sleep"),
        "never awaited",
        "never-ran",
        "hint-await",
    ),
    ("email_everyone", ("finally:", "else:"), "deadlock", "deadlock", None),
    ("whole_lines", ("if rest:\n        ", ""), "wrong result", "returned", "hint-condition"),
    (
        "who_failed",
        ("isinstance(result, Exception)", "type(result) == Exception"),
        "wrong result",
        "returned",
        "hint-instance",
    ),
]
