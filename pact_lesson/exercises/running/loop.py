"""A virtual loop that stops hopeless code early, and remembers where everything stood."""

import asyncio
import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from ...i18n import paragraph, say
from ...simulation.clock.loop import VirtualLoop
from ...simulation.clock.session import Interrupted
from ...simulation.clock.time_module import SECOND
from ...simulation.errors import Endless
from ...simulation.inspection import frames
from ...simulation.inspection.source import Place
from ...simulation.internals import free_slots, running_loop
from ...simulation.scenarios.scenario import Scenario
from .. import ideas
from ..parts import Finding, Observed, TaskPosition, found

BUSY = 1000  # steps without a timer: only code that polls with sleep(0) takes so many
MOST_TASKS = 10_000
MOST_FORGOTTEN = MOST_WAITS = 1000
FEW_STEPS = 5000  # up to this many steps, a very long wait doesn't count as endless
CLOCK = 500_000  # what `time.monotonic()` reads at the start, so that no message varies
DATE = 1_700_000_000  # and `time.time()`


class Stopped(Exception):
    """The run was ended on the spot. Without a finding, the rules will say why."""

    def __init__(self, finding: Finding | None = None) -> None:
        super().__init__(paragraph(finding.texts) if finding else "")
        self.finding = finding


def stop(finding: Finding | None = None) -> NoReturn:
    """End the run at the attendee's line that is running. No `except` can prevent that."""
    error = Stopped(finding and finding.at(*finding.places, *frames.running()[-1:]))
    if isinstance(loop := running_loop(), CheckingLoop):  # `step_through` has another loop
        loop.abort(error)
    raise error


def note_forgotten(coroutine: Any) -> None:
    """Hears of each coroutine that is thrown away without having run."""
    # When the guard interrupts a line, that may drop a coroutine through no fault of the answer's.
    if isinstance(loop := running_loop(), CheckingLoop) and loop.fatal is None:
        loop.forgotten += frames.origin(coroutine)
        if len(loop.forgotten) > MOST_FORGOTTEN:
            loop.abort(Endless())


@contextmanager
def noting_semaphores() -> Iterator[None]:
    """asyncio tells a loop nothing of a semaphore, so hear of each one as it is made."""
    kind: Any = asyncio.Semaphore
    usual = kind.__init__

    def initialise(semaphore: asyncio.Semaphore, value: int = 1) -> None:
        usual(semaphore, value)
        if isinstance(loop := running_loop(), CheckingLoop):
            loop.semaphores.append((semaphore, value))

    kind.__init__ = initialise
    try:
        yield
    finally:
        kind.__init__ = usual


class CheckingLoop(VirtualLoop):
    """A run is endless when it goes on past `horizon` seconds, or takes `most_steps` steps."""

    def __init__(self, seed: int, horizon: float = math.inf, most_steps: float = math.inf) -> None:
        super().__init__(seed)
        self.began.monotonic, self.began.time = CLOCK, DATE
        self.service: Scenario | None = None
        self._steps = 0
        self.tasks: list[asyncio.Task[Any]] = []
        self.semaphores: list[tuple[asyncio.Semaphore, int]] = []  # each with its number of slots
        self._tasks_overlapped = False
        self.errors: list[BaseException] = []  # of callbacks, which nothing else would show
        self.forgotten: list[Place] = []  # where coroutines were made that never ran
        self.stuck: list[TaskPosition] = []  # where the tasks stood when nothing more could happen
        self.cut_short: list[TaskPosition] = []  # where they stood when the run was aborted
        self._horizon, self._most_steps = horizon * SECOND, most_steps
        self.is_for_an_edit = most_steps < math.inf
        self._busy_steps = 0

    run_in_executor = VirtualLoop.refuse_real_wait  # an endless thread could not be ended

    @property
    def steps(self) -> int:
        return self._steps + (self.service.extra_steps if self.service else 0)

    def count_step(self) -> None:
        self._steps += 1
        steps = self.steps
        if steps > self._most_steps or (self.now > self._horizon and steps > FEW_STEPS):
            self._most_steps = steps + FEW_STEPS  # to cancel what is left takes steps too
            self._horizon = math.inf
            self.abort(Endless())

    def create_task(self, coro: Any, **settings: Any) -> asyncio.Task[Any]:
        if not asyncio.iscoroutine(coro) or inspect.isgenerator(coro):
            # Python 3.11 would run a generator as a task, and fail later and obscurely.
            raise TypeError(f"a coroutine was expected, got {type(coro).__name__}")
        if len(self.tasks) == MOST_TASKS:
            self.abort(Endless())
        if self.fatal and self.step:  # a loop that only makes tasks would never come back to us
            coro.close()
            raise Interrupted
        self._tasks_overlapped |= len(self.tasks) > 1 and not self.tasks[-1].done()
        self.tasks.append(task := super().create_task(coro, **settings))
        return task

    def block(self, seconds: float) -> None:
        text = say("Your function blocked the event loop with `time.sleep`.", id="blocking-sleep")
        stop(found("blocking sleep", text, idea=ideas.SLEEP_BLOCKS, in_picture=False))

    def take_step(self, handle: asyncio.Handle) -> None:
        self._busy_steps = 0 if isinstance(handle, asyncio.TimerHandle) else self._busy_steps + 1
        try:
            super().take_step(handle)
        except SystemExit as error:  # asyncio lets this one out of the loop
            text = say(
                "Your function tried to end the whole program. To end only the function, use "
                "`return`, or raise an error.",
                id="exit",
            )
            finding = found("ended the program", text, in_picture=False)
            self.abort(Stopped(finding.at(*frames.in_traceback(error)[-1:])))
        if self._busy_steps > BUSY:
            # The code is polling. Advance the clock 1 ms a turn, so that the check ends quickly.
            next_timer = self.timers[0][0] - self.now if self.timers else SECOND
            self.pass_time(min(SECOND // 1000 // max(len(self.ready), 1), next_timer))
        self.count_step()

    def spin(self, done: Callable[[], bool], seconds: float = math.inf) -> bool:
        if not (went_on := super().spin(done, seconds)):
            self.stuck = self.stuck or self.waits()
        return went_on

    def abort(self, error: BaseException) -> None:
        if not (self.cut_short or self.is_for_an_edit):
            self.cut_short = [TaskPosition(frames.running()), *self.waits()]
        super().abort(error)

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        if "handle" in context and isinstance(error := context.get("exception"), Exception):
            self.errors.append(error)

    def observed(self, error: BaseException | None) -> Observed:
        slots = [(slots, free_slots(semaphore)) for semaphore, slots in self.semaphores]
        # After an error, a coroutine may be forgotten only because its `await` wasn't reached.
        has_forgotten = bool(self.forgotten) and isinstance(error, Endless | None)
        return Observed(len(self.tasks) - 1, self._tasks_overlapped, has_forgotten, slots)

    def waits(self) -> list[TaskPosition]:
        return [_wait_of(task) for task in self.tasks[:MOST_WAITS] if not task.done()]


def _wait_of(task: asyncio.Task[Any]) -> TaskPosition:
    stack = list(frames.frames_of(task.get_coro()))
    inside = tuple(frame.f_code.co_qualname for frame in stack)
    return TaskPosition(frames.in_frames((frame, frame.f_lineno) for frame in stack), inside)
