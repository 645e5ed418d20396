"""A real HTTP client on the practice API: its pages, one careful call, and the review."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import httpx2

from ...control import Rate, Retry, http_status, pool, with_limits
from ...practice import PracticeAPI
from ...practice.shop import Request, Target
from ...words import Text, say, say_counted
from ..exercise import exercise
from ..parts import Case, Finding, Trial, found
from ..rules import ALL_DONE, calls, delivery, limits, outcome
from ..rules.timing import SLACK
from ..values import some

HOPELESS = ("ServiceError: 401", "ServiceError: 422")
OUTAGE = say("case-outage", "the service is down for a few seconds")
SLOW = say("case-slow-replies", "some replies take 8 s")
BAD = say("case-bad-address", "an address is not valid")


def _customers(count: int) -> Text:
    return say_counted("case-customers", "{count} customer", "{count} customers", count=count)


def _page_names(rows: Sequence[int]) -> Text:
    numbers = some([row + 1 for row in rows])
    return say_counted("page-names", "page {rows}", "pages {rows}", count=len(rows), rows=numbers)


def _customer_names(rows: Sequence[int]) -> Text:
    return say_counted(
        "customer-names", "customer {rows}", "customers {rows}", count=len(rows), rows=some(rows)
    )


@dataclass(frozen=True, repr=False)
class Pages(PracticeAPI):
    """Its timeline has a row for each page of customers."""

    @property
    def size(self) -> int:
        return self.shop.pages("customers")

    def row_of(self, target: Target | None, request: Request) -> int | None:
        return target.number if target and target.route == "customers" else None


async def _all_customers(client: httpx2.AsyncClient, key: str, **limits: Any) -> list[int]:
    client.headers["Authorization"] = f"Bearer {key}"
    ids, path = [], "/customers"
    while path:
        page = (await with_limits(partial(client.get, path), **limits)).raise_for_status().json()
        ids += [customer["id"] for customer in page["customers"]]
        path = page["next"]
    return ids


all_customers = exercise(
    _all_customers,
    [
        Case((_customers(count),), Pages(count, key=key), {"key": key}, twists=count < 30)
        for count, key in ((45, "red"), (60, "blue"), (130, "green"), (20, "red"), (0, "red"))
    ],
    rules=(*ALL_DONE, outcome.results),
    row_names=_page_names,
)


def _may_pass(error: Exception) -> bool:
    return isinstance(error, httpx2.TransportError) or http_status(429, 503, 504)(error)


async def _email(client: httpx2.AsyncClient, customer: int) -> bool:
    headers = {"Idempotency-Key": f"email-{customer}"}
    reply = await client.post(f"/customers/{customer}/email", headers=headers)
    return reply.status_code != 422 and reply.raise_for_status().is_success


async def _email_one(client: httpx2.AsyncClient, customer: int) -> bool:
    retry = Retry(_may_pass, attempts=8, backoff=0.5)
    return await with_limits(partial(_email, client, customer), retry=retry)


@dataclass(frozen=True, repr=False)
class Busy(PracticeAPI):
    """Somebody else has just used the whole quota."""

    def handed_over(self) -> httpx2.AsyncClient:
        for _ in range(self.quota):
            self._state.quota.admit(0)
        return super().handed_over()


def _signed_in(api: PracticeAPI) -> httpx2.AsyncClient:
    client = api.handed_over()
    client.headers["Authorization"] = f"Bearer {PracticeAPI.key}"
    return client


def _waits_as_told(trial: Trial) -> Finding | None:
    for refused, again in pairwise(trial.run.spans):
        if refused.status == "refused" and (waited := again.start - refused.end) < 1 - SLACK:
            text = say(
                "retry-after-ignored",
                "A reply had the status 429 and `Retry-After: 1`, but the next call started "
                "after {waited:.2f} s.",
                waited=waited,
            )
            return found("wait too short", text)
    return None


def _one_customer(*about: Text, kind: type[PracticeAPI] = PracticeAPI, **settings: Any) -> Case:
    api = kind(5, **settings)  # an outage begins at the middle one
    return Case(about or (_customers(1),), api, {"customer": 2}, len(about))


email_one = exercise(
    _email_one,
    [
        _one_customer(),
        _one_customer(BAD, bad=1),
        _one_customer(OUTAGE, outage=3),
        *(_one_customer(SLOW, slow=0.5, seed=seed) for seed in (4, 6, 8, 9)),
        _one_customer(say("case-wrong-key", "the key is wrong"), key="another"),
        _one_customer(say("case-down", "the service never comes back"), outage=1e9),
        _one_customer(say("case-busy", "the first call is refused"), kind=Busy),
    ],
    rules=(
        delivery.none_twice,
        partial(delivery.hopeless_once, errors=HOPELESS),
        _waits_as_told,
        outcome.escaped,
        calls.left_running,
        delivery.none_lost,
        outcome.swallowed,
        outcome.results,
    ),
    first_argument=_signed_in,
    row_names=_customer_names,
)


async def _email_everyone(client: httpx2.AsyncClient, key: str) -> int:
    rate, retry = Rate(10), Retry(_may_pass, attempts=8, backoff=0.5)
    tasks = [partial(_email, client, each) for each in await _all_customers(client, key, rate=rate)]
    return sum(await pool(tasks, 10, rate=rate, retry=retry))


def _campaign(count: int, *about: Text, **settings: Any) -> Case:
    api = PracticeAPI(count, key="red", **settings)
    return Case((_customers(count), *about), api, {"key": "red"}, len(about) + (count < 2))


def _in_good_time(trial: Trial) -> Finding | None:
    return None if trial.expected.error else limits.slower_than(trial, 2 * trial.expected.end + 5)


email_everyone = exercise(
    _email_everyone,
    [
        _campaign(25),
        _campaign(45, latency=0.02),
        _campaign(0),
        _campaign(25, BAD, bad=0.1),
        _campaign(25, OUTAGE, outage=3),
        _campaign(25, SLOW, slow=0.2),
        _campaign(5, say("case-down", "the service never comes back"), outage=1e9),
    ],
    rules=(
        limits.never_refused,
        delivery.none_twice,
        partial(delivery.hopeless_once, errors=HOPELESS),
        outcome.escaped,
        calls.left_running,
        delivery.none_lost,
        outcome.swallowed,
        outcome.results,
        _in_good_time,
    ),
    row_names=_customer_names,
)
