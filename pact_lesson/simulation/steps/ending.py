"""What is said when a task has failed, and when the program is over."""

from dataclasses import replace

from ...words import Text, say, say_counted
from .. import slips
from . import names
from .forgotten import awaited_a_value, given_as_one
from .journal import Journal
from .steps import Kind, Step
from .watched import Watched


def advice(error: BaseException) -> Text | None:
    if given_as_one(error):
        return slips.MISSING_STAR
    return slips.NOT_AWAITABLE if awaited_a_value(error) else None


class Ending:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.forgotten: list[str] = []  # coroutines that never ran
        self._dropped: list[str] = []  # tasks that were still at work when the first one ended
        self._first_ended: Step | None = None

    def first_task_ends(self, main: Watched, outcome: Text) -> None:
        what = [outcome]
        why = [say("step-ending-why", "It was the first asyncio task, so the program is ending.")]
        if left := [each for each in self.journal.tasks.values() if not each.task.done()]:
            what.append(
                say_counted(
                    "step-unfinished",
                    "{tasks} has not finished.",
                    "{tasks} have not finished.",
                    count=len(left),
                    tasks=names.tasks([each.name for each in left]),
                )
            )
            why.append(
                say(
                    "step-unfinished-why",
                    "As in `asyncio.run`, the asyncio tasks that are ready get one more turn, and "
                    "then all that are left are cancelled.",
                )
            )
        if main.error is None:
            self._dropped = [each.name for each in left if not each.task.cancelling()]
            self.journal.add(what, why)
        else:
            self.journal.add(what, why, "problem", self.journal.listing.blame(main.error))
        self._first_ended = self.journal.steps[-1]

    def program_ends(self, main: Watched) -> None:
        journal, last = self.journal, self.journal.steps[-1]
        if at_once := last is self._first_ended:  # one step tells of both endings
            what = list(last.what)
            why = [
                say(
                    "step-ends-here-why", "It was the first asyncio task, so the program ends here."
                )
            ]
        else:
            what = [say("step-ends", "The program ends.")]
            why = [say("step-ends-why", "No asyncio task is left.")]
        blamed = None
        if (error := main.error) is not None:
            uncaught = say(
                "step-uncaught-why",
                "Nothing caught the `{error}`, so the program ends with it.",
                error=type(error).__name__,
            )
            why, blamed = [advice(error) or uncaught], journal.listing.blame(error)
        if self._dropped:
            tasks = names.tasks(self._dropped)
            what.append(say("step-dropped", "Nothing waited for {tasks}.", tasks=tasks))
            why.append(
                say(
                    "step-dropped-why",
                    "Work that must be finished needs an `await` before the first asyncio task "
                    "ends.",
                )
            )
        others = (each for each in journal.tasks.values() if each is not main)
        if unseen := [each.name for each in others if each.unseen_error]:
            what.append(
                say_counted(
                    "step-unseen",
                    "Nothing saw the error of {tasks}.",
                    "Nothing saw the errors of {tasks}.",
                    count=len(unseen),
                    tasks=names.tasks(unseen),
                )
            )
            why.append(
                say(
                    "step-unseen-why",
                    "An asyncio task's error reaches only the code that awaits it, or reads its "
                    "result.",
                )
            )
        if self.forgotten:
            why.append(
                say_counted(
                    "step-never-ran",
                    "{calls} never ran: see the earlier steps.",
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
