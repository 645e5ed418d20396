"""A rate's bookkeeping: how much is in use, when it is free again, and who is waiting."""

import asyncio
import math
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Collection
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Generic

from ._margin import Margin, SlowReplies
from ._pause import Pause
from .arguments import T
from .errors import RateMisuse

LATE = 0.002  # seconds by which a timer may be late without slowing evenly spaced calls
shares_taken: ContextVar[list["Share"] | None] = ContextVar("shares", default=None)  # for charts
_joining = threading.Lock()


@dataclass(eq=False, slots=True)
class Share:
    """What one call takes from one window. Its times are filled in as they become known."""

    window: "Window"
    cost: float
    taken: float = math.inf
    counted: float = math.inf  # the latest time at which the service can have counted the call
    back: float = math.inf
    arrival: asyncio.TimerHandle | None = None  # fires when the call must have reached the service


async def take(shares: Collection[Share], max_wait: float, unless: Callable[[], object]) -> bool:
    """Wait in each window's queue, and then take all the shares in one moment, or none."""
    loop, me = asyncio.get_running_loop(), asyncio.Event()
    try:
        while (chance := max(share.window.chance(me, share) for share in shares)) > loop.time():
            for share in shares:
                share.window.pause.seconds_left(max_wait)  # raises if that is too long to wait
            timer = loop.call_at(chance, me.set) if chance < math.inf else None
            me.clear()
            try:
                await me.wait()
            finally:
                if timer:
                    timer.cancel()
        if unless():
            return False
        for share in shares:
            share.window.add(share)
        return True
    finally:
        for share in shares:
            share.window.leave(me)


class Window:
    """The state of one rate. Shares expire by timestamp, since a timer is lost with its loop."""

    def __init__(
        self,
        name: str,
        calls: float,
        per: float,
        transit: float | None,
        spread: bool,
        margin: Margin | None = None,
        slow_replies: SlowReplies | None = None,
    ) -> None:
        self.name, self.calls, self.per, self.transit = name, calls, per, transit
        self.spread, self.margin = spread, margin
        self._slow_replies = slow_replies
        self._last_turn, self._last_cost = -math.inf, 0.0  # of the latest call, when spreading
        self.pause = Pause()
        self.loop = asyncio.get_running_loop()
        self._on_the_way: set[Share] = set()
        self._coming_back: deque[Share] = deque()
        self._used = 0.0  # total cost of the shares in the two collections above
        self._queue: OrderedDict[asyncio.Event, float] = OrderedDict()  # O(1) removal of a waiter
        self._queued = 0.0

    def chance(self, me: asyncio.Event, share: Share) -> float:
        """Queue this waiter, and return when it may go or should check again (inf: when woken)."""
        with _joining:
            if self.loop is not (loop := asyncio.get_running_loop()):
                self._move_to(loop)
            if me not in self._queue:
                self._queue[me] = share.cost
                self._queued += share.cost
        while self._coming_back and self._coming_back[0].back <= loop.time():
            self._used -= self._coming_back.popleft().cost
        if next(iter(self._queue)) is me:
            return max(self.room_for(share.cost), self.next_turn(), self.pause.until)
        # Those ahead may be waiting for another rate. Pass them only if there is room for all.
        may_pass = not self.spread and self.room_for(self._queued) == 0
        return self.pause.until if may_pass else math.inf

    def room_for(self, cost: float) -> float:
        """0 if there is room now, or else the time at which there may be."""
        if self._used + cost <= self.calls or not (self._on_the_way or self._coming_back):
            return 0 if cost <= self.calls else math.inf
        return self._coming_back[0].back if self._coming_back else math.inf

    def next_turn(self) -> float:
        """With `spread`, the earliest next start: the last call's turn plus cost * per / calls."""
        return self._last_turn + self._last_cost * self.per / self.calls

    def add(self, share: Share) -> None:
        share.taken = self.loop.time()
        if self.spread:
            late = share.taken - self.next_turn()
            self._last_turn = share.taken - (late if late <= LATE else 0)
            self._last_cost = share.cost
        self._on_the_way.add(share)
        self._used += share.cost
        if (transit := self.margin.seconds if self.margin else self.transit) is not None:
            share.arrival = self.loop.call_later(transit, self._counted, share)
        if (watcher := shares_taken.get()) is not None:
            watcher.append(share)

    def leave(self, me: asyncio.Event) -> None:
        self._queued -= self._queue.pop(me, 0)
        self._wake_first()

    def settle(self, share: Share, cost: float) -> None:
        if share in self._on_the_way or share.back > self.loop.time():
            self._used += cost - share.cost
            self._last_cost += cost - share.cost
            share.cost = cost
            self._wake_first()

    def ended(self, share: Share, error: BaseException | None) -> None:
        """The slot's block has been left, with this error or without one."""
        # An error may be the client's own timeout, with the call still on its way.
        if error is None or self.transit is None or self.margin:
            self._counted(share)
        if isinstance(error, Exception):
            self.failed(share, error)
        elif error is None:
            self.succeeded(share)

    def succeeded(self, share: Share) -> None:
        seconds = self.loop.time() - share.taken
        if self.margin:
            self.margin.succeeded(seconds, share.cost / self.calls)
        # With nobody waiting no quota is lost, and a run that is being drawn shows the loss itself.
        elif self._slow_replies and self._queue and shares_taken.get() is None:
            self._slow_replies.note(seconds, self.name, self.per)

    def failed(self, share: Share, error: Exception) -> None:
        if self.margin:
            self.margin.failed(error, share.taken, self.loop.time())

    def apply_retry_after(self, seconds: float) -> None:
        self.pause.apply_retry_after(seconds)
        for waiter in self._queue:  # each has its own max_wait, and may have to fail now
            waiter.set()

    def _counted(self, share: Share, extra: float = 0) -> None:
        if share in self._on_the_way:
            if share.arrival:
                share.arrival.cancel()
                share.arrival = None
            # The clock may be up to a tick behind: 15.6 ms on Windows, and 1 ms under uvloop.
            extra += getattr(self.loop, "_clock_resolution", 0.001)
            share.counted = self.loop.time() + extra
            share.back = share.counted + self.per
            self._coming_back.append(share)
            self._on_the_way.remove(share)
            if len(self._coming_back) == 1:
                self._wake_first()

    def _move_to(self, loop: asyncio.AbstractEventLoop) -> None:
        if (self._on_the_way or self._queue) and self.loop.is_running():
            raise RateMisuse(
                "This Rate is in use on another thread's event loop. Make the calls from "
                "one loop, or give each thread a Rate with its share of the limit."
            )
        # What is left on a loop that has stopped must not hold up this one.
        while self._queue:
            self._wake_first()  # to queue again, if that loop ever runs again
            self._queue.popitem(last=False)
        self.loop, self._queued = loop, 0
        for share in list(self._on_the_way):
            self._counted(share, extra=self.transit or 0)

    def _wake_first(self) -> None:
        if self._queue and not self.loop.is_closed():
            next(iter(self._queue)).set()


class Windows(Generic[T]):
    """A rate's windows, one per clock: real loops share one, and each simulation has its own."""

    def __init__(self) -> None:
        self._on_the_real_clock: dict[object, T] = {}
        self.latest: T | None = None

    def here(self, make: Callable[[], T]) -> T:
        # A simulation's windows are stored on its loop, so that they are freed with the loop.
        kept = getattr(asyncio.get_running_loop(), "rate_windows", self._on_the_real_clock)
        window: T = kept.get(self) or kept.setdefault(self, make())
        self.latest = window
        return window
