"""The record of one strategy against one service."""

import operator
import os
from collections import Counter
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from ...i18n import Message, filled, say, say_counted
from ..blame import explain
from ..errors import from_service
from .wording import Label, Verb, by_period, in_a_row

Status = Literal["succeeded", "refused", "failed", "cancelled"]
TOLERANCE = 1e-6  # seconds; without it, float error alone gets calls refused
LIMIT = say("limit")
QUOTA = say("quota")
# The summary and the pictures share these labels.
NAMED = say("{name}: {findings}")
FINISHED = say("{score} in {time}")
RAISED = say("raised {error}")
REFUSED = say_counted("{count:,} refused", count=0)
FAILED = say_counted("{count:,} failed", count=0)
CANCELLED = say_counted("{count:,} cancelled", count=0)
NEVER_STARTED = say_counted("{count:,} never started", count=0)
RETRIED = say_counted("{count:,} retried", count=0)
OUTLIVED = say_counted("{count:,} ran on afterwards", count=0)


class Span(NamedTuple):
    """One call of the task at position `task`. A task that was retried has several."""

    task: int
    start: float
    end: float
    status: Status


class Details(NamedTuple):
    """What else is known of each call, in the order of the spans."""

    caller: tuple[int, ...] = ()  # the asyncio.Task that made the call, numbered from 0
    arrived: tuple[float | None, ...] = ()  # at the service, if the scenario records arrivals
    done: tuple[float | None, ...] = ()  # when the service did the work, cancelled or not
    error: tuple[str, ...] = ()
    # For a call over the quota, (n, time): it was the nth call to arrive since that time.
    over_quota: tuple[tuple[int, float] | None, ...] = ()


class QuotaWindow(NamedTuple):
    """A quota, as the service keeps it."""

    kind: str
    calls: int
    per: float
    # For each admitted call: when it arrived, when it stops counting, and when its window began.
    counted: tuple[tuple[float, float, float], ...]


class Slots(NamedTuple):
    """A Rate's slots. `times` has (taken, surely counted by the service, free again) for each."""

    name: str
    calls: int
    times: tuple[tuple[float, float, float], ...]


class Buffer(NamedTuple):
    """`(time, bytes so far)`, of a file as it was read and as its lines were dealt with."""

    read: tuple[tuple[float, int], ...]
    done: tuple[tuple[float, int], ...]


