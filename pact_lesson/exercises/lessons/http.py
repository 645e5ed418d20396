"""A real HTTP client on the practice API: its pages, one careful call, and the review."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import httpx2

from ...control import split_into_batches
from ...i18n import Message, filled, say, say_counted
from ...practice import PracticeAPI
from ...practice.shop import CUSTOMERS_ON_A_PAGE, Problem, Reply, Request, Target
from ...simulation.runs.run import TOLERANCE
from .. import ideas
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import ALL_DONE, calls, delivery, limits, outcome, timing
from ..values import numbered, short_list

ATTEMPTS = 8
HOPELESS = ("ServiceError: 401", "ServiceError: 422", "ServiceError: 451")
OUTAGE = say("the service is down for a few seconds", id="case-outage")
SLOW = say("some replies take 8 s", id="case-slow-replies")
STATUS = say("the first reply has the status {status}", id="case-status")
BAD = say("an address is not valid", id="case-bad-address")


def _customers(count: int) -> Message:
    return say_counted("{count} customer", "{count} customers", id="case-customers", count=count)


def _page_names(rows: Sequence[int]) -> Message:
    numbers = short_list([row + 1 for row in rows])
    return say_counted("page {rows}", "pages {rows}", count=len(rows), rows=numbers)


CUSTOMERS = numbered(say_counted("customer {rows}", "customers {rows}"))


@dataclass(frozen=True, repr=False)
class Pages(PracticeAPI):
    """Its timeline has a row for each page of customers."""

    @property
    def size(self) -> int:
        return self.shop.pages("customers")

    def row_of(self, target: Target | None, request: Request) -> int | None:
        return target.number if target and target.route == "customers" else None


async def read_pages(client: httpx2.AsyncClient, key: str) -> list[int]:
    client.headers["Authorization"] = f"Bearer {key}"
    ids = []
    path = "/customers"
    while path is not None:
        reply = await client.get(path)
        reply.raise_for_status()
        page = reply.json()
        ids += [customer["id"] for customer in page["customers"]]
        path = page["next"]
    return ids


def _every_page(trial: CaseResult) -> Finding | None:
    finding = calls.lost(trial)
    text = say("Go on to the address in `next`, page after page, until that is `None`.")
    return finding.and_says(text) if finding and trial.run.spans else finding


all_customers = exercise(
    read_pages,
    [
        Case((_customers(count),), Pages(count, key=key), {"key": key}, twists=count < 30)
        for count, key in ((45, "red"), (60, "blue"), (130, "green"), (20, "red"), (0, "red"))
    ],
    rules=(calls.repeated, outcome.escaped, _every_page, *ALL_DONE, outcome.results),
    row_names=_page_names,
)


async def _email_one(client: httpx2.AsyncClient, customer: int) -> bool:
    headers = {"Idempotency-Key": f"email-{customer}"}
    wait: float = 0
    for failures in range(8):
        await asyncio.sleep(wait)
        wait = 0.5 * 2**failures
        try:
            reply = await client.post(f"/customers/{customer}/email", headers=headers)
            if reply.status_code == 422:
                return False
            if reply.status_code != 429 and reply.status_code < 500:
                reply.raise_for_status()
                return True
            wait = max(wait, float(reply.headers.get("Retry-After", 0)))
        except httpx2.TransportError:
            pass
    raise RuntimeError("too many attempts")


@dataclass(frozen=True, repr=False)
class Busy(PracticeAPI):
    """Somebody else uses the whole quota just before each of the first three calls."""

    async def answer(self, request: Request) -> Reply:
        for _ in range(self.quota if len(self.log) < 3 else 0):
            self._state.quota.admit(self.recorder.now())
        return await super().answer(request)


@dataclass(frozen=True, repr=False)
class Faulty(PracticeAPI):
    """Its first reply has a status that the practice API never sends."""

    status: int = 500

    def _check_outage(self, target: Target, now: float) -> None:
        if not self.log:
            raise Problem(self.status, "The email was not sent.")


def _signed_in(api: PracticeAPI) -> httpx2.AsyncClient:
    client = api.handed_over()
    client.headers["Authorization"] = f"Bearer {PracticeAPI.key}"
    return client


def _backs_off(trial: CaseResult) -> Finding | None:
    """Jitter may multiply a wait by 0.5 to 1.5, as in the lessons, or add up to a second."""
    attempts = [span for span in trial.run.spans if span.task == trial.case.options["customer"]]
    for failures, (failed, again) in enumerate(pairwise(attempts)):
        stated, asked = 0.5 * 2**failures, float(failed.status == "refused")
        wait, wanted = again.start - failed.end, max(stated, asked)
        if max(0.5 * stated + TOLERANCE, asked - TOLERANCE) <= wait <= 1.5 * wanted + 1:
            continue
        if finding := timing.wait_between(failed.end, again.start, failures + 2, wanted):
            told = say("The reply before it had `Retry-After: 1`.")
            is_asked = asked > stated
            return finding.and_says(
                told if is_asked else timing.how_the_waits_grew(trial.run, failures + 2)
            )
    return None


def _tries_again(trial: CaseResult) -> Finding | None:
    """For a case with one customer, whose last failure was worth another attempt."""
    run = trial.run
    made, wanted = len(run.spans), len(trial.expected.spans)
    if not 0 < made < min(wanted, ATTEMPTS) or trial.case.then or trial.case.alongside:
        return None
    if run.spans[-1].status == "succeeded" or run.results is True:
        return None
    text = say_counted(
        "Your function gave up after {count} attempt, but that failure must be tried again.",
        "Your function gave up after {count} attempts, but that failure must be tried again.",
        id="gave-up",
        count=made,
    )
    why = outcome.last_error(run)
    if isinstance(run.error, httpx2.HTTPError):
        name = type(run.error).__name__
        why = say("`{error}` came out of your function too soon.", error=name)
        return found("gave up early", text, why, idea=ideas.CLIENT_HAS_ITS_OWN_ERRORS)
    return found("gave up early", text, why)


def _key_on_the_client(trial: CaseResult) -> Finding | None:
    if not (trial.case.alongside and "Idempotency-Key" in trial.given.headers):
        return None
    finding = delivery.none_twice(trial) or delivery.none_lost(trial)
    return finding and finding._replace(idea=ideas.SHARED_CLIENT)


def _one_customer(*about: Message, kind: type[PracticeAPI] = PracticeAPI, **settings: Any) -> Case:
    api = kind(5, **settings)  # an outage begins at the middle one
    return Case(about or (_customers(1),), api, {"customer": 2}, len(about))


email_one = exercise(
    _email_one,
    [
        _one_customer(),
        _one_customer(BAD, bad=1),
        _one_customer(OUTAGE, outage=3),
        *(_one_customer(SLOW, slow=0.5, seed=seed) for seed in (4, 6, 8, 9)),
        _one_customer(say("the key is wrong", id="case-wrong-key"), key="another"),
        _one_customer(say("the service never comes back", id="case-down"), outage=1e9),
        _one_customer(say("the first three calls are refused", id="case-busy"), kind=Busy),
        *(_one_customer(filled(STATUS, status=n), kind=Faulty, status=n) for n in (500, 451)),
        replace(
            _one_customer(say("afterwards it is called for customer 3", id="case-next-customer")),
            then={"customer": 3},
        ),
        replace(
            _one_customer(OUTAGE, say("it is called for five customers at once"), outage=3),
            alongside=tuple({"customer": other} for other in (0, 1, 3, 4)),
        ),
    ],
    rules=(
        _key_on_the_client,
        delivery.none_twice,
        partial(delivery.no_retry_after_fatal_error, errors=HOPELESS),
        partial(delivery.few_attempts, most=ATTEMPTS),
        _backs_off,
        _tries_again,
        outcome.escaped,
        calls.left_running,
        delivery.none_lost,
        outcome.swallowed,
        outcome.results,
    ),
    first_argument=_signed_in,
    row_names=CUSTOMERS,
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
    return Case((_customers(count), *about), api, {"key": "red"}, len(about) + (count < 2))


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
        pages=_page_names(left_out),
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
