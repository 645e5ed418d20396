"""A failing case, run again and watched closely, to say at which line it goes wrong.

Watching is slow, so the first run of each case isn't watched.
"""

import asyncio
import inspect
from collections.abc import Sequence
from types import FrameType
from typing import Any, NamedTuple

from ..simulation import slips
from ..simulation.clock.tracing import Listener
from ..simulation.errors import Endless
from ..simulation.runs.run import Span
from ..simulation.runs.strategy import Strategy
from ..words import Text, say
from . import breakdowns, source
from .parts import Exercise, Finding, Trial, Wait, found
from .rules.timing import SLACK, by_start, calls_alike
from .running.attempt import Attempt, attempt
from .running.loop import Stopped, WatchfulLoop
from .source import Place
from .values import flattened

GLANCE = 0.002  # seconds after a moment, when everything that was due then has happened
FIRST_LINES, MOST_LINES = 500, 20_000
SLIPS = (TypeError, NameError, AttributeError)  # nobody catches these on purpose


class Watcher(WatchfulLoop):
    def __init__(self, function: Strategy, trial: Trial, moment: float | None) -> None:
        super().__init__(trial.case.scenario.seed, trial.run.end + 1)
        self.calls: list[Place | None] = []  # the line behind each call
        self.waiting_at: Place | None = None  # just after `moment`
        self.last_line: Place | None = None  # of the function itself
        self.caught: BaseException | None = None  # the first of SLIPS, even if an `except` hid it
        self.made_at: dict[object, list[Place]] = {}  # by asyncio task
        self._code = getattr(source.unwrapped(function), "__code__", None)
        self._filename = source.filename_of(function)
        self.handler: Place | None = None  # the `except` that last caught an error
        self.kinds: dict[str, type] = {}  # each variable's type, as last seen
        self._raised_in: FrameType | None = None
        self._lines = 0
        if moment is not None:
            self.call_at(moment + GLANCE, self._look)

    def _look(self) -> None:
        waits = [wait for wait in self.waits() if self._filename in dict(wait.places)]
        if waits:
            self.waiting_at = self.at_home(min(waits, key=_vagueness).places)

    def create_task(self, coro: Any, **settings: Any) -> asyncio.Task[Any]:
        task = super().create_task(coro, **settings)
        self.made_at[task] = source.running()
        return task

    def note_call(self) -> None:
        self.calls.append(self.at_home([*self.made_at[asyncio.current_task()], *source.running()]))

    def at_home(self, places: Sequence[Place]) -> Place | None:
        """The innermost line in the function's own cell. Other cells may hold the course's code."""
        home = [place for place in places if place.filename == self._filename]
        return home[-1] if home else self.last_line

    def hear(self, frame: FrameType, event: str, details: Any) -> bool:
        if event == "line" and self.fatal is None:
            self._lines += 1
            here = Place(frame.f_code.co_filename, frame.f_lineno)
            if frame.f_code is self._code:
                self.last_line = here
            if here.filename == self._filename and self._lines < FIRST_LINES:
                self.kinds |= {name: type(value) for name, value in frame.f_locals.items()}
            if frame is self._raised_in and here.filename == self._filename and here.is_except():
                self.handler, self._raised_in = here, None
        elif event == "exception" and not isinstance(details[1], StopIteration):
            self._raised_in = frame
            if isinstance(details[1], SLIPS) and self.caught is None:
                self.caught = details[1].with_traceback(details[2])
        if self.caught or self._lines > MOST_LINES:
            self.fatal = self.fatal or Stopped()
            self._lines = MOST_LINES + 1
        return bool(source.in_frames([(frame, 0)]))


class Closer(NamedTuple):
    finding: Finding  # the original finding, or the hidden crash that caused it
    clue: Finding | None  # a line to look at
    kinds: dict[str, type]


def look_closer(
    function: Strategy, exercise: Exercise, finding: Finding, trial: Trial, first: Attempt
) -> Closer:
    alike = calls_alike(trial.run, trial.expected)
    theirs, right = (next(iter(by_start(run)[alike:]), None) for run in (trial.run, trial.expected))
    due = right.start if right and (not theirs or right.start < theirs.start - SLACK) else None
    moment = due if finding.moment is None else finding.moment
    watcher = Watcher(function, trial, moment)
    listener = Listener(watcher.hear)
    try:
        attempt(function, exercise, trial.case, watcher, watcher.note_call)
    finally:
        listener.stop()
    if finding.cause != "crash" and (
        bug := breakdowns.hidden_bug(trial, first.loop) or watcher.caught
    ):
        finding = breakdowns.crash(bug)
    if finding.places or finding.cause == "crash":
        home = watcher.at_home(finding.places)
        if home not in finding.places[-1:]:  # the variables of another line would only confuse
            finding = finding._replace(
                texts=tuple(t for t in finding.texts if t.id != "crash-values")
            )
        places = finding.places if finding.cause == "deadlock" else [home]
        return Closer(finding.at(*places), _forgotten(first), watcher.kinds)
    clue = _forgotten(first) or _parting(finding, trial, watcher, theirs, moment)
    if finding.cause in ("swallowed error", "cancellation ignored") and watcher.handler:
        clue = found("", say("caught-here", "It was caught on this line.")).at(watcher.handler)
    return Closer(finding, clue, watcher.kinds)


def _forgotten(first: Attempt) -> Finding | None:
    returned = filter(inspect.iscoroutine, flattened(first.run.results))
    unstarted = (each for each in returned if inspect.getcoroutinestate(each) == "CORO_CREATED")
    places = [
        *first.loop.forgotten,
        *(place for each in unstarted for place in source.origin(each)),
    ]
    # After an error, a coroutine may be forgotten only because its `await` wasn't reached.
    if not places or not isinstance(first.run.error, Endless | None):
        return None
    text = say("never-ran", "A coroutine that was made on this line never ran.")
    return found("", text, slips.NEVER_AWAITED).at(places[0])


def _parting(
    finding: Finding,
    trial: Trial,
    watcher: Watcher,
    theirs: Span | None,
    moment: float | None,
) -> Finding | None:
    if watcher.waiting_at:
        text = say(
            "parts-waiting",
            "At {moment:.2f} s, a right answer goes on, but your function was still waiting on "
            "this line. The mistake may be in another line.",
            moment=moment,
        )
        return _clue(text, watcher.waiting_at)
    if theirs and moment is None and finding.in_picture:
        text = say(
            "parts-calling",
            "At {moment:.2f} s, this line made the call for {row}. A right answer does not make "
            "that call then. The mistake may be in another line.",
            moment=theirs.start,
            row=trial.name(theirs.task),
        )
        number = trial.run.spans.index(theirs)
        return _clue(text, next(iter(watcher.calls[number:]), None))
    text = say(
        "parts-ending",
        "Your function ended at {moment:.2f} s, on this line. The mistake may be in another line.",
        moment=trial.run.duration,
    )
    return _clue(text, watcher.last_line)


def _vagueness(wait: Wait) -> int:
    """The lowest is the best to quote: 0 a sleep, lock or queue, 1 a call, 2 anything else."""
    if wait.in_call:
        return 1
    return 0 if wait.inside == "sleep" or wait.inside in breakdowns.WAITS_FOR else 2


def _clue(text: Text, place: Place | None) -> Finding | None:
    if place is None:
        return None
    others = say("clue-sources", "Look also at where its variables get their values.")
    sources = place.sources()
    return found("", text, others if sources else None).at(place, *sources)
