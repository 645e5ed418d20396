"""Where a paused task stands, and what it is waiting for."""

import asyncio
import re
from collections.abc import Callable
from itertools import takewhile
from types import FrameType
from typing import Any, NamedTuple

from ..i18n import Message, filled, say
from ..simulation import internals
from ..simulation.clock.loop import VirtualLoop
from ..simulation.inspection.files import is_users_file
from ..simulation.inspection.frames import frames_of
from . import phrases
from .names import seconds


class Wait(NamedTuple):
    kind: phrases.Phrases
    awaited: str = ""  # the name of the task or function, if the kind has one
    due: int | None = None  # on the clock, if a timer will end the wait
    limit: int | None = None  # when a timeout will end the wait, if that comes before `due`

    def pause(self, task: str, call: str | None) -> list[Message]:
        """The sentences for `task` pausing, perhaps inside a `call` that the task awaits."""
        what = filled(self.kind.awaited, awaited=self.awaited)
        if self.due is not None and self.limit is None:
            what = say("{note}, at {time}", note=what, time=seconds(self.due))
        said = [say("{task} waits {what}.", task=task, what=what)]
        if call:
            said = [say("{task} waits in `{call}` {what}.", task=task, call=call, what=what)]
        if self.limit is not None:
            said.append(say("It has a time limit at {time}.", time=seconds(self.limit)))
        return said

    def waiting(self) -> Message:
        """The note beside the task's name."""
        note = filled(self.kind.awaited, awaited=self.awaited)
        if self.limit is not None:
            return say("{note}, with a time limit at {time}", note=note, time=seconds(self.limit))
        if self.due is not None:
            return say("{note}, at {time}", note=note, time=seconds(self.due))
        return note

    def why_it_ended(self, now: int) -> Message:
        if self.limit is not None and now >= self.limit:
            return phrases.TIMED_OUT
        return filled(self.kind.reason, awaited=self.awaited)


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


def wait_of(task: Any, loop: VirtualLoop, name: Callable[[Any], str]) -> Wait:
    if (future := internals.awaited_by(task)) is None:
        return Wait(phrases.TURN)
    inward = reversed(list(frames_of(task.get_coro())))
    library = list(takewhile(lambda frame: not is_users_file(frame.f_code.co_filename), inward))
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
