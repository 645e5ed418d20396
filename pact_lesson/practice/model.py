"""The practice API, on whichever clock is running. `notebooks/practice_api.ipynb` documents it."""

import asyncio
import math
import time
from bisect import bisect_right
from collections import Counter
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from email.utils import formatdate
from functools import cached_property, partial
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

import httpx2

from ..control.arguments import Task, not_negative, positive, whole
from ..simulation.errors import QuotaExceeded, ServiceError
from ..simulation.runs.recorder import Call, Recorder
from ..simulation.runs.run import QUOTA, TOLERANCE, Load
from ..simulation.scenarios.quota import SlidingWindow
from ..simulation.scenarios.scenario import Latency, Scenario, ServiceReport, sampler
from . import points
from .points import Points
from .shop import ACTIONS, Problem, Reply, Request, Shop, Target
from .transport import ADDRESS, InProcessTransport

SLOW_REPLY = 8.0  # seconds


def as_a_date(seconds: float) -> str:
    """So many seconds from now, in the form that HTTP's headers have."""
    return formatdate(math.ceil(time.time() + seconds), usegmt=True)


class Entry(NamedTuple):
    """One line of the server's log."""

    target: Target | None  # None if the request named nothing that exists
    request: Request
    reply: Reply


@dataclass
class _State:
    quota: SlidingWindow
    attempts: Counter[Target] = field(default_factory=Counter)
    unseen: Recorder = field(default_factory=Recorder)  # for calls that have no row in a timeline
    outage_ends: float | None = None


