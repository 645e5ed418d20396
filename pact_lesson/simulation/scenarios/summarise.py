"""A text API that limits both requests and tokens, and says a call's cost only in its reply."""

import asyncio
from collections import deque
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from random import Random
from typing import ClassVar, NamedTuple

from ...control.arguments import Task, not_negative, positive, whole
from ...i18n import say
from ..errors import QuotaExceeded
from ..runs.recorder import Call
from ..runs.run import TOLERANCE, Load
from ..runs.wording import SUMMARISED, by_period
from .scenario import (
    MOST_TASKS,
    Latency,
    Scenario,
    SeededValues,
    ServiceReport,
    over_the_network,
    sampler,
)

PERIODS = {1.0: "second", 60.0: "minute", 3600.0: "hour"}  # for the service's own errors


class Text(NamedTuple):
    number: int
    tokens: int


class Summary(NamedTuple):
    number: int
    tokens: int  # what the call used: the text's and the summary's together


@dataclass
class _State:
    latency: SeededValues
    transit: SeededValues
    length: list[int]  # of each summary
    counted: deque[tuple[float, int]] = field(default_factory=deque)
    arrivals: list[tuple[float, int]] = field(default_factory=list)
    done: set[int] = field(default_factory=set)


@dataclass(frozen=True, repr=False)
class Summarise(Scenario):
    """`summarise` each of `texts`. A summary has at most `longest_summary` tokens."""

    count: int = 600
    _: KW_ONLY
    requests: int = 500
    tokens: int = 90_000
    per: float = 60.0
    latency: Latency = (1, 5)
    transit: float = 0.05
    counts: str = "used"  # or "most": as if every summary had `longest_summary` tokens

    verb = SUMMARISED
    handle = "api"
    longest_summary: ClassVar[int] = 1000
    longest_text: ClassVar[int] = 2000

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "count", whole("count", self.count, 0, MOST_TASKS))
        whole("requests", self.requests)
        whole("tokens", self.tokens, least=self.longest_text + self.longest_summary)
        positive("per", self.per)
        sampler("latency", self.latency)
        not_negative("transit", self.transit)
        if self.counts not in ("used", "most"):
            raise ValueError(f'counts must be "used" or "most", not {self.counts!r}')

    @property
    def tokens_left(self) -> int:
        """What the service said remained, when it last accepted a call."""
        return self.tokens - sum(cost for _, cost in self._state.counted)

    @cached_property
    def texts(self) -> list[Text]:
        dice = Random(f"texts {self.seed}")
        lengths = (50 + dice.random() ** 3 * (self.longest_text - 50) for _ in range(self.count))
        return [Text(number, round(length)) for number, length in enumerate(lengths)]

    async def summarise(self, text: Text) -> Summary:
        if not isinstance(text, Text) or text not in self.texts[text.number : text.number + 1]:
            raise TypeError(f"summarise takes one item of api.texts, not {text!r}")
        state = self._state
        used = text.tokens + state.length[text.number]
        cost = used if self.counts == "used" else text.tokens + self.longest_summary
        with self.recorder.call(text.number) as call:
            transit = self.transit * state.transit.next(text.number)
            await over_the_network(transit, partial(self._arrive, text.number, cost, call))
        return Summary(text.number, used)

    @property
    def size(self) -> int:
        return self.count

    def tasks(self) -> list[Task[Summary]]:
        return [partial(self.summarise, text) for text in self.texts]

    def report(self, duration: float) -> ServiceReport:
        state = self._state
        times = [time for time, _ in state.arrivals]
        costs = tuple(cost for _, cost in state.arrivals)
        of_requests = by_period(
            self.per,
            say("requests\nper second"),
            say("requests\nper minute"),
            say("requests\nper hour"),
            say("requests\nper {per:g} s"),
        )
        of_tokens = by_period(
            self.per,
            say("tokens\nper second"),
            say("tokens\nper minute"),
            say("tokens\nper hour"),
            say("tokens\nper {per:g} s"),
        )
        requests = Load.of_calls(times, self.requests, self.per, of_requests)
        load = Load.of_calls(times, self.tokens, self.per, of_tokens, amounts=costs, also=requests)
        return ServiceReport(self.count, len(state.done), load, {})

    def _arrive(self, number: int, cost: int, call: Call) -> tuple[float, Exception | None]:
        state = self._state
        now = call.arrived = asyncio.get_running_loop().time()
        state.arrivals.append((now, cost))
        counted, delay = state.counted, state.latency.next(number)
        while counted and counted[0][0] + self.per <= now + TOLERANCE:
            counted.popleft()
        used = {"requests": len(counted) + 1, "tokens": sum(n for _, n in counted) + cost}
        for name, limit in (("requests", self.requests), ("tokens", self.tokens)):
            if used[name] > limit:
                period = PERIODS.get(self.per, f"{self.per:g} s")
                text = f"{used[name]:,} {name}, and the limit is {limit:,} per {period}."
                return delay / 10, QuotaExceeded(f"RATE_LIMIT : {text}")
        counted.append((now, cost))
        state.done.add(number)
        call.done = now
        return delay, None

    @cached_property
    def _state(self) -> _State:
        dice = Random(f"summaries {self.seed}")
        return _State(
            SeededValues(sampler("latency", self.latency), self.count, f"latency {self.seed}"),
            SeededValues(Random.random, self.count, f"transit {self.seed}"),
            [round(20 + dice.random() ** 4 * (self.longest_summary - 20)) for _ in self.texts],
        )
