"""What has happened to the tasks that are not running: made, asked to cancel, or woken."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..internals import closes_a_generator
from . import words
from .journal import MOST_TASKS, Journal
from .watched import Watched


class Change(NamedTuple):
    what: str
    why: str


def changes(journal: Journal, made: list[Any], by: str) -> list[Change]:
    """Bring the journal's tasks up to date. `by` names who has been running meanwhile."""
    return [*_made(journal, made, by), *_cancelled(journal, by), *_woken(journal)]


def _made(journal: Journal, made: list[Any], by: str) -> Iterator[Change]:
    names = [journal.watch(task).name for task in made[: MOST_TASKS - len(journal.tasks)]]
    if len(names) < len(made):
        journal.stop_at(f"{MOST_TASKS} tasks", "Try the same code on a few items.")
    elif names:
        tasks, they = ("a task", "it has") if len(names) == 1 else ("tasks", "they have")
        why = (
            "A new task must wait for a turn. The event loop can give it one only after the "
            "running task pauses or ends."
        )
        if all(map(closes_a_generator, made)):
            why = "An async generator was left before its end, so it has to be closed."
        yield Change(f"{by} makes {tasks} for {words.listed(names)}, but {they} not started.", why)
    made.clear()


def _cancelled(journal: Journal, by: str) -> Iterator[Change]:
    asked = []
    for each in journal.tasks.values():
        if each.task.cancelling() > each.cancels:
            asked.append(each.name)
            if each.state == "waiting" and each.can_go_on(journal.loop.now):
                each.state = "ready"
        each.cancels = each.task.cancelling()
    if asked:
        yield Change(
            f"{by} asks to cancel {words.listed(asked)}.",
            "This is only a request, so nothing has stopped yet. A task that is asked to cancel "
            "gets `CancelledError` on its next turn.",
        )


def _woken(journal: Journal) -> Iterator[Change]:
    woken = defaultdict(list)
    for each in journal.tasks.values():
        if each.state == "waiting" and each.can_go_on(journal.loop.now):
            each.state = "ready"
            woken[_reason(each, journal.loop.now)].append(each.name)
    for reason, names in woken.items():
        yield Change(
            f"{words.listed(names)} {'is' if len(names) == 1 else 'are'} ready, because {reason}.",
            "A ready task does not run at once. It runs when the event loop gives it a turn.",
        )


def _reason(watched: Watched, now: int) -> str:
    assert watched.wait
    if (error := watched.next_error()) is None:
        return watched.wait.why_over(now)
    cancelled = isinstance(error, asyncio.CancelledError)
    return f"what it awaits {'was cancelled' if cancelled else 'has failed'}"
