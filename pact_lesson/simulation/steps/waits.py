"""Where a paused task stands, and what it is waiting for."""

import asyncio
import inspect
import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from types import FrameType
from typing import Any, NamedTuple

from ...words import Text, filled, say
from .. import internals
from ..clock.loop import VirtualLoop
from . import phrases
from .listing import is_shown
from .names import seconds


class Wait(NamedTuple):
    kind: phrases.Phrases
    awaited: str = ""  # the name of the task or function, if the kind has one
    due: int | None = None  # on the clock, if a timer will end the wait
    limit: int | None = None  # when a timeout will end the wait, if that comes before `due`

    def pause(self, task: str, call: str | None) -> list[Text]:
        """The sentences for `task` pausing, perhaps inside a `call` that the task awaits."""
        if self.kind.until and self.due is not None and self.limit is None:
            text = self.kind.until[call is not None]
            return [filled(text, task=task, call=call, time=seconds(self.due))]
        said = [filled(self.kind.pause, task=task, awaited=self.awaited)]
        if call:
            said.append(say("step-inside", "It has paused inside `{call}`.", call=call))
        if self.limit is not None:
            time = seconds(self.limit)
            said.append(say("step-time-limit", "It has a time limit at {time}.", time=time))
        elif self.due is not None:
            said.append(say("step-due", "The wait ends at {time}.", time=seconds(self.due)))
        return said

    def waiting(self) -> Text:
        note = filled(self.kind.waiting, awaited=self.awaited)
        if self.limit is not None:
            text = say("step-note-limit", "{note}, with a time limit at {time}")
            return filled(text, note=note, time=seconds(self.limit))
        if self.due is not None:
            return say("step-note-due", "{note}, at {time}", note=note, time=seconds(self.due))
        return note

    def woken(self, now: int) -> Text:
        text = phrases.TIMED_OUT if self._timed_out(now) else self.kind.woken
        return filled(text, awaited=self.awaited) if text is phrases.FUNCTION.woken else text

    def ready(self, now: int) -> Text:
        text = phrases.READY_TIMED_OUT if self._timed_out(now) else self.kind.ready
        return filled(text, awaited=self.awaited)

    def _timed_out(self, now: int) -> bool:
        return self.limit is not None and now >= self.limit


KNOWN = {
    "sleep": phrases.SLEEP,
    "Semaphore.acquire": phrases.SEMAPHORE,
    "Lock.acquire": phrases.LOCK,
    "Event.wait": phrases.EVENT,
    "Condition.wait": phrases.CONDITION,
    "Barrier.wait": phrases.BARRIER,
    "Queue.get": phrases.GET,
    "Queue.put": phrases.PUT,
    "Queue.join": phrases.JOIN,
    "TaskGroup.__aexit__": phrases.GROUP,
    "wait_for": phrases.WAIT_FOR,
    "to_thread": phrases.THREAD,
    **dict.fromkeys(internals.IN_AS_COMPLETED, phrases.NEXT),
    internals.IN_WAIT: phrases.WAIT,
}


def frames_of(coroutine: object) -> Iterator[FrameType]:
    """The coroutine's frame, then the frame of what it awaits, and so on."""
    for kind, awaited in (("cr", "cr_await"), ("gi", "gi_yieldfrom"), ("ag", "ag_await")):
        if frame := getattr(coroutine, f"{kind}_frame", None):
            yield frame
            yield from frames_of(getattr(coroutine, awaited) or _driven_by(frame))
            return
    for inner in internals.inside(coroutine):
        yield from frames_of(inner)


def _driven_by(frame: FrameType) -> object:
    """The coroutine that this generator advances without `await`, as this package's pool does."""
    values = frame.f_locals.values() if frame.f_code.co_flags & inspect.CO_GENERATOR else ()
    return next((each for each in values if inspect.iscoroutine(each)), None)


def wait_of(task: Any, loop: VirtualLoop, name: Callable[[Any], str]) -> Wait:
    if (future := internals.awaited_by(task)) is None:
        return Wait(phrases.TURN)
    inward = reversed(list(frames_of(task.get_coro())))
    library = list(takewhile(lambda frame: not is_shown(frame.f_code.co_filename), inward))
    wait = _describe(future, library[::-1], name)
    for due, _, timer in sorted(loop.timers, reverse=True):
        if internals.is_time_limit(timer, task, future):
            wait = wait._replace(limit=due)
        elif any(given is future for given in internals.arguments_of(timer) or ()):
            wait = wait._replace(due=due)
    if wait.due is not None and wait.limit is not None and wait.due <= wait.limit:
        return wait._replace(limit=None)
    return wait


def _describe(future: Any, library: list[FrameType], name: Callable[[Any], str]) -> Wait:
    modules = [frame.f_globals.get("__name__", "") for frame in library]
    if any(".simulation.scenarios." in module for module in modules):
        return Wait(phrases.REPLY)
    if any(frame.f_code.co_name == internals.IN_ENDING_WAIT_FOR for frame in library):
        return Wait(phrases.STOPPING)
    for frame, module in zip(library, modules, strict=True):
        function = frame.f_code.co_qualname
        if module.startswith("asyncio.") and function in KNOWN:
            return Wait(KNOWN[function])
        function = function.removesuffix(".__aenter__")
        if not re.search(r"\b_|<|^asyncio\.|^contextlib", f"{module}.{function}"):  # a public one
            return Wait(phrases.FUNCTION, function)
    if isinstance(future, asyncio.Task):
        return Wait(phrases.TASK, name(future))
    return Wait(phrases.GATHER if internals.is_gather(future) else phrases.RESULT)
