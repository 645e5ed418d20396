"""Answers to which a verdict could easily say something false, or point at an innocent line."""

import pytest
from exercises.answers import RIGHT, answer, changed, function_in
from helpers import prose

from pact_lesson.exercises import check, ideas
from pact_lesson.exercises.lessons import catalog, skeleton_lines

WITHIN_RATE = "loop.call_later(1, slots.release)"
ALL_PARTS = """
async def f(jobs, concurrency):
    slots = asyncio.Semaphore(concurrency + len(jobs))

    async def call(task):
        async with slots:
            return await task()

    async def run(job):
        async with slots:
            return await asyncio.gather(*[call(task) for task in job])

    return await asyncio.gather(*[run(job) for job in jobs])
"""


def quoted(verdict):
    findings = filter(None, (verdict.finding, verdict.hint))
    return [place.code().strip() for finding in findings for place in finding.places]


def ids(verdict):
    return {text.id for text in verdict.finding.texts}


def test_a_key_on_the_shared_client_fails_when_calls_run_together():
    verdict = changed(
        "email_one",
        *("    headers = {", "    client.headers.update({"),
        *('}"}', '}"})'),
        *(", headers=headers", ""),
    )
    assert (verdict.cause, verdict.idea) == ("lost task", ideas.SHARED_CLIENT)


def test_slots_must_come_back_and_no_hint_says_to_keep_them():
    assert "`acquire`" not in answer("all_parts", ALL_PARTS).message
    kept = ALL_PARTS.replace(
        "async with slots:\n            return await asyncio",
        "await slots.acquire()\n        return await asyncio",
    )
    assert answer("all_parts", kept).cause == "slot not returned"


def test_a_token_that_is_read_once_fails_on_a_second_expiry():
    verdict = changed(
        "read_all",
        *("while True:\n            used = token", "used = token\n        while True:"),
        *("read(letter, used)", "read(letter, token)"),
    )
    assert quoted(verdict) == ["used = token"]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (
            "within_rate",
            (
                *(WITHIN_RATE, "asyncio.create_task(later())"),
                "    async def call",
                "    async def later():\n        await asyncio.sleep(1)\n"
                "        slots.release()\n\n    async def call",
            ),
        ),
        (
            "pact",
            (
                "    if not fail_fast:\n"
                "        tasks = [partial(result_or_error, task) for task in tasks]\n",
                "",
                "await run_together(batch)",
                "await (run_together(batch) if fail_fast else "
                "asyncio.gather(*[task() for task in batch], return_exceptions=True))",
            ),
        ),
        ("email_one", ("2**failures", "2**failures * random.uniform(0.5, 1.5)")),
        ("email_one", ("2**failures", "2**failures + random.random()")),
    ],
)
def test_what_the_statement_and_the_lessons_allow_passes(name, change):
    verdict = changed(name, *change)
    assert verdict.passed, verdict.message


@pytest.mark.parametrize("wait", ["0.25 * 2**failures", "2**failures", "0.5", "failures + 0.5"])
def test_jitter_is_no_excuse_for_other_waits(wait):
    assert changed("email_one", "0.5 * 2**failures", wait).finding.id == "attempt-wait"


def body(parameters, *lines):
    return f"async def f({parameters}):\n" + "".join(f"    {line}\n" for line in lines)


