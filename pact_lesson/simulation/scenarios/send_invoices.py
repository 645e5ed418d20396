"""A mailing service with a quota, faults and lost replies, where a retry can send twice."""

import asyncio
import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from random import Random

from ...control.arguments import Task, positive, whole
from ...i18n import say_counted
from ..errors import QuotaExceeded, ServiceError
from ..runs.recorder import Call
from ..runs.run import QUOTA, Load
from ..runs.wording import SENT
from .quota import SlidingWindow
from .scenario import MOST_TASKS, Scenario, ServiceReport, over_the_network

REPLY, TRANSIT, LOST_REPLY = (0.1, 1.5), 0.2, 300.0  # seconds
BAD_ADDRESSES, UNAVAILABLE, LOST_REPLIES = 0.03, 0.08, 0.04  # probabilities


class Unavailable(ServiceError):
    """The service had a passing fault, and did nothing."""


class BadAddress(ServiceError):
    """This invoice can never be sent."""


@dataclass
class _State:
    quota: SlidingWindow
    bad: set[int]
    attempts: Counter[int] = field(default_factory=Counter)
    sent: Counter[int] = field(default_factory=Counter)
    keys: set[Hashable] = field(default_factory=set)


@dataclass(frozen=True, repr=False)
class SendInvoices(Scenario):
    """`send` each of `invoices`. A call whose `key` was seen before succeeds and sends nothing."""

    count: int = 200
    _: KW_ONLY
    quota: int = 40
    per: float = 10.0

    verb = SENT
    handle = "api"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "count", whole("count", self.count, 0, MOST_TASKS))
        whole("quota", self.quota)
        positive("per", self.per)

    @property
    def invoices(self) -> list[int]:
        return list(range(self.count))

    async def send(self, invoice: int, key: Hashable = None) -> str:
        if not isinstance(invoice, int) or invoice not in range(self.count):
            raise TypeError(f"send takes one item of api.invoices, not {invoice!r}")
        hash(key)  # raise for an unhashable key here, not later in the service's timer
        self._state.attempts[invoice] += 1
        # The same attempt has the same luck under every strategy.
        dice = Random(f"{self.seed} {invoice} {self._state.attempts[invoice]}")
        with self.recorder.call(invoice) as call:
            arrive = partial(self._arrive, invoice, key, dice, call)
            await over_the_network(dice.uniform(0, TRANSIT), arrive)
        return f"receipt {invoice}"

    @property
    def size(self) -> int:
        return self.count

    def tasks(self) -> list[Task[str]]:
        return [partial(self.send, invoice) for invoice in self.invoices]

    def report(self, duration: float) -> ServiceReport:
        state = self._state
        lost = [n for n in self.invoices if n not in state.sent and n not in state.bad]
        twice = sorted(n for n, times in state.sent.items() if times > 1)
        remarks = (
            say_counted("{count} undeliverable", count=len(state.bad)),
            say_counted("{count} lost", count=len(lost)),
            say_counted("{count} sent twice", count=len(twice)),
        )
        return ServiceReport(
            self.count,
            len(state.sent),
            Load.of_calls(state.quota.arrivals, self.quota, self.per, limit_label=QUOTA),
            {"bad": sorted(state.bad), "lost": lost, "twice": twice},
            remarks,
            state.quota.window(),
        )

    def _arrive(
        self, invoice: int, key: Hashable, dice: Random, call: Call
    ) -> tuple[float, Exception | None]:
        state, delay = self._state, dice.uniform(*REPLY)
        now = call.arrived = asyncio.get_running_loop().time()
        if wait := state.quota.admit(now, call):
            return delay, QuotaExceeded("TOO_MANY_REQUESTS : Slow down.", math.ceil(wait))
        if dice.random() < UNAVAILABLE:
            return delay, Unavailable("UNAVAILABLE : Please try again.")
        if invoice in state.bad:
            return delay, BadAddress(f"BAD_ADDRESS : Invoice {invoice} has no valid address.")
        if key is None or key not in state.keys:
            state.keys.add(key)
            state.sent[invoice] += 1
            call.done = now
        return LOST_REPLY if dice.random() < LOST_REPLIES else delay, None

    @cached_property
    def _state(self) -> _State:
        dice = Random(f"addresses {self.seed}")
        bad = {n for n in self.invoices if dice.random() < BAD_ADDRESSES}
        return _State(SlidingWindow(int(self.quota), self.per), bad)
