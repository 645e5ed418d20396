"""Ctrl-C and SIGTERM first stop the running jobs gently, and then do what they usually do."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any

from ._worker import let_cancellations_arrive

# Closing the terminal sends SIGHUP, which Windows doesn't have.
SIGHUP = getattr(signal, "SIGHUP", None)
SIGNALS = [signal.SIGINT, signal.SIGTERM, *([SIGHUP] if SIGHUP else [])]


class _StoppableJob:
    def __init__(self, stop: Callable[[bool], None]) -> None:
        self._stop, self._loop = stop, asyncio.get_running_loop()
        self.may_return: asyncio.Future[None] = self._loop.create_future()
        self.is_running = True

    def stop(self, cancel_calls: bool) -> None:
        """A signal handler runs between any two lines, so leave the stopping to the loop."""
        self._loop.call_soon_threadsafe(self._stop, cancel_calls)


class _SignalHandler:
    """One for all the jobs, from the start of the first until the end of the last."""

    def __init__(self) -> None:
        self.jobs: list[_StoppableJob] = []
        self.received: int | None = None
        self._has_passed_it_on = False
        self._usual: dict[int, Any] = {}
        for number in SIGNALS:
            # None means that code outside Python handles this signal.
            if (usual := signal.getsignal(number)) not in (signal.SIG_IGN, None):
                self._usual[number] = usual
                signal.signal(number, self)

    def __call__(self, number: int, frame: FrameType | None) -> None:
        is_first = self.received is None
        if number == SIGHUP and not is_first:  # both the terminal and its shell may send one
            return
        self.received = number
        running = [job for job in self.jobs if job.is_running]
        for job in running:
            job.stop(cancel_calls=not is_first)
        if not (is_first and running):  # at once, in case something is blocking the loop
            self._pass_it_on(number, frame)

    async def leave(self, job: _StoppableJob, has_raised: bool) -> None:
        """After a signal, no job returns before the last has ended, or its caller would go on."""
        job.is_running = False
        if any(other.is_running for other in self.jobs):
            if self.received is not None and not has_raised:
                await job.may_return
        else:
            self._end()
        if self.received is None:
            self.jobs.remove(job)
        elif not has_raised:
            await let_cancellations_arrive()

    def _end(self) -> None:
        _handler.remove(self)
        self._restore()
        try:
            if self.received is not None and not self._has_passed_it_on:
                self._pass_it_on(self.received, None)
        except BaseException:
            for job in self.jobs:
                job.may_return.cancel()
            raise
        for job in self.jobs:
            if not job.may_return.done():
                job.may_return.set_result(None)

    def _restore(self) -> None:
        for number, usual in self._usual.items():
            if signal.getsignal(number) is self:  # the program may have set another meanwhile
                signal.signal(number, usual)

    def _pass_it_on(self, number: int, frame: FrameType | None) -> None:
        self._has_passed_it_on = True
        self._restore()
        # The handler is called, and the signal isn't sent again. A handler that was given to
        # `loop.add_signal_handler` has heard the signal already, and would hear it twice.
        if callable(usual := self._usual[number]):
            usual(number, frame)
            return
        # By default the process would die on the spot, and no `finally` block would run. Cancel
        # the main task instead, as `asyncio.run` does at Ctrl-C. Its handler knows that task.
        ending = KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
        main = getattr(self._usual.get(signal.SIGINT), "keywords", {}).get("main_task")
        if main is None or main.done():
            raise ending

        def end_the_program(_: object) -> None:
            raise ending

        main.add_done_callback(end_the_program)
        main.get_loop().call_soon_threadsafe(main.cancel)


_handler: list[_SignalHandler] = []  # the one that is installed, if any
_job_around: ContextVar[_StoppableJob | None] = ContextVar("job_around", default=None)


@asynccontextmanager
async def stopping_at_signals(stop: Callable[[bool], None]) -> AsyncIterator[None]:
    """Call `stop(False)` at the first signal, and `stop(True)` at a second."""
    around = _job_around.get()
    # A job inside another job's task is a part of that task, and is stopped with it.
    if threading.current_thread() is not threading.main_thread() or (around and around.is_running):
        yield
        return
    if not _handler:
        _handler.append(_SignalHandler())
    (handler,) = _handler
    handler.jobs.append(job := _StoppableJob(stop))
    _job_around.set(job)
    if handler.received is not None:
        stop(False)
    has_raised = True
    try:
        yield
        has_raised = False
    finally:
        await handler.leave(job, has_raised)