GATHER = "return await asyncio.gather"
BELIEFS = [
    (
        ideas.AWAIT_GOES_OUTSIDE,
        "side_by_side",
        body("brew", f'{GATHER}(await brew("tea"), await brew("coffee"))'),
    ),
    (
        ideas.AWAIT_GOES_OUTSIDE,
        "delete_everyone",
        body(
            "api", "calls = [await api.delete_user(u) for u in api.remaining]", f"{GATHER}(*calls)"
        ),
    ),
    (ideas.CALL_ONLY_MAKES_A_COROUTINE, "make_tea", body("brew", 'return brew("tea").result()')),
    (
        ideas.CALL_ONLY_MAKES_A_COROUTINE,
        "in_order",
        body("brew", 'a = brew("tea")', 'b = await brew("coffee")', "return [await a, b]"),
    ),
    (
        ideas.AWAITS_DO_NOT_OVERLAP,
        "side_by_side",
        body("brew", 'a, b = brew("tea"), brew("coffee")', "return [await a, await b]"),
    ),
    (
        ideas.FAILURE_STOPS_NO_OTHER,
        "all_or_nothing",
        body(
            "tasks",
            *("try:", "    async with asyncio.TaskGroup():"),
            f"        {GATHER}(*[task() for task in tasks])",
            *("except ExceptionGroup as errors:", "    raise errors.exceptions[0]"),
        ),
    ),
    (
        ideas.BAD_STATUS_RAISES_NOTHING,
        "email_one",
        body(
            "client, customer",
            *("try:", '    await client.post(f"/customers/{customer}/email")', "    return True"),
            *("except httpx2.HTTPStatusError:", "    return False"),
        ),
    ),
    (
        ideas.BAD_STATUS_RAISES_NOTHING,
        "all_customers",
        body("client, key", 'return (await client.get("/customers")).json()["customers"]'),
    ),
    (ideas.GATHER_NEEDS_A_STAR, "in_batches", RIGHT["in_batches"].replace("*calls", "calls")),
    (ideas.TASK_IS_A_FUNCTION, "who_failed", body("tasks", f"{GATHER}(*tasks)")),
    (ideas.LOOP_IS_RUNNING, "make_tea", body("brew", 'asyncio.run(brew("tea"))', "return 1")),
    (ideas.SLEEP_BLOCKS, "paced", body("tasks, gap", "time.sleep(gap)")),
    (ideas.STARTING_IS_NOT_WAITING, "make_tea", body("brew", 'asyncio.create_task(brew("tea"))')),
    (
        ideas.TASKS_START_BY_THEMSELVES,
        "one_by_one",
        body("tasks", "return [await t for t in [asyncio.create_task(t()) for t in tasks]]"),
    ),
    (
        ideas.COROUTINE_RUNS_ONCE,
        "keep_trying",
        RIGHT["keep_trying"]
        .replace("task()", "call")
        .replace("    for ", "    call = task()\n    for "),
    ),
    (
        ideas.SEMAPHORE_IS_NOT_A_RATE,
        "within_rate",
        RIGHT["within_rate"].replace(WITHIN_RATE, "slots.release()"),
    ),
    (
        ideas.LIMIT_MUST_BE_SHARED,
        "pool",
        body(
            "tasks, concurrency",
            *("async def call(task):", "    async with asyncio.Semaphore(concurrency):"),
            *("        return await task()", f"{GATHER}(*map(call, tasks))"),
        ),
    ),
    (
        ideas.ERRORS_ARE_RAISED,
        "delete_everyone",
        body("api", f"{GATHER}(*map(api.delete_user, api.remaining))"),
    ),
    (
        ideas.CANCELLING_ONLY_ASKS,
        "first_answer",
        RIGHT["first_answer"].replace("await asyncio.gather(*others, return_exceptions=True)", ""),
    ),
    (
        ideas.LAMBDA_READS_LATE,
        "delete_these",
        RIGHT["delete_these"].replace(
            "partial(api.delete_user, user)", "lambda: api.delete_user(user)"
        ),
    ),
]


@pytest.mark.parametrize(("idea", "name", "source"), BELIEFS, ids=[row[1] for row in BELIEFS])
def test_a_wrong_belief_is_named_once(idea, name, source):
    verdict = answer(name, source)
    assert verdict.idea == idea, verdict.message
    assert verdict.message.count(str(idea.explanation)) == 1
    assert "<function>" not in verdict.message


@pytest.mark.parametrize(
    "idea", [each for each in vars(ideas).values() if isinstance(each, ideas.Idea)], ids=str
)
def test_an_idea_links_to_a_heading_that_its_lesson_has(idea):
    assert prose(idea.lesson).splitlines().count(idea.heading) == 1


def test_a_user_who_does_not_exist_is_not_said_to_be_no_number():
    assert changed("delete_everyone", "api.remaining", "range(12)").finding.id == "no-such-user"


def test_a_service_of_its_own_is_named():
    own = "    from pact_lesson import DeleteUsers\n    api = DeleteUsers(12)\n    calls ="
    verdict = changed("delete_everyone", "    calls =", own)
    assert "argument-unused" in ids(verdict)
    assert quoted(verdict) == ["api = DeleteUsers(12)"]