@dataclass(frozen=True, repr=False)
class PracticeAPI(Scenario):
    """A shop with `count` products, customers and orders, which allows `quota` calls a second."""

    count: int = 100
    _: KW_ONLY
    quota: int = 10
    key: str = "practice-key"
    latency: Latency = (0.05, 0.4)
    outage: float = 0.0  # seconds of 503, from the first call for the middle item
    slow: float = 0.0  # the share of POSTs that end in 504, after 8 s
    bad: float = 0.0  # the share of customers and orders with no valid address
    token_life: float = 60.0  # seconds
    busy: float = 0.0  # the share of a bulk call's rows that must be sent again
    stuck: int = 0  # so many of the first exports are never ready

    handle = "client"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "count", whole("count", self.count, 0, 1_000_000))
        whole("quota", self.quota)
        sampler("latency", self.latency)
        not_negative("outage", self.outage)
        not_negative("slow", self.slow, most=1)
        not_negative("bad", self.bad, most=1)
        positive("token_life", self.token_life)
        not_negative("busy", self.busy, most=1)
        whole("stuck", self.stuck, least=0)

    @cached_property
    def shop(self) -> Shop:
        return Shop(self.count, self.bad, self.seed)

    @cached_property
    def points(self) -> Points:
        return Points(self.shop, self.seed, self.token_life, self.busy, self.stuck)

    @cached_property
    def log(self) -> list[Entry]:
        return []

    @cached_property
    def _state(self) -> _State:
        return _State(SlidingWindow(int(self.quota), 1))

    def handed_over(self) -> httpx2.AsyncClient:
        """A client without a key. Its calls go straight to this object, with no network."""
        return httpx2.AsyncClient(base_url=ADDRESS, transport=InProcessTransport(self.answer))

    @property
    def size(self) -> int:
        return self.count

    @property
    def extra_steps(self) -> int:
        return 50 * len(self.log)  # the time that httpx2 takes for a request

    def tasks(self) -> list[Task[Any]]:
        """Email every customer. An error status raises `httpx2.HTTPStatusError`."""
        client = self.handed_over()
        client.timeout = httpx2.Timeout(None)  # how long to wait is the strategy's choice

        async def email(customer: int) -> Any:
            headers = {"Authorization": f"Bearer {self.key}", "Idempotency-Key": f"{customer}"}
            reply = await client.post(f"/customers/{customer}/email", headers=headers)
            return reply.raise_for_status().json()

        return [partial(email, customer) for customer in range(self.count)]

    def row_of(self, target: Target | None, request: Request) -> int | None:
        """The row of the timeline in which this call is drawn, if any."""
        return target.number if target and target.route in ("product", *ACTIONS) else None

    def go_down(self, seconds: float) -> None:
        """Begin an outage now."""
        self._state.outage_ends = self.recorder.now() + seconds

    def accepts(self, key: str) -> bool:
        return key == self.key

    def retry_after(self, target: Target, seconds: float) -> str:
        """The header's value. The two parts of the API write it differently, as real ones do."""
        return as_a_date(seconds) if target.route in points.ROUTES else str(math.ceil(seconds))

    async def answer(self, request: Request) -> Reply:
        try:
            target = self.shop.find(request)
            if target.route == "points":  # a bulk call is known by its first row
                target = Target("points", self.points.customers_in(request)[0])
        except Problem as problem:
            self.log.append(Entry(None, request, problem.reply))
            await asyncio.sleep(self.reply_time(self.latency))
            return problem.reply
        row = self.row_of(target, request)
        recorder = self._state.unseen if row is None else self.recorder
        with suppress(ServiceError), recorder.call(target.number if row is None else row) as call:
            reply, delay = self._arrive(target, request, call)
            self.log.append(Entry(target, request, reply))
            await asyncio.sleep(delay)
            if reply.status >= 400:  # only to tell the recorder how the call ended
                kind = QuotaExceeded if reply.status == 429 else ServiceError
                raise kind(f"{reply.status} : {reply.body['error']}")
        return reply

    def _arrive(self, target: Target, request: Request, call: Call) -> tuple[Reply, float]:
        """Returns the reply, and the seconds until it is sent."""
        state, now = self._state, self.recorder.now()
        state.attempts[target] += 1
        # The same attempt has the same luck under every strategy.
        dice = Random(f"{self.seed} {target} {state.attempts[target]}")
        delay, call.arrived = sampler("latency", self.latency)(dice), now
        try:
            self._check_key(target, request, now)
            if target.route != "account":  # or a client could not find out its limit within it
                self._count(target, now, call)
                self._check_outage(target, now)
            is_bad = target.number in self.shop.bad and target.route != "points"
            if target.route in ACTIONS and not is_bad and dice.random() < self.slow:
                delay = SLOW_REPLY
                if dice.random() < 0.5:
                    self._serve(target, request, call)
                raise Problem(504, "We took too long. The work may or may not have been done.")
            reply = self._serve(target, request, call)
        except Problem as problem:
            reply = problem.reply
        return reply._replace(headers={**self._limit_headers(now), **reply.headers}), delay

    def _check_key(self, target: Target, request: Request, now: float) -> None:
        scheme, _, key = request.headers.get("Authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        if target.route == "token":
            if not self.accepts(request.field("key", str)):
                raise Problem(401, "That key is wrong.")
        elif target.route in points.ROUTES:
            self.points.check_token(key if is_bearer else "", now)
        elif target.route != "product" and not (is_bearer and self.accepts(key)):
            text = "That key is wrong." if key else "Send the header `Authorization: Bearer KEY`."
            raise Problem(401, text, {"WWW-Authenticate": "Bearer"})

    def _count(self, target: Target, now: float, call: Call) -> None:
        if wait := self._state.quota.admit(now, call):
            text = f"Too many requests. The limit is {self.quota} in any second."
            raise Problem(429, text, {"Retry-After": self.retry_after(target, wait)})

    def _check_outage(self, target: Target, now: float) -> None:
        state = self._state
        is_middle = target.route in ACTIONS and target.number == self.count // 2
        if target.route == "points":  # the middle customer need not be the first in its call
            is_middle = len(self.shop.done) >= self.count // 2
        if is_middle and state.outage_ends is None:
            state.outage_ends = now + self.outage
        if state.outage_ends is not None and now < state.outage_ends:
            is_told = target.route in points.ROUTES
            headers = {"Retry-After": as_a_date(1)} if is_told else {}
            raise Problem(503, "We are down for a moment. Nothing was done.", headers)

    def _serve(self, target: Target, request: Request, call: Call) -> Reply:
        if target.route == "account":
            return Reply(200, {"calls_per_second": self.quota})
        if target.route == "note":
            return Reply(201, self.shop.add_note(target.number, request.field("text", str)))
        if target.route in points.ROUTES:
            return self.points.serve(target.route, request, self.recorder.now())
        if target.route not in ACTIONS:
            return Reply(200, self.shop.read(target))
        body = self.shop.send(target, request.headers.get("Idempotency-Key"))
        call.done = call.arrived
        return Reply(200, body)

    def _limit_headers(self, now: float) -> dict[str, str]:
        counted = self._state.quota.counted
        forgotten = bisect_right(counted, now + TOLERANCE, key=itemgetter(1))
        reset = counted[forgotten][1] - now if forgotten < len(counted) else 0
        return {
            "X-RateLimit-Limit": str(self.quota),
            "X-RateLimit-Remaining": str(self.quota - len(counted) + forgotten),
            "X-RateLimit-Reset-After": f"{reset:.3f}",
        }

    def report(self, duration: float) -> ServiceReport:
        state, sent, ends = self._state, self.shop.done, self._state.outage_ends
        done = self.recorder.succeeded | {target.number for target in sent}
        return ServiceReport(
            self.size,
            len(done),
            Load.of_calls(state.quota.arrivals, self.quota, limit_label=QUOTA),
            {
                "bad": sorted(self.shop.bad),
                "lost": sorted(set(range(self.size)) - done - self.shop.bad),
                "twice": sorted(target.number for target, times in sent.items() if times > 1),
                "requests": [f"{each.request.method} {each.request.path}" for each in self.log],
                "keys": len(self.shop.keys),
                "notes": list(self.shop.notes),
                "statuses": Counter(entry.reply.status for entry in self.log),
            },
            window=state.quota.window(),
            outage=(ends - self.outage, ends) if self.outage and ends else None,
        )
