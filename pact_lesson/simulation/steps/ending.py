"""What is said when a task has failed, and when the program is over."""

import re
from dataclasses import replace

from . import words
from .forgotten import given_as_one
from .journal import Journal
from .steps import Kind, Step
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


class Ending:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.forgotten: list[str] = []  # coroutines that never ran
        self._dropped: list[str] = []  # tasks that were still at work when the first one ended
        self._first_ended: Step | None = None

    def first_task_ends(self, main: Watched, what: str) -> None:
        why = "It was the first task, so the program is ending."
        if left := [each for each in self.journal.tasks.values() if not each.task.done()]:
            names = words.listed([each.name for each in left])
            what += f" {names} {'has' if len(left) == 1 else 'have'} not finished."
            why += (
                " As in `asyncio.run`, the tasks that are ready get one more turn, and then all "
                "that are left are cancelled."
            )
        if main.error is None:
            self._dropped = [each.name for each in left if not each.task.cancelling()]
            self.journal.add(what, why)
        else:
            self.journal.add(what, why, "problem", self.journal.listing.blame(main.error))
        self._first_ended = self.journal.steps[-1]

    def program_ends(self, main: Watched) -> None:
        journal, last = self.journal, self.journal.steps[-1]
        at_once = last is self._first_ended  # then one step tells both
        what = last.what if at_once else "The program ends."
        why = "It was the first task, so the program ends here." if at_once else "No task is left."
        blamed = None
        if (error := main.error) is not None:
            uncaught = f"Nothing caught the `{type(error).__name__}`, so the program ends with it."
            why, blamed = advice(error) or uncaught, journal.listing.blame(error)
        if self._dropped:
            what += f" Nothing waited for {words.listed(self._dropped)}."
            why += " Work that must be finished needs an `await` before the first task ends."
        others = (each for each in journal.tasks.values() if each is not main)
        if unseen := [each.name for each in others if each.unseen_error]:
            what += f" Nothing saw the error of {words.listed(unseen)}."
            why += " A task's error reaches only the code that awaits it, or reads its result."
        if self.forgotten:
            why += f" {words.listed(self.forgotten)} never ran: see the earlier steps."
        kind: Kind = "problem" if error or self._dropped or unseen or self.forgotten else "event"
        if at_once:
            journal.steps[-1] = replace(last, what=what, why=why, kind=kind, blamed=blamed)
            journal.ended = True
        else:
            journal.end(what, why, kind, blamed)
