"""A round: everyone reads the shop's products at once, on one quota."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from random import Random
from typing import NamedTuple

from ..i18n import say
from ..practice import PracticeAPI
from ..practice.shop import Reply, Request, Target
from ..simulation.runs.run import Details, Load, Run
from ..simulation.simulate import run_of

PRODUCTS = 1000
MOST_OPEN = 8  # calls of one player. Any more wait for their turn
MOST_CALLS = 500  # in a second, of all the players. In a large class, slower replies see to that
STYLES = {
    "at once": say("retry at once"),
    "back off": say("back off"),
}


class Score(NamedTuple):
    style: str  # a key of STYLES
    players: int
    simulated: int  # of those
    quota: int
    seconds: float
    done: int
    wasted: int  # calls that were refused, or that fetched a product again
    fairness: float  # Jain's index: 1 if all did the same, and 1 / players if one did everything
    least: int
    most: int


@dataclass
class _Player:
    row: int
    name: str
    is_simulated: bool
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MOST_OPEN))


@dataclass(frozen=True, repr=False, kw_only=True)
class Round(PracticeAPI):
    """A player is known by their key. Each has all the products to read."""

    seconds: float
    style: str

    @classmethod
    def for_a_class(cls, players: int, seconds: float, style: str) -> "Round":
        reply = max(0.2, players * MOST_OPEN / MOST_CALLS)
        quota = min(max(10, 2 * players), MOST_CALLS // 5)
        latency = (0.7 * reply, 1.3 * reply)
        return cls(PRODUCTS, quota=quota, latency=latency, seconds=seconds, style=style)

    @cached_property
    def players(self) -> dict[str, _Player]:
        return {}

    @cached_property
    def _tasks(self) -> dict[tuple[int, int], int]:
        """A number for each row and product that has had a call."""
        return {}

    @property
    def size(self) -> int:
        return len(self._tasks)

    @property
    def seconds_left(self) -> float:
        return max(0, self.seconds - self.recorder.now())

    def begin(self) -> None:
        self.recorder.origin = asyncio.get_running_loop().time()

    def enter(self, key: str, name: str, is_simulated: bool = False) -> int:
        """Returns the player's row."""
        return self.players.setdefault(key, _Player(len(self.players), name, is_simulated)).row

    def accepts(self, key: str) -> bool:
        return key in self.players

    def row_of(self, target: Target | None, request: Request) -> int | None:
        if target is None or target.route != "product":
            return None
        row = self.players[request.headers["Authorization"].removeprefix("Bearer ")].row
        return self._tasks.setdefault((row, target.number), len(self._tasks))

    async def answer_to(self, key: str, request: Request) -> Reply:
        async with self.players[key].turns:
            if not self.seconds_left:
                return await no_round()
            return await self.answer(request._replace(headers={"Authorization": f"Bearer {key}"}))

    async def classmates(self, count: int) -> None:
        """Play for this many simulated classmates, until the round ends."""

        async def worker(key: str, products: range, dice: Random) -> None:
            for product in products:
                request, failures = Request("GET", f"/products/{product}", {}, {}), 0
                while (await self.answer_to(key, request)).status != 200:
                    if not self.seconds_left:
                        return
                    if self.style == "back off":
                        await asyncio.sleep(0.5 * 2 ** min(failures, 2) * dice.uniform(0.5, 1.5))
                    failures += 1

        async with asyncio.TaskGroup() as group:
            for number in range(1, count + 1):
                key, dice = f"simulated-{number}", Random(number)
                self.enter(key, str(say("simulated {n}", n=number)), True)
                # Some are greedy at first. Once they have agreed to back off, all are modest.
                workers = 2 if self.style == "back off" else 1 + 3 * number % MOST_OPEN
                for first in range(workers):
                    group.create_task(worker(key, range(first, PRODUCTS, workers), dice))

    def done_by_row(self) -> list[int]:
        rows = [row for row, _ in self._tasks]
        done = Counter(rows[task] for task in self.recorder.succeeded)
        return [done[row] for row in range(len(self.players))]

    def _names(self, with_names: bool) -> tuple[str, ...]:
        return tuple(
            each.name if with_names or each.is_simulated else str(say("player {n}", n=each.row))
            for each in self.players.values()
        )

    def shares(self, with_names: bool) -> list[tuple[str, int]]:
        """How many products each player has read, the most first."""
        pairs = zip(self._names(with_names), self.done_by_row(), strict=True)
        return sorted(pairs, key=lambda pair: -pair[1])

    def score(self) -> Score:
        done = self.done_by_row()
        squares = len(done) * sum(each * each for each in done)
        return Score(
            style=self.style,
            players=len(done),
            simulated=sum(player.is_simulated for player in self.players.values()),
            quota=self.quota,
            seconds=self.seconds,
            done=sum(done),
            wasted=len(self.recorder.calls) - self.recorder.open - sum(done),
            fairness=sum(done) ** 2 / squares if squares else 1,
            least=min(done, default=0),
            most=max(done, default=0),
        )

    def most_accepted(self) -> int:
        """In any one second."""
        return Load.of_calls([entry[0] for entry in self._state.quota.counted], None).peak

    def run(self, with_names: bool) -> Run:
        """The calls that have ended so far, with a worker's row for each player."""
        whole = run_of(self, str(STYLES[self.style]), self.seconds - self.seconds_left)
        ended = [call.span is not None for call in self.recorder.calls]
        spans, rows = tuple(compress(whole.spans, ended)), [row for row, _ in self._tasks]
        tasks = {task: n for n, task in enumerate(dict.fromkeys(span.task for span in spans))}
        details = Details._make(tuple(compress(column, ended)) for column in whole.details)
        return replace(
            whole,
            total=len(tasks),
            spans=tuple(span._replace(task=tasks[span.task]) for span in spans),
            duration=max((span.end for span in spans), default=0),
            details=details._replace(caller=tuple(rows[span.task] for span in spans)),
            worker_names=self._names(with_names),
        )


async def no_round() -> Reply:
    await asyncio.sleep(1)  # so that a loop that retries at once stays slow
    return Reply(503, {"error": "No round is running."})
