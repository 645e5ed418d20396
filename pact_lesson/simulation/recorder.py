"""Notes when each call starts and ends, on whichever clock is running."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..control.arguments import Task
from .errors import Refused
from .run import Span, Status


class Recorder:
    def __init__(
        self, is_refusal: Callable[[BaseException], bool] = lambda e: isinstance(e, Refused)
    ) -> None:
        self.is_refusal = is_refusal
        self.origin = 0.0
        self.started: set[int] = set()
        self.succeeded: set[int] = set()
        self.open = 0
        self.calls: list[Span | None] = []  # None until the call ends

    def now(self) -> float:
        return asyncio.get_running_loop().time() - self.origin

    def call(self, task: int) -> "Call":
        """Record the `with` block as one call of that task."""
        return Call(self, task)

    def spans(self) -> tuple[Span, ...]:
        return tuple(span for span in self.calls if span)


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
        recorder.calls.append(None)
        recorder.started.add(self._task)
        recorder.open += 1

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        recorder = self._recorder
        status: Status
        if error is None:
            status = "succeeded"
            recorder.succeeded.add(self._task)
        elif not isinstance(error, Exception):
            status = "cancelled"
        else:
            status = "refused" if recorder.is_refusal(error) else "failed"
        recorder.open -= 1
        end = self._loop.time() - recorder.origin
        recorder.calls[self._place] = Span(self._task, self._start, end, status)


class TaskList(list[Task[Any]]):
    """A list that notes when each task is taken from it, which is when its wait begins."""

    def __init__(self, tasks: Iterable[Task[Any]], recorder: Recorder) -> None:
        super().__init__(tasks)
        self._recorder = recorder
        self._gradual = False
        self._times: list[float] = []

    def __iter__(self) -> Iterator[Task[Any]]:
        self._times = times = []  # the last pass counts: an earlier one only checks the tasks
        for task in super().__iter__():
            times.append(self._recorder.now())
            self._gradual = bool(self._recorder.calls)
            yield task

    def taken(self) -> tuple[float, ...]:
        """Empty if all were taken before the first call, which says nothing about any one."""
        return tuple(self._times) if self._gradual else ()
