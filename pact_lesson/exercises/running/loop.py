"""A virtual loop that stops hopeless code early, and remembers where everything stood."""

import asyncio
import inspect
import math
from collections.abc import Callable
from typing import Any, NoReturn, cast

from ...simulation.clock.loop import VirtualLoop
from ...simulation.clock.time_module import SECOND
from ...simulation.errors import Endless
from .. import source
from ..explaining import arguments
from ..parts import Finding, Wait

BUSY = 1000  # steps without a timer: only code that polls with sleep(0) takes so many
MOST_TASKS = 10_000
FEW_STEPS = 5000  # a run this short is judged on its waits, however long they are
CLOCK = 500_000  # what `time.monotonic()` reads at the start, so that no message varies
DATE = 1_700_000_000  # and `time.time()`


class Stopped(Exception):
    """The run was ended on the spot. Without a finding, the rules will say why."""

    def __init__(self, finding: Finding | None = None) -> None:
        super().__init__("stopped by the check")
        self.finding = finding


def stop(finding: Finding | None = None) -> NoReturn:
    """End the run, past any `except` of theirs."""
    cast(VirtualLoop, asyncio.get_running_loop()).abort(error := Stopped(finding))
    raise error


def stop_here(finding: Finding | None) -> None:
    """If there is a finding, it belongs to the attendee's lines that are running."""
    if finding:
        stop(finding._replace(stack=tuple(source.running())))


class WatchfulLoop(VirtualLoop):
    def __init__(self, seed: int, horizon: float) -> None:
        super().__init__(seed)
        self.tasks: list[asyncio.Task[Any]] = []
        self.made_at: dict[asyncio.Task[Any], list[source.Place]] = {}
        self.began.monotonic, self.began.time = CLOCK, DATE
        self.errors: list[BaseException] = []  # that nothing else would show
        self.stuck: list[Wait] = []
        self.cut_short: list[Wait] = []  # where the code was when the run was aborted
        self._horizon = horizon * SECOND
        self._steps = self._busy_steps = 0

    run_in_executor = VirtualLoop.refuse_real_wait  # the guard can't end a thread

    def create_task(self, coro: Any, **settings: Any) -> asyncio.Task[Any]:
        if not asyncio.iscoroutine(coro) or inspect.isgenerator(coro):
            stop_here(arguments.not_awaitable("create_task", coro))
        if len(self.tasks) == MOST_TASKS:
            self.abort(Endless())
        self.tasks.append(task := super().create_task(coro, **settings))
        self.made_at[task] = source.running()[-1:]
        return task

    def call_later(self, delay: float, callback: Any, *args: Any, **more: Any) -> Any:  # type: ignore[override]
        stop_here(arguments.not_a_delay(delay, callback, (CLOCK, DATE)))
        return super().call_later(delay, callback, *args, **more)

    def call_at(self, when: float, callback: Any, *args: Any, **more: Any) -> asyncio.TimerHandle:  # type: ignore[override]
        stop_here(arguments.not_a_callback(callback))
        return super().call_at(when, callback, *args, **more)

    def block(self, seconds: float) -> None:
        text = "`time.sleep` blocks the event loop, so nothing else can run during the wait."
        stop_here(Finding("blocking sleep", f"{text} Use `await asyncio.sleep(...)`."))

    def take_step(self, handle: asyncio.Handle) -> None:
        self._steps += 1
        self._busy_steps = 0 if isinstance(handle, asyncio.TimerHandle) else self._busy_steps + 1
        super().take_step(handle)
        if self._busy_steps > BUSY:
            # A millisecond for each turn of the loop. The usual pace takes too long for 30 cases.
            next_timer = self.timers[0][0] - self.now if self.timers else SECOND
            self.pass_time(min(SECOND // 1000 // max(len(self.ready), 1), next_timer))
        if self.now > self._horizon and self._steps > FEW_STEPS:
            self._steps = 0  # what is left has to be cancelled, which takes steps too
            self.abort(Endless())

    def spin(self, done: Callable[[], bool], seconds: float = math.inf) -> bool:
        if not (went_on := super().spin(done, seconds)):
            self.stuck = self.stuck or self.waits()
        return went_on

    def abort(self, error: BaseException) -> None:
        self.cut_short = self.cut_short or [Wait(source.running(), ""), *self.waits()]
        super().abort(error)

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        if "handle" in context and isinstance(error := context.get("exception"), Exception):
            self.errors.append(error)

    def waits(self) -> list[Wait]:
        return [_wait_of(task) for task in self.tasks[:BUSY] if not task.done()]


def _wait_of(task: asyncio.Task[Any]) -> Wait:
    frames, work = [], cast(Any, task.get_coro())
    while frame := getattr(work, "cr_frame", None):
        frames.append((frame, frame.f_lineno))
        work = work.cr_await
    on = ""
    for frame, line in reversed(frames):
        if source.in_frames([(frame, line)]):
            break
        on = frame.f_code.co_qualname
    inside = frames[-1][0].f_code.co_qualname if frames else ""
    return Wait(source.in_frames(frames), inside, on)
