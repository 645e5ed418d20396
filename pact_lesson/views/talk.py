"""The talk, as the console gives it: an opening, the scenes in their order, and a close."""

from typing import Any, NamedTuple

from ..i18n import Message, say
from .stories import (
    ALL,
    BATCHES,
    PACT,
    POOL,
    RATE,
    RATE_TOLD,
    RETRY,
    ROWS,
    SEMAPHORE,
    SERIES,
    THREE,
    USERS,
)


class Slide(NamedTuple):
    title: Message
    lines: tuple[Message, ...]


class Preset(NamedTuple):
    label: Message
    story: str
    changes: dict[str, Any]
    question: Message
    choices: tuple[Message, ...]  # for a vote
    note: Message | None = None  # a fact that the sliders don't give
    by: str = "task"


YES_OR_NO = (say("Yes"), say("No"))
OPENING = Slide(
    say("Many calls to a service that limits you"),
    (
        say("We must delete many users, with one call for each."),
        say("The service accepts 10 calls a second, and refuses the others."),
        say("When one call fails, the others must go on."),
        say("How quickly can we do it, without losing anyone?"),
    ),
)
CLOSE = Slide(
    say("What to remember"),
    (
        say("Awaits in a row do not overlap, and gather starts everything at once."),
        say("Ten at a time is not ten a second."),
        say("A call that was cancelled may still have happened."),
        say("Avoid a refusal with a rate. Do not answer it with more calls."),
    ),
)
PRESETS = {
    "Await": Preset(
        say("Await"),
        THREE,
        {},
        say("How long do three awaits in a row take?"),
        (say("1 second"), say("3 seconds"), say("Almost no time")),
        say("On the right, gather makes the same three calls."),
    ),
    "All at once": Preset(
        say("All at once"),
        USERS,
        {"left": ALL, "right": ALL, "left_fails_fast": True},
        say("We send every call at once. How many users are deleted?"),
        (say("None"), say("Ten"), say("All of them")),
    ),
    "Series": Preset(
        say("Series"),
        USERS,
        {"left": ALL, "right": SERIES},
        say("One at a time: is anything refused?"),
        YES_OR_NO,
    ),
    "A faster server": Preset(
        say("A faster server"),
        USERS,
        {"left": SERIES, "right": PACT, "latency": 0.045},
        say("The server is five times faster. Is one at a time still safe?"),
        YES_OR_NO,
    ),
    "Batches": Preset(
        say("Batches"),
        USERS,
        {"left": SERIES, "right": BATCHES},
        say("The quota is ten a second. Is ten at a time safe?"),
        YES_OR_NO,
    ),
    "Throttled": Preset(
        say("Throttled"),
        USERS,
        {"left": BATCHES, "right": PACT},
        say("We wait a second after each batch. Is anything refused?"),
        YES_OR_NO,
    ),
    "Errors": Preset(
        say("Errors"),
        USERS,
        {"left": PACT, "right": PACT, "failures": 3, "left_fails_fast": True},
        say("We stop at the first error. What happens to the open calls?"),
        (say("They are undone"), say("They may still take effect")),
    ),
    "Closing call": Preset(
        say("Closing call"),
        USERS,
        {"left": SERIES, "right": PACT, "concurrency": 5},
        say("Five at a time, with a wait: is that faster than one at a time?"),
        YES_OR_NO,
    ),
    "Idle workers": Preset(
        say("Idle workers"),
        ROWS,
        {},
        say("In batches, for how much of the time is a worker idle?"),
        (say("Almost never"), say("A tenth"), say("A third or more")),
        say("In a pool, a free worker takes the next task."),
        by="worker",
    ),
    "Too many open": Preset(
        say("Too many open"),
        ROWS,
        {"left": ALL, "right": POOL, "quota": 25},
        say("This service limits the open calls. Is a pool safe here?"),
        YES_OR_NO,
    ),
    "Semaphore": Preset(
        say("Semaphore"),
        USERS,
        {"left": SEMAPHORE, "right": RATE},
        say("Does a semaphore of ten keep to ten calls a second?"),
        YES_OR_NO,
        say("A Rate keeps each slot for a second longer."),
    ),
    "Past batches": Preset(
        say("Past batches"),
        USERS,
        {"left": PACT, "right": RATE_TOLD, "transit": 0.05, "latency": 0.7},
        say("Can we be faster than batches, and still never be refused?"),
        YES_OR_NO,
        say("Every call arrives within 0.05 s."),
    ),
    "Retries": Preset(
        say("Retries"),
        USERS,
        {"left": RETRY, "right": RATE, "latency": 0.06},
        say("We retry each refusal at once. How many calls are wasted?"),
        (say("A few"), say("About one for each user"), say("Several for each user")),
    ),
}
TALK: dict[str, Slide | Preset] = {"Opening": OPENING, **PRESETS, "Close": CLOSE}
