"""A rate limit that holds where it is counted: at the service."""

import asyncio
import logging
import math
import threading
from collections import OrderedDict, deque
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from typing import Self
from weakref import WeakKeyDictionary

from .arguments import not_negative, positive, whole
from .errors import RateMisuse

log = logging.getLogger(__package__)
LONG_PAUSE = 10  # seconds; from here on, a silent job looks stuck


@dataclass(frozen=True, eq=False, repr=False)
class Rate:
    """The service sees at most `calls` in any `per` seconds.

    A call is counted somewhere between our sending it and its reply, so its slot comes back
    `per` after the reply. If calls are known to arrive within `transit` seconds, the slot
    need not wait for a slow reply: it is back at `min(reply, sent + transit) + per`.
    """

    calls: int
    per: float = 1.0
    _: KW_ONLY
    transit: float | None = None
    _windows: WeakKeyDictionary[object, "Window"] = field(
        default_factory=WeakKeyDictionary, init=False
    )

    def __post_init__(self) -> None:
        whole("calls", self.calls)
        positive("per", self.per)
        not_negative("transit", 0 if self.transit is None else self.transit)

    def slot(self) -> "Slot":
        """Room for one call: `async with rate.slot(): await call()`."""
        return Slot(self)

    def pause(self, seconds: float) -> None:
        """Hold back everyone who uses this rate."""
        self._window().pause(not_negative("seconds", seconds))

    def _window(self) -> "Window":
        # All real loops read one clock, so they share a window. Each simulation has its own.
        clock = getattr(asyncio.get_running_loop(), "clock_id", asyncio)
        return self._windows.get(clock) or self._windows.setdefault(clock, Window(self))

    def __repr__(self) -> str:
        per = "" if self.per == 1 else f", per={self.per}"
        transit = "" if self.transit is None else f", transit={self.transit}"
        return f"Rate({self.calls}{per}{transit})"


class Pause:
    """Holds everyone back for a time. A pool that has no Rate uses one in its place."""

    until = 0.0

    def pause(self, seconds: float) -> None:
        now = asyncio.get_running_loop().time()
        if (longer := now + seconds - max(self.until, now)) > 0:
            self.until = now + seconds
            level = logging.WARNING if longer >= LONG_PAUSE else logging.INFO
            log.log(level, "Pausing all calls for %g s", seconds)

    def slot(self) -> Self:
        return self

    async def __aenter__(self) -> None:
        while (left := self.until - asyncio.get_running_loop().time()) > 0:
            await asyncio.sleep(left)

    async def __aexit__(self, *_: object) -> None: ...


# Child tasks inherit context variables, so they know which slots they were started in.
_entered: ContextVar[tuple["Slot", ...]] = ContextVar("entered_slots", default=())
_joining = threading.Lock()
slots_taken: ContextVar[list["Slot"] | None] = ContextVar("slots_taken", default=None)  # to draw


class Slot:
    """One call's share of a Rate."""

    def __init__(self, rate: Rate) -> None:
        self.rate = rate
        self.taken = self.counted = self.back = math.inf  # times, once they are known
        self._spent = self._inside = False

    async def __aenter__(self) -> Self:
        rate, window = self.rate, self.rate._window()
        around = tuple(slot for slot in _entered.get() if slot._inside)
        if any(slot._window is window for slot in around):
            raise RateMisuse(
                f"Code inside a slot of {rate} asked the same Rate for another: a nested slot "
                "can wait for ever. Take one slot for each call, around that call alone. "
                "A pool with rate= already takes one for each task."
            )
        if self._spent:
            raise RateMisuse("A slot is for one call. Call rate.slot() again for the next.")
        self._spent = True
        await window.take(self)
        self._window: Window = window
        self._inside = True
        _entered.set((*around, self))
        if (log := slots_taken.get()) is not None:
            log.append(self)
        if rate.transit is not None:
            asyncio.get_running_loop().call_later(rate.transit, window.counted, self)
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._inside = False
        # An error may be the client's own timeout, with the call still on its way.
        if error is None or self.rate.transit is None:
            self._window.counted(self)


class Window(Pause):
    """The slots that are out, on one clock."""

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._loop = asyncio.get_running_loop()
        self._on_the_way: set[Slot] = set()  # the service may not have counted these calls yet
        self._coming_back: deque[float] = deque()  # times, since timers die with their loop
        self._queue: OrderedDict[asyncio.Event, None] = OrderedDict()  # anyone can leave cheaply

    async def take(self, slot: Slot) -> None:
        me = asyncio.Event()
        try:
            while (chance := self._next_chance(me)) > self._loop.time():
                if chance < math.inf:
                    self._loop.call_at(chance, me.set)
                me.clear()
                await me.wait()
            self._on_the_way.add(slot)
            slot.taken = self._loop.time()
        finally:
            self._queue.pop(me, None)
            self._wake_first()

    def counted(self, slot: Slot, extra: float = 0) -> None:
        """The service has counted this call by now, so it will have forgotten it in `per`."""
        if slot in self._on_the_way:
            # The clock may be up to a tick behind: 15.6 ms on Windows, and 1 ms under uvloop.
            extra += getattr(self._loop, "_clock_resolution", 0.001)
            slot.counted = self._loop.time() + extra
            slot.back = slot.counted + self._rate.per
            self._coming_back.append(slot.back)
            self._on_the_way.remove(slot)
            if len(self._coming_back) == 1:
                self._wake_first()

    def _next_chance(self, me: asyncio.Event) -> float:
        with _joining:
            if self._loop is not (loop := asyncio.get_running_loop()):
                self._move_to(loop)
            self._queue[me] = None
        if next(iter(self._queue)) is not me:
            return math.inf  # only the first in the queue watches the clock: nobody can overtake
        while self._coming_back and self._coming_back[0] <= loop.time():
            self._coming_back.popleft()
        if len(self._on_the_way) + len(self._coming_back) < self._rate.calls:
            return self.until
        return self._coming_back[0] if self._coming_back else math.inf

    def _move_to(self, loop: asyncio.AbstractEventLoop) -> None:
        if (self._on_the_way or self._queue) and self._loop.is_running():
            raise RateMisuse(
                "This Rate is in use on another thread's event loop. Make the calls from "
                "one loop, or give each thread a Rate with its share of the limit."
            )
        # What is left on a loop that has stopped must not hold up this one.
        while self._queue:
            self._wake_first()  # to queue again, if that loop ever runs again
            self._queue.popitem(last=False)
        self._loop = loop
        for slot in list(self._on_the_way):
            self.counted(slot, extra=self._rate.transit or 0)

    def _wake_first(self) -> None:
        if self._queue and not self._loop.is_closed():
            next(iter(self._queue)).set()
