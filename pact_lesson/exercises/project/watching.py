"""Deciding when a script's run is over. It works on the real clock and on the virtual one."""

import asyncio
from collections.abc import Callable
from typing import Literal, NamedTuple

from ...practice import PracticeAPI

LOOK_EVERY = 15  # seconds
How = Literal["finished", "failed", "too slow", "stopped", "ignored Ctrl-C"]


class ScriptExit(NamedTuple):
    how: How
    calls: int  # in the server's log by then
    printed: str
    error: str  # the exception that ended it, if one did


class Stop(NamedTuple):
    """The check stops the script when this many orders are shipped."""

    shipped: int
    gently: bool  # with Ctrl-C, and not with a kill


class Pace(NamedTuple):
    """How quick a script must be, or the check ends it."""

    least: int  # items in every LOOK_EVERY seconds
    head_start: float = 0  # further seconds, before the first look


async def watch(
    api: PracticeAPI, has_ended: Callable[[], bool], pace: Pace, stop: Stop | None
) -> How | None:
    """Wait until the script has ended by itself, which gives None, or has to be ended."""
    now, shipped = asyncio.get_running_loop().time, api.shop.done
    due, wanted = now() + pace.head_start + LOOK_EVERY, len(shipped) + pace.least
    while not has_ended():
        if stop and len(shipped) >= stop.shipped:
            return "stopped"
        if now() >= due:
            if len(shipped) < wanted:
                return "too slow"
            due, wanted = now() + LOOK_EVERY, len(shipped) + pace.least
        await asyncio.sleep(0.01)
    return None
