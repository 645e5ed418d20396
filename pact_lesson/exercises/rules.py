"""Mistakes that any strategy can make, each read from its Run beside the expected one."""

import reprlib
from collections import Counter
from itertools import pairwise
from typing import Any

from ..simulation.runs.run import Load, Run
from .exercise import Case, Finding, Rule

SLACK = 0.004  # seconds; less than would show in a message


def repeated(run: Run, expected: Run, case: Case) -> Finding | None:
    wanted = _calls(expected)
    for task, calls in sorted(_calls(run).items()):
        if calls > max(wanted[task], 1):
            text = f"task {task} was called {calls} times, instead of {_times(wanted[task])}."
            return Finding("repeated task", text)
    return None


def escaped(run: Run, expected: Run, case: Case) -> Finding | None:
    if run.error is None or expected.error is not None:
        return None
    text = f"{run.error!r} came out of your function at {run.duration:.2f} s."
    advice = "It should have dealt with that error and gone on."
    if getattr(case.scenario, "broken", ()):
        advice = "`task()` itself raised, before gather could catch it: put that call in a `try`."
    return Finding("error escaped", f"{text} {advice}")


def left_running(run: Run, expected: Run, case: Case) -> Finding | None:
    ended = f"your function ended at {run.duration:.2f} s"
    if run.outlived:
        late = [span for span in run.spans if span.end > run.duration]
        advice = "Await them, or cancel them and await that."
        if all(span.status == "cancelled" for span in late):
            advice = (
                "cancel() only asks a task to stop. Wait for every one afterwards, without "
                "raising on the first: gather(..., return_exceptions=True) does that."
            )
        text = f"{ended}, but {run.outlived} of the calls went on until {run.end:.2f} s. {advice}"
        return Finding("work left running", text)
    if run.left_running:
        text = (
            f"{ended} with {run.left_running} of its asyncio tasks still waiting. End them first."
        )
        return Finding("work left running", text)
    return None


def swallowed(run: Run, expected: Run, case: Case) -> Finding | None:
    if expected.error is None or run.error is not None:
        return None
    text = f"your function returned {brief(run.results)}. It should raise {expected.error!r}."
    return Finding("swallowed error", text)


def lost(run: Run, expected: Run, case: Case) -> Finding | None:
    calls, wanted = _calls(run), _calls(expected)
    if missing := sorted(wanted.keys() - calls.keys()):
        text = f"{len(missing)} of the {len(wanted)} tasks never ran: {brief(missing)}."
        return Finding("lost task", text)
    for task in wanted:
        if calls[task] < wanted[task]:
            text = (
                f"task {task} was called {_times(calls[task])}, instead of {_times(wanted[task])}."
            )
            return Finding("gave up early", text)
    return None


def too_many(run: Run, expected: Run, case: Case) -> Finding | None:
    peak, wanted = _width(run), _width(expected)
    if peak <= wanted:
        return None
    return Finding("too many at once", f"{peak} tasks ran at once. The most allowed is {wanted}.")


def too_few(run: Run, expected: Run, case: Case) -> Finding | None:
    peak, wanted = _width(run), _width(expected)
    if peak >= wanted:
        return None
    return Finding(
        "too few at once", f"at most {peak} ran at a time, where {wanted} should overlap."
    )


def not_stopped(run: Run, expected: Run, case: Case) -> Finding | None:
    wanted = expected.statuses
    for span in run.spans:
        if wanted[span.task] == "never started":
            text = (
                f"task {span.task} started at {span.start:.2f} s, and should not have run at all."
            )
            if expected.error and any(
                s.status == "failed" and s.end == span.start for s in run.spans
            ):
                text += (
                    " It took the place of the task that failed, before the cancellation "
                    "arrived. A task that fails must not free its place."
                )
            return Finding("should not have started", text)
        if wanted[span.task] == "cancelled" != span.status:
            text = f"task {span.task} ran on until {span.end:.2f} s. The failure should cancel it."
            return Finding("not cancelled", text)
        if span.status == "cancelled" != wanted[span.task]:
            text = f"task {span.task} was cancelled at {span.end:.2f} s, and should have finished."
            return Finding("cancelled needlessly", text)
    return None


def start_order(run: Run, expected: Run, case: Case) -> Finding | None:
    starts = sorted((span.task, span.start) for span in run.spans)
    for (task, start), (later, early) in pairwise(starts):
        if early < start - SLACK:
            return Finding("order of starts", f"task {later} started before task {task}.")
    return None


