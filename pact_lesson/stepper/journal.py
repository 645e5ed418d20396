"""The steps so far, what will go into the next one, and the limits on both."""

import io
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..control._group import Group
from ..i18n import Message, say
from ..simulation.clock.loop import VirtualLoop
from ..simulation.errors import Endless
from ..simulation.inspection.files import is_users_file
from ..simulation.inspection.frames import frames_of
from ..simulation.internals import closes_a_generator, task_of
from . import names
from .listing import Listing
from .steps import Kind, State, Step, Steps
from .tracked_task import TrackedTask

MOST_STEPS = 300
MOST_TASKS = 50
MOST_PRINTED = 10_000  # characters
Said = Message | Sequence[Message]  # one sentence, or several


class Journal(io.TextIOBase):
    """Collects the steps. Also replaces `sys.stdout`, so that each step has what was printed."""

    def __init__(self, loop: VirtualLoop) -> None:
        self.loop = loop
        self.listing = Listing()
        self.tasks: dict[Any, TrackedTask] = {}
        self.steps: list[Step] = []
        self.ran: set[int] = set()
        self.ended = False
        self.printed = ""  # since the last step
        self._room = MOST_PRINTED
        self._names: Counter[str] = Counter()

    def write(self, text: str) -> int:
        if self._room >= 0:
            self.printed += text[: self._room]
            self._room -= len(text)
            if self._room < 0:
                cut = say("(Only the first {count:,} characters are shown.)", count=MOST_PRINTED)
                self.printed += f"\n{cut}\n"
        return len(text)

    def watch(self, task: Any) -> TrackedTask:
        frames = list(frames_of(task.get_coro()))[:1]
        name = task.get_name()
        if name.startswith("Task-"):
            name = names.call(frames[0]) if frames else str(say("an asyncio task"))
            if name.startswith("_") and not is_users_file(frames[0].f_code.co_filename):
                name = str(say("library asyncio task"))
            if closes_a_generator(task):
                name += ".aclose()"
        self._names[name] += 1
        if self._names[name] > 1:
            name += f" #{self._names[name]}"
        tracked = self.tasks[task] = TrackedTask(task, name, self.listing.numbers(frames))
        tracked.is_the_librarys = any(frame.f_code is Group._watch.__code__ for frame in frames)
        return tracked

    def in_state(self, state: State) -> list[str]:
        return [each.name for each in self.tasks.values() if each.state == state]

    def add(self, what: Said, why: Said, kind: Kind = "event", blamed: int | None = None) -> None:
        if len(self.steps) < MOST_STEPS - 1:
            self._append(what, why, kind, blamed)
        else:
            self.stop_at(
                say(
                    "The code was stopped here, because `step_through` shows at most {count} "
                    "steps.",
                    count=MOST_STEPS,
                ),
                say("It had not finished. Look for a loop that never ends, or do less work."),
            )

    def stop_at(self, limit: Message, advice: Message) -> None:
        self.end(limit, advice, "problem")
        self.loop.abort(Endless(str(limit)))

    def end(self, what: Said, why: Said, kind: Kind, blamed: int | None = None) -> None:
        self._append(what, why, kind, blamed)
        self.ended = True

    def result(self) -> Steps:
        made = tuple(each.name for each in self.tasks.values())
        return Steps(tuple(self.listing.lines), made, tuple(self.steps))

    def _append(self, what: Said, why: Said, kind: Kind, blamed: int | None) -> None:
        if self.ended:
            return
        now = self.loop.now
        turns = {task_of(handle): place for place, handle in enumerate(self.loop.ready)}
        queue = sorted(self.tasks.values(), key=lambda each: turns.get(each.task, len(turns)))
        tasks = tuple(each.snapshot(now) for each in queue)
        ran, clock = tuple(sorted(self.ran)), names.seconds(now)
        what, why = ((said,) if isinstance(said, Message) else tuple(said) for said in (what, why))
        self.steps.append(Step(what, why, kind, clock, tasks, ran, self.printed, blamed))
        self.ran, self.printed = set(), ""
