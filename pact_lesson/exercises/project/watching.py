"""A script's surroundings, and when its run is over, on the real clock or the virtual one."""

import asyncio
import os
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


def environment_for(api: PracticeAPI, address: str) -> dict[str, str]:
    """Without proxies: a client may fail at one that it can't use, even for a local address."""
    kept = {name: text for name, text in os.environ.items() if not name.lower().endswith("_proxy")}
    return kept | {"PRACTICE_URL": address, "PRACTICE_KEY": api.key, "NO_PROXY": "*"}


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
