"""Notes when each call starts and ends, on whichever clock is running."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any, NoReturn

from ...control._window import Share, Window, shares_taken
from ...control.arguments import Task
from ...control.errors import described
from ...control.rate import Rate
from ..blame import explain, readable
from ..clock.loop import count_progress
from ..errors import Refused
from .run import Details, Slots, Span, Status

QUIET = 60  # seconds without a call, after which nobody waits for leftover work any more


class Recorder:
    def __init__(
        self, is_refusal: Callable[[Exception], bool] = lambda e: isinstance(e, Refused)
    ) -> None:
        self.is_refusal = is_refusal
        self.origin = 0.0
        self.started: set[int] = set()
        self.succeeded: set[int] = set()
        self.open = 0
        self.calls: list[Call] = []
        self.labels: tuple[str, ...] = ()  # of the rows, once `number_the_rows` has given any
        self.first_failure = ""
        self.estimates: list[float] = []
        self._shares: list[Share] = []
        self._learner: Any = None

    def now(self) -> float:
        return asyncio.get_running_loop().time() - self.origin

    def call(self, task: Any) -> "Call":
        """Record the `with` block as one call of the task with this number, id or name."""
        return Call(self, task)

    def watch_rates(self, rate: object = None) -> Callable[[], None]:
        """Record the Rate slots taken in this context, and `rate.calls` if `rate` adjusts itself.

        Returns a function that stops recording the slots.
        """
        if not isinstance(rate, Rate) and isinstance(getattr(rate, "calls", None), int | float):
            self._learner = rate
        return partial(shares_taken.reset, shares_taken.set(self._shares))

    def spans(self) -> tuple[Span, ...]:
        """A call that is still open counts as cancelled now: its outcome is unknown."""
        return tuple([call.span or call.ending("cancelled") for call in self.calls])

    def number_the_rows(self, total: int) -> tuple[Span, ...]:
        """The spans, with rows from 0 also if the calls were known by ids or names.

        Rows that are in `labels` already keep their places, so that two runs can be compared.
        """
        if not self.labels and self.started <= set(range(total)):
            return self.spans()
        tasks = list(dict.fromkeys(call._task for call in self.calls))
        with suppress(TypeError):  # some kinds of id have no order
            tasks = sorted(tasks)
        self.labels = tuple(dict.fromkeys([*self.labels, *(readable(str(t)) for t in tasks)]))
        rows = {label: row for row, label in enumerate(self.labels)}
        return tuple(span._replace(task=rows[readable(str(span.task))]) for span in self.spans())

    def details(self) -> Details:
        numbers: dict[str, int] = {}
        callers = tuple([numbers.setdefault(call.caller, len(numbers)) for call in self.calls])
        others = (tuple(map(attrgetter(name), self.calls)) for name in Details._fields[1:])
        return Details(callers, *others)

    def rates(self) -> list[str]:
        """The name of each rate that a slot was taken from, written as the code that makes it."""
        return [window.name for window in dict.fromkeys(share.window for share in self._shares)]

    def slots(self) -> tuple[Slots, ...]:
        """The slots of each plain Rate whose calls all cost 1. Others can't be drawn as rows."""
        windows = defaultdict(list)
        for share in self._shares:
            windows[share.window].append(share)
        zero = self.origin
        return tuple(
            Slots(
                window.name,
                int(window.calls),
                tuple((s.taken - zero, s.counted - zero, s.back - zero) for s in shares),
            )
            for window, shares in windows.items()
            if type(window) is Window and all(share.cost == 1 for share in shares)
        )


class Call:
    """Records one call. A scenario may fill in `arrived`, `done` and `over_quota`."""

    __slots__ = ("_loop", "_recorder", "_start", "_task", "span", *Details._fields)

    def __init__(self, recorder: Recorder, task: int) -> None:
        self._recorder = recorder
        self._task = task
        self.span: Span | None = None
        self.arrived: float | None = None
        self.done: float | None = None
        self.over_quota: tuple[int, float] | None = None
        self.error = ""

    def __enter__(self) -> "Call":
        recorder = self._recorder
        self._loop = loop = asyncio.get_running_loop()
        self._start = loop.time() - recorder.origin
        self.caller = caller.get_name() if (caller := asyncio.current_task(loop)) else ""
        recorder.calls.append(self)
        if recorder._learner is not None:
            recorder.estimates.append(recorder._learner.calls)
        recorder.open += 1
        if self._task not in recorder.started:
            recorder.started.add(self._task)
            count_progress(loop)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        recorder = self._recorder
        first_success = error is None and self._task not in recorder.succeeded
        recorder.open -= 1
        if error is None:
            self.span = self.ending("succeeded")
            self.done = self.span.end if self.done is None else self.done
            recorder.succeeded.add(self._task)
        elif not isinstance(error, Exception):
            self.span = self.ending("cancelled")
        else:
            self.span = self.ending("refused" if recorder.is_refusal(error) else "failed")
            self.error = readable(described(error))
            if self.span.status == "failed" and not recorder.first_failure:
                recorder.first_failure = explain(error)
        # Other endings count only below 3 calls per task on average, to stop endless retries.
        if first_success or len(recorder.calls) - recorder.open < 3 * len(recorder.started):
            count_progress(self._loop)
        del self._recorder  # a cycle would live until a full garbage collection

    def __aenter__(self) -> NoReturn:
        raise TypeError("A call is recorded by a plain `with`, not `async with`.")

    __aexit__ = __aenter__

    def ending(self, status: Status) -> Span:
        return Span(self._task, self._start, self._loop.time() - self._recorder.origin, status)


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
        """Empty if all tasks were taken before the first call, since no wait is known then."""
        return tuple(self._times) if self._gradual else ()
