"""What has happened to the tasks that are not running: made, asked to cancel, or woken."""

import asyncio
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..i18n import Message, filled, say, say_counted
from ..simulation.internals import closes_a_generator
from . import names, phrases
from .journal import MOST_TASKS, Journal
from .tracked_task import TrackedTask

# The running task or function by name, or else the class whose callback the event loop has run.
Actor = str | type | None
CANCELS_IN_A_CALLBACK: dict[Actor, Message] = {
    None: say("The event loop asks to cancel {tasks}."),
    asyncio.Timeout: say("The time limit has passed, so the timeout asks to cancel {tasks}."),
    asyncio.TaskGroup: say(
        "An asyncio task has failed, so the `TaskGroup` asks to cancel {tasks}."
    ),
}


class Change(NamedTuple):
    what: Message
    why: Message


def changes(journal: Journal, made: list[Any], by: Actor) -> list[Change]:
    """Update the journal's tasks and return what changed. `by` is what ran and caused it."""
    return [*_made(journal, made, by), *_cancelled(journal, by), *_woken(journal)]


def _made(journal: Journal, made: list[Any], by: Actor) -> Iterator[Change]:
    new = [journal.watch(task).name for task in made[: MOST_TASKS - len(journal.tasks)]]
    if len(new) < len(made):
        journal.stop_at(
            say(
                "The code was stopped here, because `step_through` shows at most {count} asyncio "
                "tasks.",
                count=MOST_TASKS,
            ),
            say("It had not finished. Try the same code on a few items."),
        )
    elif new:
        if isinstance(by, str):
            what = say_counted(
                "{task} makes an asyncio task for {tasks}, but it has not started.",
                "{task} makes asyncio tasks for {tasks}, but they have not started.",
                count=len(new),
                task=by,
            )
        else:
            what = say_counted(
                "The event loop makes an asyncio task for {tasks}, but it has not started.",
                "The event loop makes asyncio tasks for {tasks}, but they have not started.",
                count=len(new),
            )
        why = say(
            "A new asyncio task must wait for a turn. The event loop can give it one only after "
            "the running asyncio task pauses or ends."
        )
        if all(map(closes_a_generator, made)):
            why = say("An async generator was left before its end, so it has to be closed.")
        yield Change(filled(what, tasks=names.tasks(new)), why)
    made.clear()


def _cancelled(journal: Journal, by: Actor) -> Iterator[Change]:
    asked = []
    for each in journal.tasks.values():
        if each.task.cancelling() > each.cancels and not each.task.done():
            asked.append(each.name)
            if each.state == "waiting" and each.can_go_on(journal.loop.now):
                each.state = "ready"
        each.cancels = each.task.cancelling()
    if asked:
        if isinstance(by, str):
            what = say("{task} asks to cancel {tasks}.", task=by)
        else:
            what = CANCELS_IN_A_CALLBACK.get(by, CANCELS_IN_A_CALLBACK[None])
        why = say(
            "This is only a request, so nothing has stopped yet. An asyncio task that is asked to "
            "cancel gets `CancelledError` on its next turn."
        )
        yield Change(filled(what, tasks=names.tasks(asked)), why)


def _woken(journal: Journal) -> Iterator[Change]:
    woken: dict[Message, list[str]] = {}
    for each in journal.tasks.values():
        if each.state == "waiting" and each.can_go_on(journal.loop.now):
            each.state = "ready"
            woken.setdefault(_reason(each, journal.loop.now), []).append(each.name)
    for reason, ready in woken.items():
        yield Change(
            say_counted(
                "{tasks} is ready, because {reason}.",
                "{tasks} are ready, because {reason}.",
                count=len(ready),
                tasks=names.tasks(ready),
                reason=reason,
            ),
            say(
                "A ready asyncio task does not run at once. It runs when the event loop gives it "
                "a turn."
            ),
        )


def _reason(watched: TrackedTask, now: int) -> Message:
    assert watched.wait
    if (error := watched.next_error()) is None:
        return watched.wait.why_it_ended(now)
    cancelled = isinstance(error, asyncio.CancelledError)
    return phrases.BY_CANCELLATION if cancelled else phrases.BY_FAILURE
