"""What the practice API's addresses do. `model.py` adds the key, the limit and the faults."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
PRODUCTS = ("tea", "coffee", "cocoa", "honey", "sugar", "milk", "bread")
CUSTOMERS_ON_A_PAGE, ORDERS_ON_A_PAGE = 20, 100
ROUTES = {
    "product": ("GET", r"/products/([^/]+)"),
    "account": ("GET", r"/account()"),
    "customers": ("GET", r"/customers()"),
    "email": ("POST", r"/customers/([^/]+)/email"),
    "orders": ("GET", r"/orders()"),
    "ship": ("POST", r"/orders/([^/]+)/ship"),
    "note": ("POST", r"/customers/([^/]+)/notes"),
    # These four are answered by points.py.
    "token": ("POST", r"/tokens()"),
    "new export": ("POST", r"/exports()"),
    "export": ("GET", r"/exports/[^/]+()"),
    "points": ("POST", r"/points()"),
}
ACTIONS = ("email", "ship", "points")


class Request(NamedTuple):
    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]  # any spelling of a name finds its header
    body: bytes = b""

    def field(self, name: str, kind: type[T]) -> T:
        """One value from the body's JSON."""
        try:
            value = json.loads(self.body)[name]
        except (ValueError, LookupError, TypeError, RecursionError):
            value = None
        if not isinstance(value, kind):
            text = f"The body must be JSON with the field `{name}`, of the type {kind.__name__}."
            raise Problem(400, text)
        return value


class Reply(NamedTuple):
    status: int
    body: dict[str, Any]
    headers: Mapping[str, str] = {}


class Target(NamedTuple):
    """What a request asks for: a name from ROUTES, and which item or page, counted from 0."""

    route: str
    number: int


class Problem(Exception):
    """A request that gets an error for its reply."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] = {}) -> None:
        self.reply = Reply(status, {"error": message}, headers)


class Shop:
    """It has `count` products, customers and orders. The share `bad` of them has no address."""

    def __init__(self, count: int, bad: float, seed: int) -> None:
        dice = Random(f"shop {seed}")
        self.count = count
        self.bad = set(dice.sample(range(count), round(bad * count)))
        self.done: Counter[Target] = Counter()  # how often each email or order was really sent
        self.notes: list[tuple[int, str]] = []  # each has a customer and a text
        self._orders = [f"ord_{code:08x}" for code in dice.sample(range(2**31 - 1), count)]
        self._order_numbers = {order: number for number, order in enumerate(self._orders)}
        self._numbers = {str(number): number for number in range(count)}
        self.keys: dict[str, Target] = {}

    def name_of(self, target: Target) -> int | str:
        return self._orders[target.number] if target.route == "ship" else target.number

    def pages(self, route: str) -> int:
        size = ORDERS_ON_A_PAGE if route == "orders" else CUSTOMERS_ON_A_PAGE
        return max(1, -(-self.count // size))

    def find(self, request: Request) -> Target:
        for route, (method, pattern) in ROUTES.items():
            if not (found := re.fullmatch(pattern, request.path)):
                continue
            if request.method != method:
                raise Problem(405, f"Use {method} for this address.", {"Allow": method})
            return Target(route, self._number(route, found[1], request.query))
        raise Problem(404, f"There is nothing at {request.path}.")

    def _number(self, route: str, name: str, query: Mapping[str, str]) -> int:
        if route == "customers":
            pages = [str(page + 1) for page in range(self.pages(route))]
            if (page := query.get("page", "1")) not in pages:
                raise Problem(400, f"There is no page {page!r}. The pages are 1 to {len(pages)}.")
            return pages.index(page)
        if route == "orders":
            cursor = query.get("cursor") or ""
            first = self._order_numbers.get(cursor.replace("cur_", "ord_"), 1) if cursor else 0
            if first % ORDERS_ON_A_PAGE:
                raise Problem(400, f"{cursor!r} is not a next_cursor that we gave you.")
            return first // ORDERS_ON_A_PAGE
        numbers = self._order_numbers if route == "ship" else self._numbers
        if name and name not in numbers:
            raise Problem(404, f"Nothing has the id {name!r}.")
        return numbers.get(name, 0)

    def read(self, target: Target) -> dict[str, Any]:
        route, number = target
        if route == "product":
            name = PRODUCTS[number % len(PRODUCTS)]
            return {"id": number, "name": name, "cents": 250 + number * 35 % 700}
        is_last = number + 1 == self.pages(route)
        if route == "customers":
            ids = range(self.count)[number * CUSTOMERS_ON_A_PAGE :][:CUSTOMERS_ON_A_PAGE]
            following = None if is_last else f"/customers?page={number + 2}"
            return {"customers": [{"id": each} for each in ids], "next": following}
        first, end = number * ORDERS_ON_A_PAGE, (number + 1) * ORDERS_ON_A_PAGE
        return {
            "orders": [{"id": each} for each in self._orders[first:end]],
            "next_cursor": None if is_last else self._orders[end].replace("ord_", "cur_"),
        }

    def add_note(self, customer: int, text: str) -> dict[str, Any]:
        self.notes.append((customer, text))
        return {"customer": customer, "text": text}

    def send(self, target: Target, key: str | None) -> dict[str, Any]:
        """Send an email or an order, unless a call with this idempotency key has done so."""
        if target.number in self.bad:
            raise Problem(422, "There is no valid address. This will never work.")
        if key and self.keys.get(key, target) != target:
            raise Problem(409, "This Idempotency-Key was already used for something else.")
        if not key or key not in self.keys:
            self.done[target] += 1
        if key:
            self.keys[key] = target
        return {"id": self.name_of(target), "status": "sent"}
