"""Notes when each call starts and ends, on whichever clock is running."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

from ...control.arguments import Task
from ..blame import explain
from ..clock.loop import count_progress
from ..errors import Refused
from .run import Span, Status

QUIET = 60  # seconds without a call, after which nobody waits for leftover work any more


class Recorder:
    def __init__(
        self, is_refusal: Callable[[BaseException], bool] = lambda e: isinstance(e, Refused)
    ) -> None:
        self.is_refusal = is_refusal
        self.origin = 0.0
        self.started: set[int] = set()
        self.succeeded: set[int] = set()
        self.open = 0
        self.calls: list[Span | Call] = []  # a Call until it ends
        self.first_failure = ""

    def now(self) -> float:
        return asyncio.get_running_loop().time() - self.origin

    def call(self, task: int) -> "Call":
        """Record the `with` block as one call of that task."""
        return Call(self, task)

    def spans(self) -> tuple[Span, ...]:
        """A call that is still open counts as cancelled now: its outcome is unknown."""
        return tuple(c if isinstance(c, Span) else c.span("cancelled") for c in self.calls)


class Call:
    __slots__ = ("_loop", "_place", "_recorder", "_start", "_task")

    def __init__(self, recorder: Recorder, task: int) -> None:
        self._recorder = recorder
        self._task = task

    def __enter__(self) -> None:
        recorder = self._recorder
        self._loop = asyncio.get_running_loop()
        self._start = self._loop.time() - recorder.origin
        self._place = len(recorder.calls)
        recorder.calls.append(self)
        recorder.open += 1
        self._add_to(recorder.started)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        recorder = self._recorder
        status: Status
        if error is None:
            status = "succeeded"
            self._add_to(recorder.succeeded)
        elif not isinstance(error, Exception):
            status = "cancelled"
        else:
            status = "refused" if recorder.is_refusal(error) else "failed"
        recorder.open -= 1
        recorder.calls[self._place] = self.span(status)
        if error is not None and status == "failed" and not recorder.first_failure:
            recorder.first_failure = explain(error)
        # Any ending is progress, but not for ever: retrying without a limit gets nowhere.
        if self._place < 3 * len(recorder.started):
            count_progress(self._loop)

    def span(self, status: Status) -> Span:
        return Span(self._task, self._start, self._loop.time() - self._recorder.origin, status)

    def _add_to(self, tasks: set[int]) -> None:
        if self._task not in tasks:
            tasks.add(self._task)
            count_progress(self._loop)


class TaskList(list[Task[Any]]):
    """A list that notes when each task is taken from it, which is when its wait begins."""

    def __init__(self, tasks: Iterable[Task[Any]], recorder: Recorder, handle: str = "") -> None:
        super().__init__(tasks)
        self._handle = handle
        self._recorder = recorder
        self._gradual = False
        self._times: list[float] = []

    def __iter__(self) -> Iterator[Task[Any]]:
        self._times = times = []  # the last pass counts: an earlier one only checks the tasks
        for task in super().__iter__():
            times.append(self._recorder.now())
            self._gradual = bool(self._recorder.calls)
            yield task

    def __getattr__(self, name: str) -> NoReturn:
        text = f"The strategy was given a list of tasks, which has no {name!r}."
        if handle := vars(self).get("_handle"):
            text += f" To get the service itself, rename its first parameter to `{handle}`."
        raise AttributeError(text)

    def taken(self) -> tuple[float, ...]:
        """Empty if all were taken before the first call, which says nothing about any one."""
        return tuple(self._times) if self._gradual else ()