def batch_times(run: Run, expected: Run, case: Case) -> Finding | None:
    """For strategies whose tasks start in groups. Batches are counted from 1."""
    starts = {span.task: span.start for span in run.spans}
    times = sorted({round(span.start, 4) for span in expected.spans})
    for span in expected.spans:
        gap = starts[span.task] - span.start
        if abs(gap) <= SLACK:
            continue
        batch = times.index(round(span.start, 4)) + 1
        this, last = f"batch {batch}", f"batch {batch - 1}"
        if _width(expected) == 1:
            this, last = f"task {span.task}", f"task {span.task - 1}"
        if gap > 0 and batch == 1:
            return Finding(
                "wait at the start", f"{this} started at {gap:.2f} s, instead of at once."
            )
        if gap > 0:
            text = f"{this} started {gap:.2f} s late: at {starts[span.task]:.2f} s"
            return Finding("wait too long", f"{text}, instead of {span.start:.2f} s.")
        ended = max(other.end for other in expected.spans if other.start < span.start - SLACK)
        if span.start - ended > SLACK:
            text = f"{this} started {-gap:.2f} s before {last}'s wait was over."
            return Finding("wait too short", text)
        return Finding("batches overlap", f"{this} started {-gap:.2f} s before {last} had ended.")
    return None


def idle_worker(run: Run, expected: Run, case: Case) -> Finding | None:
    starts = {span.task: span.start for span in run.spans}
    for span in expected.spans:
        if starts[span.task] > span.start + SLACK:
            text = f"a worker was free at {span.start:.2f} s, but task {span.task} started only at"
            return Finding("idle worker", f"{text} {starts[span.task]:.2f} s.")
    return None


def wait_at_end(run: Run, expected: Run, case: Case) -> Finding | None:
    extra = run.duration - run.working[1]
    if extra <= SLACK:
        return None
    text = f"your function waited {extra:.2f} s after its last call, with nothing left to run."
    return Finding("wait at the end", text)


def too_slow(run: Run, expected: Run, case: Case) -> Finding | None:
    allowed = expected.duration * 1.3
    if run.duration <= allowed or expected.error is not None:
        return None
    text = f"it took {run.duration:.2f} s. It can be done in {expected.duration:.2f} s"
    return Finding("too slow", f"{text}, and up to {allowed:.2f} s passes.")


def refused(run: Run, expected: Run, case: Case) -> Finding | None:
    if not run.refused:
        return None
    load = run.load
    quantity = " ".join(load.label.split())
    text = f"{run.refused} calls were refused: the service saw {load.peak} {quantity}"
    return Finding("refused", f"{text}, and allows {load.limit}.")


def wrong_error(run: Run, expected: Run, case: Case) -> Finding | None:
    if repr(run.error) == repr(expected.error):
        return None
    text = f"your function raised {run.error!r}. It should raise the task's own {expected.error!r}."
    return Finding("wrong error", text)


def results(run: Run, expected: Run, case: Case) -> Finding | None:
    got, wanted = run.results, expected.results
    got = list(got) if isinstance(got, tuple) else got
    if repr(got) == repr(wanted) or got == wanted:
        return None
    both = f"it returned {brief(got)}, instead of {brief(wanted)}."
    if got is None:
        return Finding("no result", f"{both} Is a `return` missing?")
    if isinstance(got, list) and isinstance(wanted, list):
        if sorted(map(repr, got)) == sorted(map(repr, wanted)):
            return Finding("order of results", f"{both} Keep them in the order of the tasks.")
        if any(isinstance(item, list | tuple) for item in got):
            return Finding("nested results", f"{both} It should be one flat list.")
        if _errors(got) < _errors(wanted):
            return Finding("swallowed error", f"{both} Each exception takes its task's place.")
    return Finding("wrong result", both)


def brief(value: object) -> str:
    short = reprlib.Repr()
    short.maxlist, short.maxother = 12, 50
    return short.repr(value)


def in_order(*timing: Rule) -> tuple[Rule, ...]:
    """The usual rules, with those on timing in their place."""
    whole_job = (repeated, escaped, left_running, swallowed, lost, too_many, too_few, not_stopped)
    return (*whole_job, start_order, *timing, wait_at_end, wrong_error, results)


def _calls(run: Run) -> Counter[int]:
    return Counter(span.task for span in run.spans)


def _width(run: Run) -> int:
    return Load.of_spans(run.spans).peak


def _errors(items: list[Any]) -> int:
    return sum(isinstance(item, Exception) for item in items)


def _times(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count} times")
