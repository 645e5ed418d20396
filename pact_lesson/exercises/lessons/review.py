"""A colleague's job, with seven faults."""

import asyncio
from functools import partial
from typing import Any

import httpx2

from ...control import split_into_batches
from ...i18n import Message, say
from ...practice import PracticeAPI
from ...practice.shop import CUSTOMERS_ON_A_PAGE
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding
from ..rules import calls, delivery, limits, outcome
from ..shop_cases import (
    BAD,
    CUSTOMERS,
    HOPELESS,
    OUTAGE,
    SLOW,
    page_names,
    so_many_customers,
)


async def _email_everyone(client: httpx2.AsyncClient, key: str) -> int:
    client.headers["Authorization"] = f"Bearer {key}"
    slots = asyncio.Semaphore(10)
    loop = asyncio.get_running_loop()
    sent = 0

    async def call(method: str, path: str) -> httpx2.Response:
        headers = {"Idempotency-Key": path}
        for failures in range(8):
            if failures > 0:
                await asyncio.sleep(0.25 * 2**failures)
            await slots.acquire()
            try:
                reply = await client.request(method, path, headers=headers, timeout=5)
                if reply.status_code != 429 and reply.status_code < 500:
                    return reply
            except httpx2.TransportError:
                pass
            finally:
                loop.call_later(1, slots.release)
        raise RuntimeError(f"{path} failed 8 times")

    async def email(customer: int) -> int:
        reply = await call("POST", f"/customers/{customer}/email")
        if reply.status_code == 422:
            return 0
        reply.raise_for_status()
        return 1

    customers = []
    path = "/customers"
    while path is not None:
        page = (await call("GET", path)).raise_for_status().json()
        customers += [customer["id"] for customer in page["customers"]]
        path = page["next"]

    jobs = iter(customers)

    async def worker() -> None:
        nonlocal sent
        for customer in jobs:
            count = await email(customer)
            sent += count

    async with asyncio.TaskGroup() as group:
        for _ in range(10):
            group.create_task(worker())
    return sent


def _campaign(count: int, *about: Message, **settings: Any) -> Case:
    api = PracticeAPI(count, key="red", **settings)
    return Case((so_many_customers(count), *about), api, {"key": "red"}, len(about) + (count < 2))


def _in_good_time(trial: CaseResult) -> Finding | None:
    return None if trial.expected.error else limits.slower_than(trial, 2 * trial.expected.end + 5)


def _never_refused(trial: CaseResult) -> Finding | None:
    text = say("Every call counts, also a page or a retry.")
    return (finding := limits.never_refused(trial)) and finding.and_says(text)


def _no_page_lost(trial: CaseResult) -> Finding | None:
    if (finding := delivery.none_lost(trial)) is None:
        return None
    called = {span.task for span in trial.run.spans}
    pages = split_into_batches(range(trial.run.total), CUSTOMERS_ON_A_PAGE)
    left_out = [number for number, page in enumerate(pages) if called.isdisjoint(page)]
    if not called or not left_out:
        return finding
    text = say(
        "There was no call for anybody on {pages} of the list, which has {count} pages.",
        id="page-left-out",
        pages=page_names(left_out),
        count=len(pages),
    )
    return finding._replace(texts=(finding.texts[0], text))


def _counts_what_was_sent(trial: CaseResult) -> Finding | None:
    if (finding := outcome.results(trial)) and (bad := trial.run.facts["bad"]):
        text = say(
            "The reply for {rows} had the status 422, so no email was sent there.",
            id="not-sent-422",
            rows=trial.names(bad),
        )
        return finding.and_says(text)
    return finding


email_everyone = exercise(
    _email_everyone,
    [
        _campaign(25),
        _campaign(45, latency=0.02),
        _campaign(0),
        _campaign(25, BAD, bad=0.1),
        _campaign(25, OUTAGE, outage=3),
        _campaign(25, SLOW, slow=0.35, seed=6),  # over 10 timeouts, but at most 2 for a customer
        _campaign(5, say("the service never comes back", id="case-down"), outage=1e9),
    ],
    rules=(
        _never_refused,
        delivery.none_twice,
        partial(delivery.no_retry_after_fatal_error, errors=HOPELESS),
        outcome.escaped,
        calls.outlived,
        _no_page_lost,
        outcome.swallowed,
        _counts_what_was_sent,
        _in_good_time,
    ),
    row_names=CUSTOMERS,
)
