"""A failing case, run again and watched closely, to say at which line it goes wrong.

Watching is slow, so the first run of each case isn't watched.
"""

import ast
import asyncio
from collections import defaultdict
from collections.abc import Sequence
from types import FrameType
from typing import Any, NamedTuple

from ..i18n import Message, say
from ..simulation.clock.tracing import Listener
from ..simulation.inspection import frames, functions, source
from ..simulation.inspection.source import Place
from ..simulation.runs.run import Span
from ..simulation.runs.strategy import Strategy
from . import breakdowns
from .parts import CaseResult, Exercise, Finding, TaskPosition, found
from .rules.timing import SLACK, by_start, calls_alike
from .running.answer_run import AnswerRun, run_answer
from .running.loop import CheckingLoop, Stopped

GLANCE = 0.002  # seconds after a moment, when everything that was due then has happened
FIRST_LINES, MOST_LINES = 500, 20_000
SLIPS = (TypeError, NameError, AttributeError)  # nobody catches these on purpose


class TracingLoop(CheckingLoop):
    def __init__(self, function: Strategy, trial: CaseResult, moment: float | None) -> None:
        super().__init__(trial.case.scenario.seed, trial.run.end + 1)
        self.calls: list[list[Place | None]] = []  # each call's line, and those that led to it
        self.waiting_at: Place | None = None  # just after `moment`
        self.last_line: Place | None = None  # of the function itself
        self.caught: BaseException | None = None  # the first of SLIPS, even if an `except` hid it
        self.made_at: dict[object, list[Place]] = {}  # by asyncio task
        self._code = getattr(functions.unwrapped(function), "__code__", None)
        self._filename = functions.filename_of(function)
        self.handler: Place | None = None  # the `except` that last caught an error
        self._excepts = source.lines_with(ast.ExceptHandler, self._filename)
        self._ifs = source.lines_with(ast.If, self._filename)
        # For each asyncio task: the line that made it, or its decisions since its last call.
        self._led_here: defaultdict[object, list[Place | None]] = defaultdict(list)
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
        self.made_at[task] = frames.running() if self.step else []  # not the line with `check`
        if made := self.at_home(self.made_at[task]):
            self._led_here[task].append(made.guard() or made)
        return task

    def note_call(self) -> None:
        task = asyncio.current_task()
        line = self.at_home([*self.made_at[task], *frames.running()])
        before = self._led_here.pop(task, [])
        self.calls.append([line, *before[:1], *before[-1:]])

    def at_home(self, places: Sequence[Place]) -> Place | None:
        """The innermost line in the function's own cell. Other cells may hold the course's code."""
        home = [place for place in places if place.filename == self._filename]
        return home[-1] if home else self.last_line

    def hear(self, frame: FrameType, event: str, details: Any) -> bool:
        if event == "line" and not (self.fatal or self.cut_short or self.stuck):  # not in cleanup
            self._lines += 1
            here = Place(frame.f_code.co_filename, frame.f_lineno)
            if frame.f_code is self._code:
                self.last_line = here
            if here.filename == self._filename and self._lines < FIRST_LINES:
                self.kinds |= {name: type(value) for name, value in frame.f_locals.items()}
            if frame is self._raised_in and here in self._excepts:
                self.handler, self._raised_in = here, None
            if here in self._ifs or here in self._excepts:
                self._led_here[asyncio.current_task(self)].append(here)
        elif event == "exception" and not isinstance(details[1], StopIteration):
            self._raised_in = frame
            if isinstance(details[1], SLIPS) and self.caught is None:
                self.caught = details[1].with_traceback(details[2])
        if self.caught or self._lines > MOST_LINES:
            self.fatal = self.fatal or Stopped()
            self._lines = MOST_LINES + 1
        return bool(frames.in_frames([(frame, 0)]))


class ReplayDiagnosis(NamedTuple):
    finding: Finding  # the original finding, or the hidden crash that caused it
    clue: Finding | None  # a line to look at
    kinds: dict[str, type]


