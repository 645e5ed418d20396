"""Where a paused task stands, and what it is waiting for."""

import asyncio
import inspect
import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from types import FrameType
from typing import Any, NamedTuple

from .. import internals
from ..clock.loop import VirtualLoop
from . import words
from .listing import is_shown


class Wait(NamedTuple):
    what: str  # follows "waits for"
    over: str  # follows "is ready, because"
    due: int | None = None  # on the clock, if a timer will end it
    limit: int | None = None  # when a timeout will end it, if nothing else has

    @property
    def is_limited(self) -> bool:
        return self.limit is not None and (self.due is None or self.limit < self.due)

    def why_over(self, now: int) -> str:
        timed_out = self.is_limited and now >= (self.limit or 0)
        return "its time limit has passed" if timed_out else self.over


SLEEP = Wait("its sleep to end", "the sleep is over")
REPLY = Wait("the service's reply", "the service has replied")
TURN = Wait("its next turn", "it only let the others go first")
NEXT = Wait("the next result of `as_completed`", "one of the tasks has ended")
WAIT_FOR = Wait("the work given to `wait_for`", "that work has ended")
STOPPING = Wait("`wait_for` to finish cancelling", "`wait_for` has finished cancelling")
KNOWN = {
    "sleep": SLEEP,
    "Semaphore.acquire": Wait("a slot in the semaphore", "a slot in the semaphore is free"),
    "Lock.acquire": Wait("the lock", "the lock was released"),
    "Event.wait": Wait("the event to be set", "the event was set"),
    "Condition.wait": Wait("the condition", "the condition was notified"),
    "Barrier.wait": Wait("the other tasks to reach the barrier", "the barrier has opened"),
    "Queue.get": Wait("an item from the queue", "an item was put in the queue"),
    "Queue.put": Wait("space in the queue", "the queue has space"),
    "Queue.join": Wait("every item of the queue to be done", "every item of the queue is done"),
    "TaskGroup.__aexit__": Wait("the tasks of its `TaskGroup`", "its `TaskGroup` has ended"),
    "wait_for": WAIT_FOR,
    "to_thread": Wait("its thread", "the function on the thread has returned"),
    **dict.fromkeys(internals.IN_AS_COMPLETED, NEXT),
    internals.IN_WAIT: Wait("the tasks given to `asyncio.wait`", "`asyncio.wait` has its answer"),
}


def frames_of(coroutine: object) -> Iterator[FrameType]:
    """Its frame, then the frame of what it awaits, and so on."""
    for kind, awaited in (("cr", "cr_await"), ("gi", "gi_yieldfrom"), ("ag", "ag_await")):
        if frame := getattr(coroutine, f"{kind}_frame", None):
            yield frame
            yield from frames_of(getattr(coroutine, awaited) or _driven_by(frame))
            return
    for inner in internals.inside(coroutine):
        yield from frames_of(inner)


def _driven_by(frame: FrameType) -> object:
    """The coroutine that a generator steps by hand, as the library's pool does."""
    values = frame.f_locals.values() if frame.f_code.co_flags & inspect.CO_GENERATOR else ()
    return next((each for each in values if inspect.iscoroutine(each)), None)


def wait_of(task: Any, loop: VirtualLoop, name: Callable[[Any], str]) -> Wait:
    if (future := internals.awaited_by(task)) is None:
        return TURN
    inward = reversed(list(frames_of(task.get_coro())))
    library = list(takewhile(lambda frame: not is_shown(frame.f_code.co_filename), inward))
    wait = _describe(future, library[::-1], name)
    for due, _, timer in sorted(loop.timers, reverse=True):
        if internals.is_time_limit(timer, task, future):
            wait = wait._replace(limit=due)
        elif any(given is future for given in internals.arguments_of(timer) or ()):
            wait = wait._replace(due=due)
    return wait


def _describe(future: Any, library: list[FrameType], name: Callable[[Any], str]) -> Wait:
    modules = [frame.f_globals.get("__name__", "") for frame in library]
    if any(".simulation.scenarios." in module for module in modules):
        return REPLY
    if any(frame.f_code.co_name == internals.IN_ENDING_WAIT_FOR for frame in library):
        return STOPPING
    for frame, module in zip(library, modules, strict=True):
        function = frame.f_code.co_qualname
        if module.startswith("asyncio.") and function in KNOWN:
            return KNOWN[function]
        function = function.removesuffix(".__aenter__")
        if not re.search(r"\b_|<|^asyncio\.|^contextlib", f"{module}.{function}"):  # a public one
            return Wait(f"`{function}`", f"the wait inside `{function}` is over")
    if isinstance(future, asyncio.Task):
        return Wait(f"{words.listed([name(future)])} to end", "the task that it awaits has ended")
    if internals.is_gather(future):
        return Wait("the tasks given to `gather`", "`gather` has its answer")
    return Wait("a result", "the result has come")
