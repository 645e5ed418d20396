"""What every simulated service has in common."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, fields, replace
from functools import cached_property
from random import Random
from typing import Any, ClassVar, NamedTuple, NoReturn

from ...control.arguments import Task, not_negative, positive, whole
from ..clock.loop import server_side_timer
from ..runs.recorder import Call, Recorder
from ..runs.run import QUOTA, Buffer, Load, QuotaWindow
from ..runs.wording import DONE, Label, Verb
from .quota import WINDOWS, Quota

MOST_TASKS = 5_000_000  # a Run keeps every call: this many need a few GB
Latency = float | tuple[float, float] | Callable[[Random], float]
Arrive = Callable[[], tuple[float, Exception | None]]


class ServiceReport(NamedTuple):
    """The service's side of a Run."""

    total: int
    done: int
    load: Load
    facts: dict[str, Any]
    remarks: tuple[Label, ...] = ()
    window: QuotaWindow | None = None
    buffer: Buffer | None = None
    outage: tuple[float, float] | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Scenario(ABC):
    """Frozen settings, and the service they describe. A copy starts with fresh state."""

    seed: int = 0

    verb: ClassVar[Verb | Label] = DONE
    # A strategy whose first parameter has this name is handed the service, not its tasks.
    handle: ClassVar[str] = "service"

    def __post_init__(self) -> None:
        whole("seed", self.seed, least=0)

    @cached_property
    def recorder(self) -> Recorder:
        return Recorder()

    def reply_time(self, latency: Latency) -> float:
        """A random reply time in seconds, repeatable for this scenario's seed."""
        return sampler("latency", latency)(self._dice)

    @cached_property
    def _dice(self) -> Random:
        return Random(self.seed)

    def count_against_quota(self, call: Call) -> float:
        """Return 0 if the settings `quota`, `per` and `window` allow this call, and count it.

        Otherwise return the seconds until there is room.
        """
        call.arrived = self.recorder.now()
        return self._counted_quota.admit(call.arrived, call)

    @cached_property
    def _counted_quota(self) -> Quota:
        if (window := getattr(self, "window", "sliding")) not in WINDOWS:
            raise ValueError(f"window must be one of {', '.join(WINDOWS)}, not {window!r}")
        calls = whole("quota", getattr(self, "quota", 0))
        return WINDOWS[window](calls, positive("per", getattr(self, "per", 1)))

    @property
    def extra_steps(self) -> int:
        """The work of unusually costly calls so far, as steps of the event loop."""
        return 0

    @property
    def size(self) -> int:
        """How many tasks the job has."""
        return self._first_count

    @cached_property
    def _first_count(self) -> int:
        return len(self.tasks())  # once, because `tasks` may list only what is left

    @abstractmethod
    def tasks(self) -> list[Task[Any]]:
        """The whole job, one task for each row of the timeline."""

    def handed_over(self) -> Any:
        """What a strategy gets whose first parameter is called `handle`."""
        return self

    def report(self, duration: float) -> ServiceReport:
        """By default, compare the calls with the scenario's `quota` or `max_open`, if any."""
        spans = self.recorder.spans()
        if quota := getattr(self, "quota", None):
            sent, per = [span.start for span in spans], getattr(self, "per", 1)
            load = Load.of_calls(sent, quota, per, limit_label=QUOTA)
        else:
            load = replace(Load.of_spans(spans), limit=getattr(self, "max_open", None))
        window = self._counted_quota.window() if "_counted_quota" in vars(self) else None
        return ServiceReport(self.size, len(self.recorder.succeeded), load, {}, window=window)

    async def around(self, job: Callable[[], Awaitable[Any]]) -> Any:
        """Run `job` with any setup and cleanup, for a strategy that is given only the tasks."""
        return await job()

    def __iter__(self) -> NoReturn:
        raise TypeError(
            f"{type(self).__name__} is a service, not a list. To get its tasks, rename the "
            f"strategy's first parameter from `{self.handle}` to `tasks`."
        )

    def __repr__(self) -> str:
        changed = [f for f in fields(self) if getattr(self, f.name) != f.default]
        settings = ", ".join(f"{f.name}={getattr(self, f.name)!r}" for f in changed)
        return f"{type(self).__name__}({settings})"


@dataclass(frozen=True)
class LogNormal:
    """Reply times with a long tail, as real services have."""

    median: float = 0.2
    sigma: float = 0.6

    def __post_init__(self) -> None:
        positive("median", self.median)
        not_negative("sigma", self.sigma)

    def __call__(self, dice: Random) -> float:
        return self.median * dice.lognormvariate(0, self.sigma)


def sampler(name: str, latency: Latency) -> Callable[[Random], float]:
    """Check a setting given as seconds, `(shortest, longest)` or a function of a Random."""
    if callable(latency):
        return latency
    ends = latency if isinstance(latency, tuple | list) else (latency, latency)
    if len(ends) != 2 or not_negative(name, ends[0]) > not_negative(name, ends[1]):
        raise ValueError(f"{name} must be seconds or (shortest, longest), not {latency!r}")
    low, high = ends
    return lambda dice: low + (high - low) * dice.random()


class SeededValues:
    """Seeded values by task, so that every strategy meets the same slow and quick replies."""

    def __init__(self, draw: Callable[[Random], float], count: int, seed: int | str) -> None:
        self._draw = draw
        self._dice = Random(seed)
        self._first = {task: draw(self._dice) for task in range(count)}

    def next(self, task: int) -> float:
        first = self._first.pop(task, None)
        return self._draw(self._dice) if first is None else first


def over_the_network(transit: float, arrive: Arrive) -> Awaitable[None]:
    """Call `arrive` after `transit` seconds. It gives the time until the reply, and any error.

    The service works from timers of its own: a call that has left can't be cancelled.
    """
    loop = asyncio.get_running_loop()
    reply: asyncio.Future[None] = loop.create_future()
    if transit:
        loop.call_later(transit, _serve, arrive, reply)
    else:
        _serve(arrive, reply)
    return reply


@server_side_timer
def _serve(arrive: Arrive, reply: asyncio.Future[None]) -> None:
    delay, error = arrive()
    reply.get_loop().call_later(delay, _answer, reply, error)


def _answer(reply: asyncio.Future[None], error: Exception | None) -> None:
    if reply.cancelled():
        return
    if error is None:
        reply.set_result(None)
    else:
        reply.set_exception(error)


class OpenCalls:
    """Counts the calls that a service has open, and remembers when."""

    def __init__(self) -> None:
        self._rises: list[float] = []
        self._falls: list[float] = []

    @property
    def count(self) -> int:
        return len(self._rises) - len(self._falls)

    async def hold(self, seconds: float) -> None:
        now = asyncio.get_running_loop().time
        self._rises.append(now())
        try:
            await asyncio.sleep(seconds)
        finally:
            self._falls.append(now())

    def load(self, label: Label, limit: int) -> Load:
        return Load(label, limit, tuple(self._rises), tuple(self._falls))


def check_failing(failing: Collection[int], count: int, noun: str) -> None:
    if not isinstance(failing, Collection) or isinstance(failing, str):
        raise TypeError(f"failing must list {noun} by number, such as (3, 7), not {failing!r}")
    for item in failing:
        if whole("each of failing", item, least=0) >= count:
            raise ValueError(f"failing names {item}, but the {noun} are numbered 0 to {count - 1}")
