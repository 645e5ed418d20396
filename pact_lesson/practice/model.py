"""The practice API, on whichever clock is running. `notebooks/practice_api.ipynb` documents it."""

import asyncio
import math
from bisect import bisect_left, bisect_right
from collections import Counter
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

import httpx2

from ..control.arguments import Task, not_negative, whole
from ..simulation.errors import QuotaExceeded, ServiceError
from ..simulation.runs.recorder import Call, Recorder
from ..simulation.runs.run import QUOTA, TOLERANCE, Load, QuotaWindow
from ..simulation.scenarios.quota import SlidingWindow
from ..simulation.scenarios.scenario import Latency, Scenario, ServiceReport, sampler
from .shop import ACTIONS, Problem, Reply, Request, Shop, Target
from .transport import ADDRESS, InProcessTransport

SLOW_REPLY = 8.0  # seconds


class Entry(NamedTuple):
    """One line of the server's log."""

    target: Target | None  # None if the request named nothing that exists
    request: Request
    reply: Reply


@dataclass
class _State:
    quota: SlidingWindow
    arrivals: list[float] = field(default_factory=list)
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

    handle = "client"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "count", whole("count", self.count, 0, 1_000_000))
        whole("quota", self.quota)
        sampler("latency", self.latency)
        not_negative("outage", self.outage)
        not_negative("slow", self.slow, most=1)
        not_negative("bad", self.bad, most=1)

    @cached_property
    def shop(self) -> Shop:
        return Shop(self.count, self.bad, self.seed)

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

    async def answer(self, request: Request) -> Reply:
        try:
            target = self.shop.find(request)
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
            if reply.status != 200:  # only to tell the recorder how the call ended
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
            self._check_key(target, request)
            if target.route != "account":  # or a client could not find out its limit within it
                self._count(now, call)
                self._check_outage(target, now)
            can_be_sent = target.route in ACTIONS and target.number not in self.shop.bad
            if can_be_sent and dice.random() < self.slow:
                delay = SLOW_REPLY
                if dice.random() < 0.5:
                    self._serve(target, request, call)
                raise Problem(504, "We took too long. The work may or may not have been done.")
            reply = Reply(200, self._serve(target, request, call))
        except Problem as problem:
            reply = problem.reply
        return reply._replace(headers={**self._limit_headers(now), **reply.headers}), delay

    def _check_key(self, target: Target, request: Request) -> None:
        scheme, _, key = request.headers.get("Authorization", "").partition(" ")
        if target.route != "product" and not (scheme.lower() == "bearer" and self.accepts(key)):
            text = "That key is wrong." if key else "Send the header `Authorization: Bearer KEY`."
            raise Problem(401, text, {"WWW-Authenticate": "Bearer"})

    def _count(self, now: float, call: Call) -> None:
        arrivals = self._state.arrivals
        arrivals.append(now)
        wait, since = self._state.quota.admit(now)
        if wait:
            call.over_quota = len(arrivals) - bisect_left(arrivals, since - TOLERANCE), since
            text = f"Too many requests. The limit is {self.quota} in any second."
            raise Problem(429, text, {"Retry-After": str(math.ceil(wait))})

    def _check_outage(self, target: Target, now: float) -> None:
        state = self._state
        is_middle = target.route in ACTIONS and target.number == self.count // 2
        if is_middle and state.outage_ends is None:
            state.outage_ends = now + self.outage
        if state.outage_ends is not None and now < state.outage_ends:
            raise Problem(503, "We are down for a moment. Nothing was done.")

    def _serve(self, target: Target, request: Request, call: Call) -> dict[str, Any]:
        if target.route == "account":
            return {"calls_per_second": self.quota}
        if target.route not in ACTIONS:
            return self.shop.read(target)
        body = self.shop.send(target, request.headers.get("Idempotency-Key"))
        call.done = call.arrived
        return body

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
        state, sent = self._state, self.shop.done
        done = self.recorder.succeeded | {target.number for target in sent}
        return ServiceReport(
            self.size,
            len(done),
            Load.of_calls(state.arrivals, self.quota, limit_label=QUOTA),
            {
                "bad": sorted(self.shop.bad),
                "lost": sorted(set(range(self.size)) - done - self.shop.bad),
                "twice": sorted(target.number for target, times in sent.items() if times > 1),
                "statuses": Counter(entry.reply.status for entry in self.log),
            },
            window=QuotaWindow("sliding", int(self.quota), 1, tuple(state.quota.counted)),
        )
