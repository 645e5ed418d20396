"""What is said when a task has failed, and when the program is over."""

from dataclasses import replace

from ..i18n import Message, say, say_counted
from ..simulation import slips
from ..simulation.inspection.coroutines import is_await_of_a_plain_value, is_missing_star
from . import names
from .journal import Journal
from .steps import Kind, Step
from .tracked_task import TrackedTask


def advice(error: BaseException) -> Message | None:
    if is_missing_star(error):
        return slips.MISSING_STAR
    return slips.NOT_AWAITABLE if is_await_of_a_plain_value(error) else None


class EndingNarrator:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.forgotten: list[str] = []  # coroutines that never ran
        self._dropped: list[str] = []  # tasks that were still at work when the first one ended
        self._first_ended: Step | None = None

    def first_task_ends(self, main: TrackedTask, outcome: Message) -> None:
        what = [outcome]
        why = [say("It was the first asyncio task, so the program is ending.")]
        if left := [each for each in self.journal.tasks.values() if not each.task.done()]:
            what.append(
                say_counted(
                    "{tasks} has not finished.",
                    "{tasks} have not finished.",
                    count=len(left),
                    tasks=names.tasks([each.name for each in left]),
                )
            )
            why.append(
                say(
                    "As in `asyncio.run`, the asyncio tasks that are ready get one more turn, and "
                    "then all that are left are cancelled."
                )
            )
        if main.error is None:
            self._dropped = [each.name for each in left if not each.task.cancelling()]
            self.journal.add(what, why)
        else:
            self.journal.add(what, why, "problem", self.journal.listing.blame(main.error))
        self._first_ended = self.journal.steps[-1]

    def program_ends(self, main: TrackedTask) -> None:
        journal, last = self.journal, self.journal.steps[-1]
        if at_once := last is self._first_ended:  # one step tells of both endings
            what = list(last.what)
            why = [say("It was the first asyncio task, so the program ends here.")]
        else:
            what = [say("The program ends.")]
            why = [say("No asyncio task is left.")]
        blamed = None
        if (error := main.error) is not None:
            uncaught = say(
                "Nothing caught the `{error}`, so the program ends with it.",
                error=type(error).__name__,
            )
            why, blamed = [advice(error) or uncaught], journal.listing.blame(error)
        if self._dropped:
            tasks = names.tasks(self._dropped)
            what.append(say("Nothing waited for {tasks}.", tasks=tasks))
            why.append(
                say(
                    "Work that must be finished needs an `await` before the first asyncio task "
                    "ends."
                )
            )
        others = (each for each in journal.tasks.values() if each is not main)
        if unseen := [each.name for each in others if each.unseen_error]:
            what.append(
                say_counted(
                    "Nothing saw the error of {tasks}.",
                    "Nothing saw the errors of {tasks}.",
                    count=len(unseen),
                    tasks=names.tasks(unseen),
                )
            )
            why.append(
                say(
                    "An asyncio task's error reaches only the code that awaits it, or reads its "
                    "result."
                )
            )
        if self.forgotten:
            why.append(
                say_counted(
                    "{calls} never ran: see the earlier steps.",
                    count=len(self.forgotten),
                    calls=names.tasks(self.forgotten),
                )
            )
        kind: Kind = "problem" if error or self._dropped or unseen or self.forgotten else "event"
        if at_once:
            journal.steps[-1] = replace(last, what=(*what,), why=(*why,), kind=kind, blamed=blamed)
            journal.ended = True
        else:
            journal.end(what, why, kind, blamed)
