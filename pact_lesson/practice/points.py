"""The shop's loyalty points: tokens that expire, an export to poll, and a bulk call."""

from collections import Counter
from random import Random
from typing import Any

from .shop import Problem, Reply, Request, Shop, Target

ROUTES = ("token", "new export", "export", "points")
EXPORT_TAKES = 1.5  # seconds
ROWS_ON_A_PAGE, ROWS_IN_A_CALL = 1000, 50


class Points:
    """Each customer is owed some points. Adding them is noted in the shop's `done`."""

    def __init__(self, shop: Shop, seed: int, token_life: float, busy: float, stuck: int) -> None:
        self._shop, self._seed = shop, seed
        self._token_life, self._busy, self._stuck = token_life, busy, stuck
        self.tokens: dict[str, float] = {}  # when each expires
        self.exports: dict[str, float] = {}  # when each is ready
        self.rows_read: set[int] = set()
        self.attempts: Counter[int] = Counter()  # for each customer, apart from repeated answers
        self.repeats: Counter[str] = Counter()  # how often each key got its earlier answer
        self._answers: dict[str, tuple[list[Any], Reply]] = {}

    def owed(self, customer: int) -> int:
        return 10 + (customer + self._seed) * 37 % 490

    def check_token(self, token: str, now: float) -> None:
        if token not in self.tokens:
            text = "Send the header `Authorization: Bearer TOKEN`, with a token from /tokens."
            raise Problem(401, text, {"WWW-Authenticate": "Bearer"})
        if now >= self.tokens[token]:
            raise Problem(401, "That token has expired.", {"WWW-Authenticate": "Bearer"})

    def serve(self, route: str, request: Request, now: float) -> Reply:
        if route == "token":
            token = self._new_id("tok", len(self.tokens))
            self.tokens[token] = now + self._token_life
            return Reply(201, {"token": token, "expires_in": self._token_life})
        if route == "new export":
            export = self._new_id("exp", len(self.exports))
            is_stuck = len(self.exports) < self._stuck
            self.exports[export] = float("inf") if is_stuck else now + EXPORT_TAKES
            return Reply(202, {"id": export, "status": "running"})
        return self._export(request, now) if route == "export" else self._add(request)

    def _new_id(self, kind: str, number: int) -> str:
        return f"{kind}_{Random(f'{self._seed} {kind} {number}').getrandbits(32):08x}"

    def _export(self, request: Request, now: float) -> Reply:
        export, offset = request.path.rpartition("/")[2], request.query.get("offset", "0")
        if export not in self.exports:
            raise Problem(404, f"Nothing has the id {export!r}.")
        if not (offset.isdecimal() and len(offset) < 10):
            raise Problem(400, f"The offset must be a whole number, not {offset!r}.")
        if now < self.exports[export]:
            return Reply(200, {"id": export, "status": "running"})
        customers = range(self._shop.count)[int(offset) :][:ROWS_ON_A_PAGE]
        self.rows_read.update(customers)
        rows = [{"customer": each, "points": self.owed(each)} for each in customers]
        return Reply(
            200, {"id": export, "status": "ready", "total": self._shop.count, "rows": rows}
        )

    def customers_in(self, request: Request) -> list[int]:
        rows = request.field("rows", list)
        if not 1 <= len(rows) <= ROWS_IN_A_CALL:
            raise Problem(400, f"Send from 1 to {ROWS_IN_A_CALL} rows, not {len(rows)}.")
        for row in rows:
            customer = row.get("customer") if isinstance(row, dict) else None
            is_known = isinstance(customer, int) and 0 <= customer < self._shop.count
            if not is_known or row.get("points") != self.owed(row["customer"]):
                raise Problem(400, f"This is not a row of the export: {row!r:.80}")
        return [row["customer"] for row in rows]

    def _add(self, request: Request) -> Reply:
        customers, key = self.customers_in(request), request.headers.get("Idempotency-Key", "")
        if key in self._answers:
            earlier, reply = self._answers[key]
            if earlier != customers:
                raise Problem(409, "This Idempotency-Key was already used for other rows.")
            self.repeats[key] += 1
            return reply
        results = [{"customer": each, "status": self._add_one(each)} for each in customers]
        reply = Reply(207, {"results": results})
        if key:
            self._answers[key] = customers, reply
        return reply

    def _add_one(self, customer: int) -> str:
        self.attempts[customer] += 1
        if customer in self._shop.bad:
            return "closed"
        attempt = self.attempts[customer]
        # A few rows are busy three times in a row, so that a script must send the same rows again.
        dice = Random(f"{self._seed} {customer} {attempt if customer % 10 else 0}")
        if attempt <= 3 and dice.random() < self._busy:
            return "busy"
        self._shop.done[Target("points", customer)] += 1
        return "added"
