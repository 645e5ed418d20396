"""A failing case, run again under a tracer. Tracing is slow, so the first run has none."""

from types import FrameType
from typing import Any

from ..simulation.clock.tracing import Listener
from ..simulation.inspection import frames, functions
from ..simulation.runs.strategy import Strategy
from .parts import CaseResult, Exercise
from .running.answer_run import run_answer
from .running.loop import CheckingLoop, Stopped

FIRST_LINES, MOST_LINES = 500, 20_000
SLIPS = (TypeError, NameError, AttributeError)  # nobody catches these on purpose


class TracingLoop(CheckingLoop):
    def __init__(self, function: Strategy, trial: CaseResult) -> None:
        super().__init__(trial.case.scenario.seed, trial.run.end + 1)
        self.caught: BaseException | None = None  # the first of SLIPS, even if an `except` hid it
        self.kinds: dict[str, type] = {}  # each variable's type, as last seen
        self._filename = functions.filename_of(function)
        self._lines = 0

    def hear(self, frame: FrameType, event: str, details: Any) -> bool:
        if event == "line" and not (self.fatal or self.cut_short or self.stuck):  # not in cleanup
            self._lines += 1
            if frame.f_code.co_filename == self._filename and self._lines < FIRST_LINES:
                self.kinds |= {name: type(value) for name, value in frame.f_locals.items()}
        elif event == "exception" and isinstance(details[1], SLIPS) and self.caught is None:
            self.caught = details[1].with_traceback(details[2])
        if self.caught or self._lines > MOST_LINES:
            self.fatal = self.fatal or Stopped()
            self._lines = MOST_LINES + 1
        return bool(frames.in_frames([(frame, 0)]))


def replay(function: Strategy, exercise: Exercise, trial: CaseResult) -> TracingLoop:
    loop = TracingLoop(function, trial)
    listener = Listener(loop.hear)
    try:
        run_answer(function, exercise, trial.case, loop)
    finally:
        listener.stop()
    return loop