def test_a_connection_of_its_own_is_an_attempt():
    source = body(
        "client, key",
        "from pact_lesson.practice import connect",
        *("async with connect() as client:", '    return await client.get("/customers")'),
    )
    verdict = answer("all_customers", source)
    assert (verdict.cause, "argument-unused" in ids(verdict)) == ("real wait", True)


@pytest.mark.parametrize(
    ("name", "change", "allowed"),
    [
        ("within_rate", (WITHIN_RATE, "slots.release()"), "slots.release()"),
        ("within_rate", ("later(1,", "later(0.1,"), "loop.call_later(0.1, slots.release)"),
        (
            "with_pauses",
            ("(interval)", "(number * interval)"),
            "await asyncio.sleep(number * interval)",
        ),
        ("with_pauses", ("number > 0", "number < len(batch) - 1"), "if number < len(batch) - 1:"),
        ("pool", ("results[index] =", "results[index + 1] ="), "results[index + 1] = await task()"),
        (
            "who_failed",
            ("await asyncio.gather(*calls, return_exceptions=True)", "None"),
            "results = None",
        ),
    ],
)
def test_no_line_is_quoted_but_the_wrong_one(name, change, allowed):
    verdict = changed(name, *change)
    assert not verdict.passed
    assert set(quoted(verdict)) <= {allowed}


def test_the_skeletons_lines_are_known():
    assert "    loop = asyncio.get_running_loop()" in skeleton_lines(catalog()["within_rate"])


KEY = '        headers = {"Idempotency-Key": path}\n'
PAGES = RIGHT["email_everyone"].partition('    path = "/customers"\n')[2].partition("\n\n")[0]
REVIEW = {
    "blocking sleep": ("await asyncio.sleep", "time.sleep"),
    "refused": (WITHIN_RATE, "slots.release()"),
    "not shared": (KEY, "", "headers=headers", 'headers={"Idempotency-Key": str(uuid.uuid4())}'),
    "retried needlessly": ("!= 429 and reply.status_code < 500", "== 200"),
    "lost update": (
        "count = await email(customer)\n            sent += count",
        "sent += await email(customer)",
    ),
    "lost task": (
        PAGES,
        '    page = (await call("GET", path)).json()\n'
        '    while page["next"] is not None:\n'
        '        customers += [customer["id"] for customer in page["customers"]]\n'
        '        page = (await call("GET", page["next"])).json()',
    ),
    "swallowed error": (
        *('raise RuntimeError(f"{path} failed 8 times")', "return None"),
        *("if reply.status_code == 422", "if reply is None or reply.status_code == 422"),
    ),
}


@pytest.mark.parametrize("cause", REVIEW)
def test_the_review_with_one_fault_left_quotes_no_line_that_is_right(cause):
    verdict = changed("email_everyone", *REVIEW[cause])
    assert verdict.cause == cause
    assert not {*quoted(verdict)} & {line.strip() for line in RIGHT["email_everyone"].splitlines()}


@pytest.mark.parametrize("wrap", ["await {}", "await asyncio.create_task({})"])
def test_an_answer_that_exits_gets_a_verdict(wrap):
    source = body(
        "brew", "import sys", "async def leave():", "    sys.exit(1)", wrap.format("leave()")
    )
    verdict = check("make_tea", function_in(source))
    assert (verdict.cause, quoted(verdict)) == ("ended the program", ["sys.exit(1)"])


def test_a_loop_that_keeps_calling_is_not_quoted_and_its_call_is_named():
    verdict = changed("all_customers", "get(path)", 'get("/customers")', '["id"]', "")
    assert (quoted(verdict), "same-call" in ids(verdict)) == ([], True)


def test_an_error_of_our_own_choice_is_not_asked_for():
    verdict = changed("email_one", '    raise RuntimeError("too many attempts")\n', "")
    assert "RuntimeError" not in verdict.message
    assert verdict.cause == "swallowed error"


def test_tasks_that_were_waited_for_are_not_told_to_be_awaited():
    verdict = changed("all_or_nothing", "[each.result() for each in running]", "running")
    assert verdict.idea == ideas.TASK_IS_NOT_ITS_RESULT