def diagnose_by_replay(
    function: Strategy, exercise: Exercise, finding: Finding, trial: CaseResult, first: AnswerRun
) -> ReplayDiagnosis:
    alike = calls_alike(trial.run, trial.expected)
    theirs, right = (next(iter(by_start(run)[alike:]), None) for run in (trial.run, trial.expected))
    due = right.start if right and (not theirs or right.start < theirs.start - SLACK) else None
    moment = due if finding.moment is None and finding.in_picture else finding.moment
    watcher = TracingLoop(function, trial, moment)
    listener = Listener(watcher.hear)
    try:
        run_answer(function, exercise, trial.case, watcher, watcher.note_call)
    finally:
        listener.stop()
    if finding.cause != "crash" and (
        bug := breakdowns.hidden_bug(trial, first.loop) or watcher.caught
    ):
        finding = breakdowns.crash(bug)
    if finding.cause in ("never awaited", "blocking sleep"):  # their line is the mistake itself
        return ReplayDiagnosis(finding, None, watcher.kinds)
    clue = breakdowns.forgotten(first)
    if finding.cause in ("swallowed error", "cancellation ignored") and watcher.handler:
        clue = found("", say("It was caught on this line.", id="caught-here")).at(watcher.handler)
    elif finding.cause == "deadlock" and finding.places:
        pass  # it quotes each line on which a task waits
    elif finding.places or finding.cause == "crash":
        if (home := watcher.at_home(finding.places)) not in finding.places[-1:]:
            # The variables of another line would only confuse.
            texts = tuple(text for text in finding.texts if text.id != "crash-values")
            finding = finding._replace(texts=texts)
        finding = finding.at(home)
        before = [at for at in (watcher.handler, *_leading_to(home)) if at != home]
        clue = clue or _clue(
            say("The code below led to that line.", id="parts-before"), *before, most=2
        )
    else:
        clue = clue or _parting(finding, trial, watcher, theirs, moment)
    return ReplayDiagnosis(finding, clue, watcher.kinds)


def _parting(
    finding: Finding,
    trial: CaseResult,
    watcher: TracingLoop,
    theirs: Span | None,
    moment: float | None,
) -> Finding | None:
    if watcher.waiting_at:
        text = say(
            "From {moment:.2f} s on, your run differs from the expected one. The code below led "
            "to what your function was waiting for then.",
            id="parts-waiting",
            moment=moment,
        )
        return _clue(text, watcher.waiting_at, *_leading_to(watcher.waiting_at))
    if theirs and moment is None and finding.in_picture:
        text = say(
            "At {moment:.2f} s, the code below led to the call for {row}. The expected run does "
            "not make that call then.",
            id="parts-calling",
            moment=theirs.start,
            row=trial.name(theirs.task),
        )
        line, *before = next(iter(watcher.calls[trial.run.spans.index(theirs) :]), [None])
        return line and _clue(text, line, *before, line.guard(), *line.sources())
    text = say(
        "Your function ended at {moment:.2f} s. The code below led to that end.",
        id="parts-ending",
        moment=trial.run.duration,
    )
    return _clue(text, watcher.last_line, *_leading_to(watcher.last_line))


def _leading_to(line: Place | None) -> list[Place | None]:
    """The lines that gave this one its values, and then those that decided whether it runs."""
    if line is None:
        return []
    sources = line.sources()
    return [*sources, *(each.guard() for each in (line, *sources))]


def _vagueness(wait: TaskPosition) -> int:
    """The lowest is the best to quote: 0 a sleep, lock or queue, 1 a call, 2 anything else."""
    if wait.in_call:
        return 1
    return 0 if {"sleep", *breakdowns.WAITS_FOR} & {*wait.inside} else 2


def _clue(text: Message, *places: Place | None, most: int = 3) -> Finding | None:
    """`places` come with the likeliest first. Too many lines would be no clue at all."""
    shown = found("").at(*places).places[:most]
    elsewhere = say("The mistake may also be in another line.")
    return found("", text, elsewhere).at(*sorted(shown)) if shown else None
