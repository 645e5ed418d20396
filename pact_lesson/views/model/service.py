"""The service itself: what its limit has room for, at each moment of a run."""

from dataclasses import dataclass

import numpy as np

from ...i18n import Message, filled, say
from ...simulation.runs.run import Run
from ...simulation.runs.wording import by_period
from .calls import Calls, lanes
from .parts import Floats, Series, floats

MOST_TASKS, MOST_CALLS, MOST_PLACES = 50, 1000, 100


@dataclass
class Service:
    """Each call that the service accepts fills one of its places, from `taken` until `freed`."""

    tasks: int
    rule: Message
    places: int  # 0 if it has no limit that can be drawn so
    place: Floats
    taken: Floats
    freed: Floats
    drains: bool  # whether a place empties with time, and not at a reply
    journey: float  # seconds that are added to each arrival, so that a call is seen to travel
    done: Series  # how many tasks it has done, counting each when its call is seen to arrive
    loses_only_refusals: bool  # no task tries again, and nothing else goes wrong


def service_of(run: Run, calls: Calls) -> Service | None:
    """None for a run that is too large to follow by eye."""
    if not (0 < run.total <= MOST_TASKS and len(calls.start) <= MOST_CALLS) or run.worker_names:
        return None
    window, load = run.window, run.load
    if window and not load.change:
        taken, freed, _ = floats(window.counted).reshape(-1, 3).T
        places, rule = window.calls, filled(_quota(window.per), calls=window.calls)
    else:
        accepted = np.setdiff1d(np.arange(len(calls.start)), calls.having("refused"))
        taken, freed = calls.start[accepted], calls.end[accepted]
        # Only a load that falls when a call ends is a count of the open calls.
        is_of_open_calls = not (window or load.amounts) and set(load.falls) <= set(calls.end)
        places = int(load.limit or 0) if is_of_open_calls else 0
        rule = say("At most {calls} calls open", calls=places)
    place = lanes(taken, freed)
    if not place.max(initial=0) < places <= MOST_PLACES:
        places, rule = 0, say("The service")
    is_instant = not (calls.arrived > calls.start).any()
    journey = 0.4 * float((calls.end - calls.start).min()) if is_instant and len(taken) else 0
    done = calls.tasks_done(np.minimum(calls.done + journey, np.maximum(calls.done, calls.end)))
    is_plain = not (run.retries or run.failed or run.cancelled)
    return Service(
        run.total, rule, places, place, taken, freed, bool(window), journey, done, is_plain
    )


def _quota(per: float) -> Message:
    return by_period(
        per,
        say("Accepts {calls} calls a second"),
        say("Accepts {calls} calls a minute"),
        say("Accepts {calls} calls an hour"),
        say("Accepts {calls} calls in {per:g} s"),
    )
