"""A rate limit that holds where it is counted: at the service."""

import asyncio
import heapq
import itertools
import threading
from collections import OrderedDict
from contextvars import ContextVar
from weakref import WeakKeyDictionary

from .arguments import not_negative, positive, whole


class Rate:
    """The service sees at most `calls` in any `per` seconds.

    A call is counted somewhere between our sending it and its reply, so its slot comes back
    `per` after the reply. If calls are known to arrive within `transit` seconds, the slot
    need not wait for a slow reply: it is back at `min(reply, sent + transit) + per`.
    """

    def __init__(self, calls: int, per: float = 1.0, *, transit: float | None = None) -> None:
        self.calls = whole("calls", calls)
        self.per = positive("per", per)
        self.transit = None if transit is None else not_negative("transit", transit)
        self._windows: WeakKeyDictionary[object, _Window] = WeakKeyDictionary()

    def slot(self) -> "Slot":
        """Room for one call: `async with rate.slot(): await call()`."""
        return Slot(self)

    def _window(self) -> "_Window":
        # All real loops read one clock, so they share a window. Each simulation has its own.
        clock = getattr(asyncio.get_running_loop(), "clock_id", asyncio)
        return self._windows.get(clock) or self._windows.setdefault(clock, _Window(self.calls))

    def __repr__(self) -> str:
        per = "" if self.per == 1 else f", per={self.per}"
        transit = "" if self.transit is None else f", transit={self.transit}"
        return f"Rate({self.calls}{per}{transit})"


# Child tasks inherit context variables, so they know which slots they were started in.
_entered: ContextVar[tuple["Slot", ...]] = ContextVar("entered_slots", default=())
_joining = threading.RLock()


class Slot:
    """One call's share of a Rate."""

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._spent = False
        self._window: _Window | None = None  # set while the slot is open

    async def __aenter__(self) -> "Slot":
        rate, window = self._rate, self._rate._window()
        around = tuple(slot for slot in _entered.get() if slot._window)
        if any(slot._window is window for slot in around):
            raise RuntimeError(
                f"Code inside a slot of {rate} asked the same Rate for another: a nested slot "
                "can wait for ever. Take one slot for each call, around that call alone. "
                "A pool with rate= already takes one for each task."
            )
        if self._spent:
            raise RuntimeError("A slot is for one call. Call rate.slot() again for the next.")
        self._spent = True
        window.join(self)
        try:
            self._ticket = await window.take()
        except BaseException:
            window.leave(self)
            raise
        self._window = window
        _entered.set((*around, self))
        if rate.transit is not None:
            window.give_back(self._ticket, after=rate.transit + rate.per)
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        window, self._window = self._window, None
        assert window is not None
        # An error may be the client's own timeout, with the call still on its way.
        if error is None or self._rate.transit is None:
            window.give_back(self._ticket, after=self._rate.per)
        window.leave(self)

    def unused(self) -> None:
        """Say that no call was made, so that the slot is free again at once."""
        if self._window:
            self._window.give_back(self._ticket, after=0)


class _Window:
    """The slots that are out, on one clock. It keeps times, since timers die with their loop."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._tickets = itertools.count()
        self._out: set[int] = set()
        self._due: list[tuple[float, int]] = []  # a heap; a ticket's earliest entry frees it
        self._queue: OrderedDict[asyncio.Event, None] = OrderedDict()  # anyone can leave cheaply
        self._users: dict[Slot, asyncio.AbstractEventLoop] = {}

    def join(self, slot: Slot) -> None:
        """Refuse a second thread, which could never be woken from ours."""
        loop = asyncio.get_running_loop()
        with _joining:
            other = next(reversed(self._users.values()), loop)
            if other is not loop and other.is_running():
                raise RuntimeError(
                    "This Rate is in use on another thread's event loop. Make the calls from "
                    "one loop, or give each thread a Rate with its share of the limit."
                )
            self._users[slot] = loop

    def leave(self, slot: Slot) -> None:
        with _joining:
            del self._users[slot]

    async def take(self) -> int:
        loop = asyncio.get_running_loop()
        me = asyncio.Event()
        self._queue[me] = None
        alarm = None
        try:
            # Only the first in the queue watches the clock, so nobody can overtake.
            while self._first() is not me or not self._has_room(loop.time()):
                if alarm:
                    alarm.cancel()
                if self._first() is me and self._due:
                    alarm = loop.call_at(self._due[0][0], me.set)
                me.clear()
                await me.wait()
        finally:
            if alarm:
                alarm.cancel()
            del self._queue[me]
            self._wake_first()
        ticket = next(self._tickets)
        self._out.add(ticket)
        return ticket

    def give_back(self, ticket: int, after: float) -> None:
        entry = (asyncio.get_running_loop().time() + after, ticket)
        heapq.heappush(self._due, entry)
        if self._due[0] is entry:
            self._wake_first()

    def _has_room(self, now: float) -> bool:
        while self._due and self._due[0][0] <= now:
            self._out.discard(heapq.heappop(self._due)[1])
        return len(self._out) < self._size

    def _first(self) -> asyncio.Event | None:
        return next(iter(self._queue), None)

    def _wake_first(self) -> None:
        if first := self._first():
            first.set()
