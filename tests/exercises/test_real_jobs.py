"""Exercises whose services the oracle lacks: each fault alone, and other right answers."""

import asyncio
from functools import partial

import httpx2
import pytest
from exercises.answers import changed, without_hints
from pseudo import english_in, pseudo_language

from pact_lesson import Rate, Retry, http_status, pool, with_limits
from pact_lesson.exercises import check

SLOT = "loop.call_later(1, slots.release)"
RETRIED = "reply.status_code != 429 and reply.status_code < 500"
FAULTS = {
    "email_everyone": [
        (SLOT, "slots.release()", "refused"),
        (SLOT, "loop.call_later(6, slots.release)", "too slow"),
        ("headers=headers", 'headers={"Idempotency-Key": str(uuid.uuid4())}', "done twice"),
        (RETRIED, "reply.status_code == 200", "retried needlessly"),
        ("await asyncio.sleep", "time.sleep", "blocking sleep"),
        (
            'raise RuntimeError(f"{path} failed 8 times")',
            "return httpx2.Response(422)",
            "swallowed error",
        ),
        ('in page["customers"]]', 'in page["customers"] if page["next"]]', "lost task"),
        (
            "count = await email(customer)\n            sent += count",
            "sent += await email(customer)",
            "wrong result",
        ),
    ],
    "email_one": [
        (", headers=headers", "", "done twice"),
        ("Retry-After", "Retry", "wait too short"),
        (RETRIED, "reply.status_code == 200", "retried needlessly"),
        ('raise RuntimeError("too many attempts")', "return False", "swallowed error"),
        ("reply.raise_for_status()", "pass", "swallowed error"),
        ("except httpx2.TransportError", "except KeyError", "gave up early"),
    ],
    "all_customers": [
        ("while path is not None", "if path is not None", "lost task"),
        ('f"Bearer {key}"', '"Bearer red"', "error escaped"),
        ('customer["id"]', "customer", "wrong result"),
    ],
    "read_all": [
        ("if token == used", "if True", "needless log-in"),
        ("async with lock", "if True", "needless log-in"),
        (
            "return await mail.read(letter, used)",
            "async with lock:\n                    return await mail.read(letter, token)",
            "too slow",
        ),
    ],
    "crawl": [
        ("queue.task_done()", "pass", "deadlock"),
        ("range(concurrency)", "range(1)", "too slow"),
        ("seen = {0}", "seen = set()", "repeated task"),
    ],
    "whole_lines": [
        ("if rest:", "if False:", "wrong result"),
        ("rest + chunk", "chunk", "wrong result"),
        ("piece.decode()", "piece.decode().strip()", "wrong result"),
    ],
    "only_the_quota": [
        ('"QUOTA_EXCEEDED" in str(error)', "True", "retried needlessly"),
        ("fail_fast=False", "fail_fast=True", "error escaped"),
        ("tasks, 5", "tasks, 50", "too many at once"),
        ("tasks, 5", "tasks, 1", "too few at once"),
        ("attempts=10", "attempts=11", "too many attempts"),
    ],
    "shared_rate": [
        (
            "results.append(await task())",
            "call = task()\n            results.append(await call)",
            "over the rate",
        ),
    ],
}


@pytest.mark.parametrize(
    ("name", "right", "wrong", "cause"), [(n, *row) for n, rows in FAULTS.items() for row in rows]
)
def test_each_fault_alone_is_seen(name, right, wrong, cause):
    with without_hints():
        verdict = changed(name, right, wrong)
    assert verdict.cause == cause
    with pseudo_language():
        assert not english_in(" ".join(map(str, verdict.finding.texts)))


def test_the_review_can_be_answered_with_the_library():
    def should_retry(error):
        return isinstance(error, httpx2.TransportError) or http_status(429, 503, 504)(error)

    async def answer(client, key):
        limits = {"rate": Rate(10, spread=True), "retry": Retry(should_retry, attempts=10)}

        async def call(method, path):
            headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": path}
            reply = await client.request(method, path, headers=headers, timeout=3)
            return None if reply.status_code == 422 else reply.raise_for_status().json()

        tasks, page = [], {"next": "/customers"}
        while page["next"]:
            page = await with_limits(partial(call, "GET", page["next"]), **limits)
            tasks += [
                partial(call, "POST", f"/customers/{c['id']}/email") for c in page["customers"]
            ]
        return sum(map(bool, await pool(tasks, 20, **limits)))

    assert check("email_everyone", answer).passed


def test_the_log_in_can_be_shared_without_a_lock():
    async def answer(mail, concurrency):
        latest = asyncio.create_task(mail.log_in())

        async def read(letter):
            nonlocal latest
            while True:
                used = latest
                try:
                    return await mail.read(letter, await used)
                except PermissionError:
                    latest = asyncio.create_task(mail.log_in()) if latest is used else latest

        await latest
        return await pool([partial(read, letter) for letter in mail.letters], concurrency)

    assert check("read_all", answer).passed
