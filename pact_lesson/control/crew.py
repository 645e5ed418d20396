"""The rules for failure and cancellation that every strategy shares."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Self


class NeverCalled(asyncio.CancelledError):
    """A task was cancelled while it queued, so it can't have had any effect."""


class Crew:
    """Workers that stop together and never outlive their `async with` block.

    Unlike a TaskGroup, a crew stops in the very step in which a task fails, keeps that
    task's own exception, and never cancels the code inside the block.
    """

    def __init__(self, fail_fast: bool, finished: int = 0) -> None:
        self.fail_fast = fail_fast
        self.finished = finished
        self.error: BaseException | None = None
        # Once this is done nothing may start. Cancelling a caller who awaits it cancels it
        # on the spot, a turn of the loop before that caller could tell anyone.
        self.over: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._workers: set[asyncio.Task[None]] = set()
        self.owner = asyncio.current_task()
        self._told_to_stop = False
        self._culprit: int | None = None
        self._cancelled = 0
        self._late_errors: list[Exception] = []

    def start(self, work: Callable[..., Awaitable[None]], *args: object) -> None:
        if not self.over.done():
            worker = asyncio.create_task(self._watch(work, *args))
            self._workers.add(worker)
            worker.add_done_callback(self._leave)

    def failed(self, index: int, error: Exception | asyncio.CancelledError) -> Exception:
        """Take note of what a task raised, and return the error that stands for its result."""
        if isinstance(error, asyncio.CancelledError):
            worker = asyncio.current_task()
            assert worker is not None
            # A loop that shuts down cancels workers and owner alike, in any order.
            shutdown = worker.cancelling() and self.owner and self.owner.cancelling()
            if self.over.done() or shutdown:
                self._cancelled += not isinstance(error, NeverCalled)
                raise error
            worker.uncancel()
            error = _stray(f"Task {index}", error)
        if isinstance(error, TypeError) and "await" in str(error):
            error.add_note("A task has to return an awaitable. Run a blocking one in a thread.")
        if self.over.done():
            self._late_errors.append(error)
        elif self.fail_fast:
            self._culprit = index
            self.stop(error)
        return error

    def stop(self, error: BaseException | None = None) -> None:
        if not isinstance(error, Exception | None):
            self.error = error  # Ctrl-C outranks any failure
        elif error is not None and (self._told_to_stop or self.error is not None):
            self._late_errors.append(error)
        elif error is not None:
            self.error = error
        if not self.over.done():
            self.over.set_result(None)
        if not self._told_to_stop:  # a second cancel would cut short a task's cleanup
            self._told_to_stop = True
            for worker in self._workers - {asyncio.current_task()}:
                worker.cancel()

    async def join(self) -> None:
        while self._workers:
            await asyncio.wait(self._workers)

    def raise_error(self) -> None:
        error, self.error = self.error, None
        if error is None:
            return
        if self._culprit is not None:
            error.add_note(
                f"Task {self._culprit} failed (counting from 0). Of the others, "
                f"{self.finished} finished and {self._cancelled} were cancelled."
            )
        self._note_late_errors(error)
        raise error

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, leaving: BaseException | None, _: object) -> None:
        self.stop()
        interruption = None
        while self._workers:
            try:
                await self.join()
            except asyncio.CancelledError as error:
                interruption = error  # it has to wait: nothing may outlive the block
        if self.interrupted:
            self.raise_error()  # Ctrl-C gets through even if nobody asks for errors
        if raised := interruption or leaving:
            self._note_late_errors(raised)
        if interruption:
            raise interruption
        if self._late_errors and self.error is None:  # the work was fine, but its cleanup wasn't
            self.error = self._late_errors.pop(0)
            self.raise_error()

    @property
    def interrupted(self) -> bool:
        return not isinstance(self.error, Exception | None)

    def _note_late_errors(self, error: BaseException) -> None:
        while self._late_errors:
            error.add_note(f"Also raised, while stopping: {self._late_errors.pop(0)!r}")

    async def _watch(self, work: Callable[..., Awaitable[None]], *args: object) -> None:
        try:
            await work(*args)
        except asyncio.CancelledError as error:
            if not self.over.done():
                self.stop(_stray("A worker", error))
        except GeneratorExit:  # the loop is gone, so there is nobody left to tell
            raise
        except BaseException as error:
            self.stop(error)

    def _leave(self, worker: asyncio.Task[None]) -> None:
        self._workers.discard(worker)
        if not self._workers:
            self.stop()


def _stray(who: str, cancellation: asyncio.CancelledError) -> RuntimeError:
    error = RuntimeError(f"{who} was cancelled, but not by the strategy or its caller")
    error.__cause__ = cancellation
    return error
