"""A real HTTP client on the practice API: its key, its data and its pages."""

from dataclasses import dataclass
from typing import Any

import httpx2

from ...i18n import say, say_counted
from ...practice import PracticeAPI
from ...practice.shop import Request, Target
from .. import ideas
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import ALL_DONE, calls, outcome
from ..shop_cases import CUSTOMERS, WRONG_KEY, page_names, signed_in, so_many_customers
from ..values import numbered, short_repr


async def _product_name(client: httpx2.AsyncClient, number: int) -> Any:
    reply = await client.get(f"/products/{number}")
    return reply.json()["name"]


product_name = exercise(
    _product_name,
    [Case((), PracticeAPI(12), {"number": number}) for number in (3, 0, 11)],
    rules=(*ALL_DONE, outcome.results),
    row_names=numbered(say_counted("product {rows}", "products {rows}")),
)


@dataclass(frozen=True, repr=False)
class Account(PracticeAPI):
    """Its timeline has one row, for the call to /account."""

    def row_of(self, target: Target | None, request: Request) -> int | None:
        return 0 if target and target.route == "account" else None


async def _my_limit(client: httpx2.AsyncClient, key: str) -> Any:
    client.headers["Authorization"] = f"Bearer {key}"
    reply = await client.get("/account")
    reply.raise_for_status()
    return reply.json()["calls_per_second"]


def _raises_the_clients_error(trial: CaseResult) -> Finding | None:
    error = trial.run.error
    if error is None or isinstance(error, httpx2.HTTPStatusError):
        return None
    text = say(
        "Your function raised `{got}`, which is not the client's error.", got=short_repr(error)
    )
    return found("wrong error", text, idea=ideas.BAD_STATUS_RAISES_NOTHING, in_picture=False)


my_limit = exercise(
    _my_limit,
    [
        Case((), Account(1, key="red"), {"key": "red"}),
        Case((), Account(1, key="blue", quota=25), {"key": "blue"}),
        Case((WRONG_KEY,), Account(1, key="red"), {"key": "green"}, twists=1),
    ],
    rules=(*ALL_DONE, outcome.swallowed, _raises_the_clients_error, outcome.results),
    row_names=lambda rows: "`/account`",
)


async def _add_note(client: httpx2.AsyncClient, customer: int, text: str) -> bool:
    reply = await client.post(f"/customers/{customer}/notes", json={"text": text})
    return reply.is_success


@dataclass(frozen=True, repr=False)
class Notes(PracticeAPI):
    """Its timeline has a row for each customer's notes."""

    def row_of(self, target: Target | None, request: Request) -> int | None:
        return target.number if target and target.route == "note" else None


def _note_was_kept(trial: CaseResult) -> Finding | None:
    kept, wanted = trial.run.facts["notes"], trial.expected.facts["notes"]
    if kept == wanted:
        return None
    text = say(
        "The shop now has the notes `{kept}`, instead of `{wanted}`.",
        kept=short_repr(kept),
        wanted=short_repr(wanted),
    )
    return found("wrong argument", text, outcome.last_error(trial.run), in_picture=False)


def _knows_a_success(trial: CaseResult) -> Finding | None:
    status = next(iter(trial.run.facts["statuses"]))
    text = say("The reply had the status {status}.", status=status)
    return (finding := outcome.results(trial)) and finding.and_says(text)


add_note = exercise(
    _add_note,
    [
        Case((), Notes(9), {"customer": 7, "text": "Likes tea"}),
        Case((), Notes(9), {"customer": 2, "text": 'Said "sí" & left'}),
        Case((WRONG_KEY,), Notes(9, key="another"), {"customer": 2, "text": "Hello"}, twists=1),
    ],
    rules=(*ALL_DONE, _note_was_kept, _knows_a_success),
    first_argument=signed_in,
    row_names=CUSTOMERS,
)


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
        Case((so_many_customers(count),), Pages(count, key=key), {"key": key}, twists=count < 30)
        for count, key in ((45, "red"), (60, "blue"), (130, "green"), (20, "red"), (0, "red"))
    ]
    + [Case((WRONG_KEY,), Pages(45, key="red"), {"key": "green"}, twists=2)],
    rules=(
        calls.repeated,
        outcome.escaped,
        _every_page,
        *ALL_DONE,
        outcome.swallowed,
        outcome.results,
    ),
    row_names=page_names,
)