@dataclass(frozen=True)
class Load:
    """The quantity that the service limits. `rises` and `falls` are the times it changes."""

    label: Label
    limit: float | None
    rises: tuple[float, ...]
    falls: tuple[float, ...]
    limit_label: Label = LIMIT
    everyone: "Load | None" = None  # with other clients' calls added, if the limit is shared
    amounts: tuple[int, ...] = ()  # the size of each rise and its fall; empty if all are 1
    change: tuple[float, float] | None = None  # (time, new limit), if the limit changes
    also: "Load | None" = None  # another quantity that the service limits

    @classmethod
    def of_calls(
        cls,
        times: list[float],
        limit: float | None,
        per: float = 1,
        label: Label = "",
        **more: Any,
    ) -> "Load":
        falls = tuple(time + per - TOLERANCE for time in times)
        label = label or by_period(
            per,
            say("calls in the\nlast second"),
            say("calls in the\nlast minute"),
            say("calls in the\nlast hour"),
            say("calls in the\nlast {per:g} s"),
        )
        return cls(label, limit, tuple(times), falls, **more)

    @classmethod
    def of_spans(cls, spans: tuple[Span, ...]) -> "Load":
        starts, ends = tuple(s.start for s in spans), tuple(s.end for s in spans)
        return cls(say("tasks\nrunning"), None, starts, ends)

    @cached_property
    def peak(self) -> int:
        amounts = self.amounts or (1,) * len(self.rises)
        falls = zip(self.falls, map(operator.neg, amounts), strict=False)  # open calls have no fall
        changes = sorted([*falls, *zip(self.rises, amounts, strict=True)])
        return max(accumulate(map(operator.itemgetter(1), changes), initial=0))


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What happened, in seconds from the start. In a notebook it shows as a line and a picture."""

    name: str
    total: int  # tasks in the job
    spans: tuple[Span, ...]  # in the order they started
    duration: float  # until the strategy returned or raised; work may have gone on
    results: Any
    error: BaseException | None
    done: int  # tasks the service did, including any whose call was cancelled too late
    wording: Verb
    load: Load
    concurrency: int | None = None
    left_running: int = 0  # asyncio tasks that the strategy started, still alive when it ended
    taken: tuple[float, ...] = ()  # when each task was taken from the list, if one by one
    facts: dict[str, Any] = field(default_factory=dict)  # the scenario's own measurements
    remarks: tuple[Label, ...] = ()  # the facts in words
    details: Details = Details()  # noqa: RUF009
    labels: tuple[str, ...] = ()  # the tasks' names, if they have any
    worker_names: tuple[str, ...] = ()  # if there are any, each of `details.caller` is one of these
    window: QuotaWindow | None = None
    slots: tuple[Slots, ...] = ()
    estimates: tuple[float, ...] = ()  # a self-adjusting rate limit's `calls` at each call's start
    buffer: Buffer | None = None
    outage: tuple[float, float] | None = None  # when the service was down, from and until
    scenario: tuple[str, ...] = ()  # its class, and each setting as `name=value`

    @cached_property
    def counts(self) -> Counter[Status]:
        """How many calls ended in each way."""
        return Counter(span.status for span in self.spans)

    @cached_property
    def statuses(self) -> tuple[str, ...]:
        """How each task's last call ended, or "never started"."""
        last = {span.task: span.status for span in self.spans}
        return tuple(last.get(task, "never started") for task in range(self.total))

    @property
    def refused(self) -> int:
        return self.counts["refused"]

    @property
    def failed(self) -> int:
        return self.counts["failed"]

    @property
    def cancelled(self) -> int:
        return self.counts["cancelled"]

    @property
    def never_started(self) -> int:
        return self.statuses.count("never started")

    @property
    def retries(self) -> int:
        return len(self.spans) - len({span.task for span in self.spans})

    @cached_property
    def working(self) -> tuple[float, float]:
        """When the first call started, and when the last one ended."""
        return (self.spans[0].start, max(s.end for s in self.spans)) if self.spans else (0, 0)

    @property
    def end(self) -> float:
        """When the strategy and all of its calls had ended."""
        return max(self.duration, self.working[1])

    @cached_property
    def outlived(self) -> int:
        """Calls that ended after the strategy had."""
        return sum(span.end > self.duration + TOLERANCE for span in self.spans)

    @property
    def complete(self) -> bool:
        """The whole job was done, and the strategy saw it through."""
        unseen = self.outlived or "cancelled" in self.statuses
        return self.done == self.total and self.error is None and not unseen

    @property
    def workers(self) -> int:
        """As many as `concurrency`, unless there are fewer tasks."""
        return min(self.concurrency or 0, self.total)

    @cached_property
    def idle(self) -> float | None:
        """The fraction of the workers' time in `working` with no call open. Needs `concurrency`."""
        first, last = self.working
        if not self.workers or first == last:
            return None
        busy = sum(span.end - span.start for span in self.spans)
        return max(0, 1 - busy / (self.workers * (last - first)))

    @property
    def verb(self) -> str:
        return str(self.wording)

    @property
    def score(self) -> Message:
        return filled(self.wording.score, count=self.done, total=self.total)

    @property
    def findings(self) -> list[Label]:
        """What `summary` says, as data. The first is the headline."""
        others = (
            filled(CANCELLED, count=self.cancelled),
            filled(NEVER_STARTED, count=self.never_started),
            filled(RETRIED, count=self.retries),
            filled(OUTLIVED, count=self.outlived),
        )
        found = [
            self._headline,
            filled(REFUSED, count=self.refused),
            filled(FAILED, count=self.failed),
            *(text for text in others if text.values["count"]),
        ]
        if (error := self.error) is not None:
            shown = type(error).__name__ if from_service(error) else explain(error)
            found.append(filled(RAISED, error=shown))
        return [*found, *self.remarks]

    @property
    def _headline(self) -> Message:
        if self.error is not None:
            text = say("gave up after {time}, {score}")
        elif self.outlived:
            text = say("returned early, after {time}, {score}")
        else:
            text = FINISHED
        return filled(text, score=self.score, time=seconds(self.duration))

    @property
    def headline(self) -> str:
        return str(self._headline)

    @property
    def summary(self) -> str:
        return str(filled(NAMED, name=self.name, findings=in_a_row(self.findings)))

    def __repr__(self) -> str:
        return self.summary

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self._contents() == other._contents()

    def _contents(self) -> list[object]:
        # Exceptions are equal only to themselves, so results and errors are compared by `repr`.
        return [
            repr(getattr(self, f.name)) if f.name in ("results", "error") else getattr(self, f.name)
            for f in fields(self)
        ]

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write one HTML file, in which anyone can replay this run. It needs no Python."""
        from ...views.page import save

        save([self], path)

    def _ipython_display_(self) -> None:
        from ...views.timeline import show  # imported here because matplotlib is slow to load

        print(self.summary)
        show([self])


def seconds(time: float) -> str:
    return f"{time:.2f} s" if time < 9.995 else f"{time:,.1f} s"
