"""The steps so far, what will go into the next one, and the limits on both."""

import io
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...words import Text, say, say_counted
from ..clock.loop import VirtualLoop
from ..errors import Endless
from ..internals import closes_a_generator, task_of
from . import names
from .listing import Listing, is_shown
from .steps import Kind, State, Step, Steps
from .waits import frames_of
from .watched import Watched

MOST_STEPS = 300
MOST_TASKS = 50
MOST_PRINTED = 10_000  # characters
Said = Text | Sequence[Text]  # one sentence, or several


class Journal(io.TextIOBase):
    """Collects the steps. Also replaces `sys.stdout`, so that each step has what was printed."""

    def __init__(self, loop: VirtualLoop) -> None:
        self.loop = loop
        self.listing = Listing()
        self.tasks: dict[Any, Watched] = {}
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
                cut = say_counted(
                    "step-printed-cut",
                    "(Only the first {count:,} character is shown.)",
                    "(Only the first {count:,} characters are shown.)",
                    count=MOST_PRINTED,
                )
                self.printed += f"\n{cut}\n"
        return len(text)

    def watch(self, task: Any) -> Watched:
        frames = list(frames_of(task.get_coro()))[:1]
        name = task.get_name()
        if name.startswith("Task-"):
            name = names.call(frames[0]) if frames else str(say("step-unnamed", "an asyncio task"))
            if name.startswith("_") and not is_shown(frames[0].f_code.co_filename):
                name = str(say("step-library-task", "library asyncio task"))
            if closes_a_generator(task):
                name += ".aclose()"
        self._names[name] += 1
        if self._names[name] > 1:
            name += f" #{self._names[name]}"
        self.tasks[task] = Watched(task, name, self.listing.numbers(frames))
        return self.tasks[task]

    def in_state(self, state: State) -> list[str]:
        return [each.name for each in self.tasks.values() if each.state == state]

    def add(self, what: Said, why: Said, kind: Kind = "event", blamed: int | None = None) -> None:
        if len(self.steps) < MOST_STEPS - 1:
            self._append(what, why, kind, blamed)
        else:
            self.stop_at(
                say_counted(
                    "step-most-steps",
                    "The code was stopped here, because `step_through` shows at most {count} step.",
                    "The code was stopped here, because `step_through` shows at most {count} "
                    "steps.",
                    count=MOST_STEPS,
                ),
                say(
                    "step-most-steps-why",
                    "It had not finished. Look for a loop that never ends, or do less work.",
                ),
            )

    def stop_at(self, limit: Text, advice: Text) -> None:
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
        what, why = ((said,) if isinstance(said, Text) else tuple(said) for said in (what, why))
        self.steps.append(Step(what, why, kind, clock, tasks, ran, self.printed, blamed))
        self.ran, self.printed = set(), ""
