"""What is said when a task has failed, and when the program is over."""

import re
from collections.abc import Sequence

from . import words
from .forgotten import given_as_one
from .watched import Watched

MISSING_STAR = (
    "`gather` takes each coroutine as a separate argument. To give it a list or a generator, "
    "write `*` before that."
)
NOT_AWAITABLE = (
    "What follows `await` must be async. An ordinary function, such as `time.sleep`, does not "
    "become async when you write `await` before it."
)


def advice(error: BaseException) -> str:
    if given_as_one(error):
        return MISSING_STAR
    awaited = re.search("in 'await' expression|can't be awaited", str(error))
    return NOT_AWAITABLE if awaited and isinstance(error, TypeError) else ""


def loose_ends(
    dropped: Sequence[str], tasks: Sequence[Watched], forgotten: Sequence[str]
) -> list[tuple[str, str]]:
    """What went wrong without an error to show for it, and why."""
    found = []
    if dropped:
        found.append(
            (
                f"Nothing waited for {words.listed(dropped)}.",
                "Work that must be finished needs an `await` before the first task ends.",
            )
        )
    if unseen := [each.name for each in tasks if each.unseen_error]:
        found.append(
            (
                f"Nothing saw the error of {words.listed(unseen)}.",
                "A task's error reaches only the code that awaits the task, or reads its result.",
            )
        )
    if forgotten:
        found.append(("", f"{words.listed(forgotten)} never ran: see the earlier steps."))
    return found
