"""An event loop whose clock jumps to the next timer instead of waiting for it."""

import asyncio
import heapq
import itertools
import math
import sys
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from random import Random
from typing import Any, NoReturn

from ..control.arguments import T, positive
from .errors import Deadlock, Endless
from .watchdog import Interrupted, watchdog

SECOND = 10**9  # time is whole nanoseconds, so ten sleeps of 0.1 make exactly 1.0
REAL_WAITS = (
    "Real I/O and threads (sockets, asyncio.to_thread) never answer on the virtual clock: "
    "await such code directly instead."
)


class ClockId:
    """Tells one simulation's clock from all others, for whatever remembers times."""


class VirtualLoop(asyncio.BaseEventLoop):
    _ready: deque[asyncio.Handle]
    _nest_patched = True  # tells nest-asyncio to leave this class alone

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.clock_id = ClockId()
        self.random = Random(f"loop {seed}")
        self._now = 0
        self._timers: list[tuple[int, int, asyncio.TimerHandle]] = []
        self._order = itertools.count()  # equal timers fire in the order they were set
        self._fatal: Exception | None = None

    def time(self) -> float:
        return self._now / SECOND

    def call_at(  # type: ignore[override]
        self,
        when: float,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> asyncio.TimerHandle:
        timer = asyncio.TimerHandle(when, callback, args, self, context)
        if when != math.inf:
            # Never "now": code that sleeps off a rounding error has to see time move.
            due = max(round(when * SECOND), self._now + 1)
            heapq.heappush(self._timers, (due, next(self._order), timer))
        return timer

    def abort(self, error: Exception) -> None:
        """Raise `error` out of the loop after the current step, where no task can catch it."""
        self._fatal = error

    def spin(self, done: Callable[[], bool], seconds: float = math.inf) -> bool:
        """Run until `done()`, or for `seconds`. False if nothing was left to run before that."""
        ready, timers, turns = self._ready, self._timers, 0
        deadline = self._now + seconds * SECOND
        while not done():
            turns += 1
            if not ready:
                while timers and timers[0][2].cancelled():
                    heapq.heappop(timers)
                if not timers:
                    return False
                if timers[0][0] > deadline:
                    self._now = int(deadline)
                    break
                self._now, turns = timers[0][0], 0
            elif turns % 100 == 0:
                self._now += 1  # for code that spins until the clock moves
            while timers and timers[0][0] <= self._now:
                ready.append(heapq.heappop(timers)[2])
            for _ in range(len(ready)):
                handle = ready.popleft()
                if not handle._cancelled:
                    handle._run()
                if self._fatal:
                    raise self._fatal
        return True

    def finish(self, work: Awaitable[T]) -> T:
        main = asyncio.ensure_future(work, loop=self)
        try:
            if self.spin(main.done):
                return main.result()
        finally:
            if main.done() and not main.cancelled():
                main.exception()  # or asyncio logs it too, when Ctrl-C passes through
        raise Deadlock(
            f"Deadlock at {self.time():g} s: every task is waiting, and no timer is left to wake "
            f"one. Look for a lock, event or queue that nobody releases. {REAL_WAITS}"
        )

    @contextmanager
    def running(
        self, patience: float, progress: Callable[[], object], advice: str
    ) -> Iterator[None]:
        """Be this thread's running loop for the block, then cancel what is left and close."""

        def give_up() -> None:
            self._fatal = Endless(
                f"This looks endless: stopped at {self.time():,.1f} s on the virtual clock, after "
                f"{patience:g} real seconds {advice} Look for a loop that never ends, a retry "
                "without a limit, or a blocking call such as time.sleep."
            )

        with self._in_charge():
            try:
                with watchdog(patience, progress, give_up):
                    yield
            except Interrupted as interruption:
                raise self._fatal or interruption from None
            finally:
                self._fatal = None
                # Code that swallows its cancellation must not hang us here instead.
                with suppress(Endless, Interrupted):
                    self._cancel_everything(give_up)

    def _cancel_everything(self, give_up: Callable[[], None]) -> None:
        left = asyncio.all_tasks(self)
        if not (left or self._ready or self._asyncgens):  # type: ignore[attr-defined]
            return
        with watchdog(1 + len(left) / 50_000, lambda: None, give_up):
            for task in left:
                task.cancel()
            self.spin(asyncio.gather(*left, return_exceptions=True).done)
            self.spin(self.create_task(self.shutdown_asyncgens()).done)

    @contextmanager
    def _in_charge(self) -> Iterator[None]:
        # In a notebook, the kernel's loop and its task are set aside for the duration. Staying
        # on the caller's thread is what lets the stop button through.
        outer = asyncio._get_running_loop()
        outer_task = asyncio.current_task(outer) if outer else None
        hooks = sys.get_asyncgen_hooks()
        if outer and outer_task:
            asyncio._leave_task(outer, outer_task)
        try:
            asyncio._set_running_loop(self)
            sys.set_asyncgen_hooks(
                self._asyncgen_firstiter_hook,  # type: ignore[attr-defined]
                self._asyncgen_finalizer_hook,  # type: ignore[attr-defined]
            )
            yield
        finally:
            sys.set_asyncgen_hooks(*hooks)
            asyncio._set_running_loop(outer)
            if outer and outer_task:
                asyncio._enter_task(outer, outer_task)
            self._timers.clear()
            self.close()

    def is_running(self) -> bool:
        return asyncio._get_running_loop() is self

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        if not isinstance(context.get("exception"), Interrupted):  # reported as Endless
            super().call_exception_handler(context)

    def run_until_complete(self, future: object) -> NoReturn:
        raise RuntimeError("asyncio.run() can't be called inside a simulation: use await")

    def _refuse_real_wait(self, *_: object, **__: object) -> asyncio.Future[Any]:
        # A thread's answer would land at a random virtual time, so don't start it at all.
        self.abort(Deadlock(f"Deadlock at {self.time():g} s. {REAL_WAITS}"))
        return self.create_future()

    run_in_executor = sock_connect = _refuse_real_wait  # type: ignore[assignment]
    _make_subprocess_transport = _refuse_real_wait

    def _write_to_self(self) -> None:
        """There is no selector to wake."""


def run_virtual(coroutine: Awaitable[T], *, patience: float = 8) -> T:
    """Run ordinary asyncio code on a clock that starts at 0 and never waits.

    Raises Deadlock if it can't go on, and Endless after `patience` real seconds.
    """
    if not isinstance(coroutine, Awaitable):
        raise TypeError(
            f"run_virtual needs a coroutine, as in run_virtual(main()), not {coroutine!r}"
        )
    positive("patience", patience)
    loop = VirtualLoop()
    with loop.running(patience, lambda: None, "(run_virtual's patience=, if it needs more)."):
        return loop.finish(coroutine)
