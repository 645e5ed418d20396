"""An accounts API with a quota on deletions."""

import asyncio
import math
from collections.abc import Awaitable, Collection
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from random import Random

from ...control.arguments import Task, not_negative, positive, whole
from ..errors import QuotaExceeded, ServiceError, UserNotFound
from ..runs.recorder import Call
from ..runs.run import QUOTA, Load
from ..runs.wording import DELETED
from .quota import WINDOWS
from .scenario import (
    MOST_TASKS,
    Latency,
    Scenario,
    SeededValues,
    ServiceReport,
    check_failing,
    over_the_network,
    sampler,
)

STALL = 30.0  # seconds that a stalled reply takes


@dataclass(frozen=True, repr=False)
class DeleteUsers(Scenario):
    """Users numbered from 0, and `delete_user`, which allows `quota` calls in `per` seconds."""

    users: int = 100
    _: KW_ONLY
    quota: int = 10
    per: float = 1.0
    change: tuple[float, int] | None = None  # (seconds, new quota): a change during the run
    window: str = "sliding"  # or "fixed", or "token-bucket"
    latency: Latency = (0.05, 0.4)  # from a call's arrival to its reply
    transit: float = 0.0  # a call takes from 0 to this long to arrive
    failing: Collection[int] = ()  # users who can't be deleted
    rival: float = 0.0  # calls a second that somebody else makes on the same quota
    retry_after: bool = False  # whether a refusal says when to come back
    stalls: float = 0.0  # the share of accepted calls whose reply takes 30 s

    verb = DELETED
    handle = "api"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "users", whole("users", self.users, 0, MOST_TASKS))
        whole("quota", self.quota)
        positive("per", self.per)
        if self.change is not None:
            if not isinstance(self.change, tuple) or len(self.change) != 2:
                raise TypeError(f"change must be (seconds, quota), not {self.change!r}")
            not_negative("the time of the change", self.change[0])
            whole("the quota after the change", self.change[1])
        if self.window not in WINDOWS:
            raise ValueError(f"window must be one of {', '.join(WINDOWS)}, not {self.window!r}")
        sampler("latency", self.latency)
        not_negative("transit", self.transit)
        not_negative("rival", self.rival, most=10_000)
        if not_negative("stalls", self.stalls) > 1:
            raise ValueError(f"stalls is a share, from 0 to 1, not {self.stalls!r}")
        check_failing(self.failing, self.users, "users")

    @property
    def remaining(self) -> list[int]:
        """The users who still exist."""
        return sorted(self._server.users)

    async def delete_user(self, user: int) -> int:
        """Delete a user, and return their number."""
        if not isinstance(user, int) or user not in range(self.users):
            raise UserNotFound.of(user)
        with self.recorder.call(user) as call:
            await self._server.request(user, call)
        return user

    @property
    def size(self) -> int:
        return self.users

    def tasks(self) -> list[Task[int]]:
        delete_user = self.delete_user  # one bound method for all, rather than one each
        return [partial(delete_user, user) for user in range(self.users)]

    def report(self, duration: float) -> ServiceReport:
        server = self._server
        shared = (
            Load.of_calls(server.arrivals + server.rival_calls, None, self.per)
            if self.rival
            else None
        )
        load = Load.of_calls(
            server.arrivals,
            self.quota,
            self.per,
            limit_label=QUOTA,
            everyone=shared,
            change=self.change,
        )
        facts = {"remaining": self.remaining, "rival_refused": server.rival_refused}
        window = server.quota.window()._replace(calls=int(self.quota))  # as before any change
        return ServiceReport(self.users, self.users - len(server.users), load, facts, window=window)

    @cached_property
    def _server(self) -> "_Server":
        return _Server(replace(self))  # a copy, since a cycle would keep every call alive


class _Server:
    def __init__(self, settings: DeleteUsers) -> None:
        count, seed = settings.users, settings.seed
        self.users = set(range(count))
        self.arrivals: list[float] = []
        self.rival_calls: list[float] = []
        self.rival_refused = 0
        self.quota = WINDOWS[settings.window](int(settings.quota), settings.per)
        self._settings = settings
        self._failing = set(settings.failing)
        self._latency = SeededValues(sampler("latency", settings.latency), count, f"users {seed}")
        self._transit = SeededValues(
            Random.random, count if settings.transit else 0, f"transit {seed}"
        )
        self._stall = SeededValues(Random.random, count if settings.stalls else 0, f"stall {seed}")
        self._rival_dice = Random(f"rival {seed}")
        self._clock: object = self  # no clock yet

    def request(self, user: int, call: Call) -> Awaitable[None]:
        loop = self._loop = asyncio.get_running_loop()
        settings = self._settings
        clock = getattr(loop, "clock_id", None)
        if clock is not self._clock:  # times from another clock mean nothing on this one
            self._clock, self.quota = (
                clock,
                WINDOWS[settings.window](int(settings.quota), settings.per),
            )
            self._began = 0 if clock else loop.time()
            self._rival_next = loop.time() + self._rival_gap()
        transit = settings.transit * self._transit.next(user) if settings.transit else 0
        return over_the_network(transit, partial(self._arrive, user, call))

    def _arrive(self, user: int, call: Call) -> tuple[float, ServiceError | None]:
        settings, now = self._settings, self._loop.time()
        if settings.rival:
            self._serve_rival(now)
        self.arrivals.append(now)
        delay = self._latency.next(user)
        error: ServiceError | None = None
        call.arrived = now
        if wait := self._admit(now, call):
            # Whole seconds, as in HTTP's Retry-After.
            error = QuotaExceeded(retry_after=math.ceil(wait) if settings.retry_after else None)
        elif user in self._failing:
            error = ServiceError(f"INTERNAL_ERROR : User {user} could not be deleted.")
        elif user not in self.users:
            error = UserNotFound.of(user)
        else:
            self.users.remove(user)
            call.done = now
        if settings.stalls and not wait and self._stall.next(user) < settings.stalls:
            delay = STALL
        return delay, error

    def _admit(self, time: float, call: Call | None = None) -> float:
        if (change := self._settings.change) and time >= self._began + change[0]:
            self.quota.calls = int(change[1])
        return self.quota.admit(time, call)

    def _serve_rival(self, now: float) -> None:
        """Catch up on the rival's calls, so that no background task is needed."""
        while self._rival_next <= now:
            self.rival_calls.append(self._rival_next)
            if self._admit(self._rival_next):
                self.rival_refused += 1
            self._rival_next += self._rival_gap()

    def _rival_gap(self) -> float:
        rival = self._settings.rival
        return 2 * self._rival_dice.random() / rival if rival else math.inf
