"""An event loop whose clock jumps to the next timer instead of waiting for it."""

import asyncio
import concurrent.futures
import heapq
import itertools
import math
from collections.abc import Awaitable, Callable
from contextvars import Context
from functools import partial
from random import Random
from typing import Any, NoReturn, TypeVar

from ...control.arguments import T
from ..errors import Deadlock
from ..internals import LoopBase, callback_of, frame_at, is_cancelled, run_callback, running_loop
from .threads import ThreadClock, has_its_own_thread
from .time_module import SECOND, StartTimes

F = TypeVar("F", bound=Callable[..., object])
ORDINARY = 1000  # turns or clock reads in one instant before the code counts as busy-waiting
POLL = 0.01  # real seconds between looks at a slow thread
QUICK_POLL = 0.0002  # and at a library's own thread, which may answer thousands of times
REAL_WAITS = (
    "Sockets and subprocesses never answer on the virtual clock: await such code directly instead."
)


class ClockId:
    """Identifies one simulation's clock, so that times saved on another can be discarded."""


def server_side_timer(callback: F) -> F:
    """Mark a timer callback as a remote service's, so it fires even during `time.sleep`."""
    callback.is_server_side = True  # type: ignore[attr-defined]
    return callback


class VirtualLoop(LoopBase):
    get_debug: Any = bool  # `bool()` is a fast False; every future and step calls this

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.clock_id = ClockId()
        self.rate_windows: dict[object, object] = {}
        self.random = Random(f"loop {seed}")
        self.began = StartTimes()
        self.progress = 0
        self.step: asyncio.Handle | None = None  # the callback that is running
        self.fatal: BaseException | None = None
        self.main: asyncio.Future[Any] | None = None
        self.now = 0  # whole nanoseconds, so ten sleeps of 0.1 make exactly 1.0
        self.timers: list[tuple[int, int, asyncio.TimerHandle]] = []
        self._order = itertools.count()  # equal timers fire in the order they were set
        self._watched = False  # whether anyone has read the clock in this turn
        self._reads = 0  # how many times this step has read the clock
        self._slow_threads: dict[concurrent.futures.Future[Any], asyncio.Future[Any]] = {}
        self._from_threads: list[asyncio.Future[Any]] = []  # that a library's thread may answer

    def time(self) -> float:
        self._watched = True
        return self.now / SECOND

    def read(self) -> int:
        """The time for the `time` module. Many reads advance it, so that a busy-wait ends."""
        self._watched = True
        self._reads += 1
        self.pass_time(_busy(self._reads))
        return self.now

    def block(self, seconds: float) -> None:
        """`time.sleep`: time passes, and no task gets a turn."""
        if not seconds >= 0:
            raise ValueError("sleep length must be non-negative")
        self.pass_time(max(round(seconds * SECOND), 1 if seconds else 0))

    def create_future(self) -> asyncio.Future[Any]:
        future: asyncio.Future[Any] = asyncio.Future(loop=self)
        if has_its_own_thread(frame_at(1)):
            self._from_threads.append(future)
        return future

    def _awaits_a_librarys_thread(self) -> bool:
        while self._from_threads and self._from_threads[-1].done():
            self._from_threads.pop()
        return bool(self._from_threads)

    def call_soon(  # type: ignore[override]
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> asyncio.Handle:
        self.ready.append(handle := asyncio.Handle(callback, args, self, context))
        return handle

    def call_at(  # type: ignore[override]
        self,
        when: float,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> asyncio.TimerHandle:
        timer = asyncio.TimerHandle(when, callback, args, self, context)
        if when != math.inf:
            # At least 1 ns ahead, or a loop that sleeps for a tiny remainder would never end.
            due = max(round(when * SECOND), self.now + 1)
            heapq.heappush(self.timers, (due, next(self._order), timer))
        return timer

    def abort(self, error: BaseException) -> None:
        """Raise `error` out of the loop after the current step, where no task can catch it."""
        if self.fatal is None or not isinstance(error, Exception):
            self.fatal = error

    def spin(self, done: Callable[[], bool], seconds: float = math.inf) -> bool:
        """Run until `done()`, or for `seconds`. False if nothing was left to run before that."""
        ready, timers, turns = self.ready, self.timers, 0
        deadline = self.now + seconds * SECOND
        while self.fatal is None and not done() and self.now < deadline:
            if not ready and self._slow_threads:
                self._keep_pace_with_threads(POLL)
            elif not ready and self._from_threads and self._awaits_a_librarys_thread():
                self._keep_pace_with_threads(QUICK_POLL)
            elif not ready:
                while timers and timers[0][2].cancelled():
                    heapq.heappop(timers)
                if not timers:
                    return False
                self.now, turns = timers[0][0] if timers[0][0] < deadline else int(deadline), 0
            elif (timers or self._watched) and (turns := turns + 1) >= ORDINARY:
                moved = self.now + _busy(turns)
                self.now = min(moved, timers[0][0]) if timers else moved
            self._watched = False
            while timers and timers[0][0] <= self.now:
                ready.append(heapq.heappop(timers)[2])
            for _ in range(len(ready)):
                if not is_cancelled(handle := ready.popleft()):
                    self.take_step(handle)
                if self.fatal is not None:
                    break
        if self.fatal is not None:
            raise self.fatal
        return True

    def take_step(self, handle: asyncio.Handle) -> None:
        self._reads = 0
        try:
            self.step = handle
            run_callback(handle)
        finally:
            self.step = None

    def finish(self, work: Awaitable[T]) -> T:
        main = asyncio.ensure_future(work, loop=self)
        self.main = main
        try:
            if self.spin(main.done):
                return main.result()
        finally:
            if main.done() and not main.cancelled():
                main.exception()  # mark it as seen, or asyncio would log it after a Ctrl-C
        raise Deadlock(
            f"Deadlock at {self.time():g} s: every task is waiting, and no timer is left to wake "
            f"one. Look for a lock, event or queue that nobody releases. {REAL_WAITS}"
        )

    def pass_time(self, nanoseconds: int) -> None:
        until, timers = self.now + nanoseconds, self.timers
        while timers and timers[0][0] <= until:
            self.now, _, timer = heapq.heappop(timers)
            if hasattr(callback_of(timer), "is_server_side"):
                run_callback(timer)
            else:
                self.ready.append(timer)
        self.now = until

    def close(self) -> None:
        self.timers.clear()
        super().close()

    def is_running(self) -> bool:
        return running_loop() is self

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        if isinstance(context.get("exception"), Exception | None):  # skip Interrupted and Ctrl-C
            super().call_exception_handler(context)

    def run_until_complete(self, future: object) -> NoReturn:
        raise RuntimeError("asyncio.run() can't be called inside a simulation: use await")

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        clock, answer = ThreadClock(self.began, self.now), self.create_future()
        work = clock.run(executor, partial(func, *args))
        if not clock.is_virtual:
            self._slow_threads[work] = answer
        elif clock.now > self.now:
            self.call_at(clock.now / SECOND, _hand_over, work, answer)
        else:
            self.call_soon(_hand_over, work, answer)
        return answer

    def _keep_pace_with_threads(self, seconds: float) -> None:
        """A slow thread may be waiting for one of our timers, so the clock has to go on."""
        concurrent.futures.wait(self._slow_threads or [concurrent.futures.Future()], seconds)
        for work, answer in list(self._slow_threads.items()):
            if work.done() or answer.done():
                _hand_over(work, self._slow_threads.pop(work))
        due = self.timers[0][0] - self.now if self.timers else math.inf
        self.now += round(min(seconds * SECOND, due))

    def refuse_real_wait(self, *_: object, **__: object) -> asyncio.Future[Any]:
        self.abort(Deadlock(f"Deadlock at {self.time():g} s. {REAL_WAITS}"))
        return self.create_future()

    sock_connect = getaddrinfo = getnameinfo = refuse_real_wait  # type: ignore[assignment]
    create_server = create_unix_server = sock_accept = refuse_real_wait  # type: ignore[assignment]


def _hand_over(work: concurrent.futures.Future[Any], answer: asyncio.Future[Any]) -> None:
    if answer.done():  # it was cancelled
        return
    if (error := work.exception()) is None:
        answer.set_result(work.result())
    else:
        answer.set_exception(error)


def count_progress(loop: object) -> None:
    """Tell the guard, if there is one, that the job has got somewhere."""
    if isinstance(loop, VirtualLoop):
        loop.progress += 1


def _busy(turns: int) -> int:
    """How many nanoseconds to advance the clock after `turns` turns of a busy-wait.

    Zero at first, so ordinary work takes no time. Then it grows, so that even a long wait is
    over in a few real seconds.
    """
    return turns * turns // ORDINARY**2