def test_a_wrong_idea_gets_its_line_even_beside_a_second_mistake():
    verdict = changed(
        "add_up",
        *("amount = await task()\n        total += amount", "total += await task()"),
        *("    return total", "    return total if tasks else None"),
        *("for task in tasks]", "for task in tasks[:5]]"),
    )
    assert (verdict.idea, quoted(verdict)) == (ideas.UPDATE_GETS_LOST, ["total += await task()"])


def test_an_await_that_passes_one_case_by_slowing_everything_down_is_no_hint():
    verdict = changed(
        "email_everyone",
        *("            await slots.acquire()\n", ""),
        *(KEY, f"{KEY}        await slots.acquire()\n"),
    )
    assert set(quoted(verdict)) <= {"await slots.acquire()"}


def test_dicts_in_place_of_numbers_are_no_matter_of_brackets():
    verdict = changed("all_customers", 'customer["id"] for', "customer for")
    assert "results-type" in ids(verdict)


@pytest.mark.parametrize(
    ("name", "change", "cause", "never_said"),
    [
        ("retry_loop", ("max(wait, seconds_to_wait(reply))", "0"), "wait too short", "200"),
        ("retry_loop", ("seconds_to_wait(reply)", "0"), "wait too short", "200"),
        ("retry_loop", ("< 500", "< 300"), "retried needlessly", "wait"),
        ("add_note", ("is_success", "is_success()"), "crash", "partial"),
        ("add_note", ("json=", "params="), "wrong argument", "201"),
        ("with_a_key", ("headers=headers", "json=headers"), "wrong argument", "more than once"),
        ("with_a_key", ('{customer}"}', '"}'), "wrong argument", "more than once"),
        ("with_a_key", ("{customer}/email", "7/email"), "wrong argument", "no call"),
        ("all_customers", ("reply.raise_for_status()", "pass"), "crash", "partial"),
        ("my_limit", ("reply.raise_for_status()", "pass"), "crash", "partial"),
        ("with_statuses", ("httpx2.Response(next(coming))", "503"), "wrong result", "`await`"),
        ("email_and_note", (", flush=True", ""), "not flushed", "Where it happened"),
        (
            "carefully",
            (
                "until_answered(partial(in_a_slot, slots,",
                "in_a_slot(slots, partial(until_answered,",
            ),
            "over the rate",
            "gave up",
        ),
    ],
)
def test_a_small_steps_mistake_gets_its_own_cause(name, change, cause, never_said):
    verdict = changed(name, *change)
    assert (verdict.cause, never_said in verdict.message) == (cause, False), verdict.message


def test_a_key_made_from_chance_is_not_called_a_function_that_is_needed_later():
    verdict = changed("with_a_key", '{customer}"}', '{customer}-{time.time()}"}')
    assert verdict.cause == "done twice"


def test_a_mistake_in_a_finally_block_is_not_blamed_on_the_line_in_its_try():
    verdict = changed(
        "email_and_note",
        "await job.email(customer)\n",
        "try:\n            await job.email(customer)\n        finally:\n    ",
    )
    assert verdict.cause == "wrong file"
    assert "await job.email(customer)" not in quoted(verdict)


def test_a_bad_status_is_not_given_the_class_of_an_error_that_nothing_raised():
    verdict = changed("retry_loop", "range(8)", "range(2)")
    assert "503" in verdict.message and "ServiceError" not in verdict.message


def test_a_refusal_that_was_never_tried_again_is_named_as_such():
    verdict = changed("with_the_library", ", retry=Retry(QuotaExceeded, attempts=10)", "")
    assert "never tried a refused call again" in verdict.message


def test_two_edits_that_pass_by_chance_do_not_claim_that_an_await_is_missing():
    verdict = changed(
        "read_together",
        *(
            "        async with lock:\n            if token",
            "        if True:\n            if token",
        ),
        *("        return await mail", "        async with lock:\n            return await mail"),
    )
    assert (verdict.cause, verdict.idea) == ("needless log-in", None)


def test_one_worker_is_not_told_to_make_asyncio_tasks():
    verdict = changed("email_everyone", "for _ in range(10)", "for _ in range(1)")
    assert verdict.cause == "too slow" and verdict.idea is None
