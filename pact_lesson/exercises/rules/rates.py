"""Limits on the number of calls in a stretch of time."""

from collections.abc import Callable
from itertools import pairwise

from ...simulation.runs.run import TOLERANCE, Run
from ..explaining.stalls import WAITING, kept_slot
from ..parts import Finding, Rule, Trial
from ..scenarios.script import Script
from ..words import count, listed
from .timing import SLACK, wait_at_end

Limits = tuple[tuple[int, float], ...]  # calls, and seconds
TWO_LIMITS: Limits = ((5, 1), (12, 10))


def refused(trial: Trial) -> Finding | None:
    run = trial.run
    if not run.refused:
        return None
    text = (
        f"the service refused {count(run.refused, 'call')}. It saw {run.load.peak} calls arrive "
        f"within one second, and it allows {run.load.limit}."
    )
    if _crowd(run, ((trial.case.options["calls"], 1),)) is None:
        text += (
            " You sent them far enough apart, but some took longer than others to arrive. "
            "Count the second from a call's reply."
        )
    return Finding("refused", text + _about_slots(run, 1))


def slots_returned(trial: Trial) -> Finding | None:
    """Also where the function has raised, and left the other calls waiting behind it."""
    waiting = any(wait.inside in WAITING for wait in trial.stuck)
    return kept_slot(trial) if waiting and trial.run.failed and trial.run.never_started else None


def ends_at_once(trial: Trial) -> Finding | None:
    finding = wait_at_end(trial)
    advice = "`loop.call_later(seconds, function)` can give a slot back later without any waiting."
    return finding and finding._replace(text=f"{finding.text} {advice}")


def unless_a_call_failed(rule: Rule) -> Rule:
    return lambda trial: None if trial.run.failed else rule(trial)


def within(limits_of: Callable[[Trial], Limits]) -> Rule:
    def rule(trial: Trial) -> Finding | None:
        limits = limits_of(trial)
        text = _crowd(trial.run, limits)
        return (
            Finding("over the rate", text + _about_slots(trial.run, len(limits))) if text else None
        )

    return rule


def no_needless_wait(limits_of: Callable[[Trial], Limits]) -> Rule:
    """A task may wait for a slot, which a careful limiter gives back `per` after the reply."""

    def rule(trial: Trial) -> Finding | None:
        spans, limits = trial.run.spans, limits_of(trial)
        ends = {span.task: span.end for span in spans}
        ready = {later: ends[task] for task, later in _in_series(trial)}
        margin = max(0.25, *(0.06 * per for _, per in limits))

        def has_room(moment: float) -> bool:
            return all(
                sum(s.start <= moment < s.end + per - TOLERANCE for s in spans) < calls
                for calls, per in limits
            )

        returns = {end + per for end in ends.values() for _, per in limits}
        for moment in sorted({0, *ready.values(), *returns}):
            late = [s for s in spans if ready.get(s.task, 0) <= moment < s.start - margin]
            meanwhile = [s.start for s in spans if moment < s.start <= moment + margin]
            if late and all(map(has_room, [moment, *meanwhile])):
                text = f"at {moment:.2f} s there was room for another call, but task"
                text += f" {late[0].task} waited until {late[0].start:.2f} s."
                return Finding("needless wait", text + _rates_used(trial.run), moment=moment)
        return None

    return rule


def jobs_in_series(trial: Trial) -> Finding | None:
    spans = {span.task: span for span in trial.run.spans}
    for task, later in _in_series(trial):
        if spans[later].start < spans[task].end - SLACK:
            text = f"task {later} started before task {task} had ended. They are in the same job"
            return Finding("job not in series", f"{text}, so they must run one after the other.")
    return None


def _in_series(trial: Trial) -> list[tuple[int, int]]:
    script = trial.case.scenario
    assert isinstance(script, Script)
    return [pair for job in script.ranges() for pair in pairwise(job)]


def _crowd(run: Run, limits: Limits) -> str | None:
    starts = sorted(span.start for span in run.spans)
    for calls, per in limits:
        for first, last in zip(starts, starts[calls:], strict=False):
            if last - first < per - TOLERANCE:
                when = f"between {first:.2f} s and {last:.2f} s"
                when = f"at {first:.2f} s" if last - first < SLACK else when
                return f"{calls + 1} calls started {when}. The limit is {calls} in any {per} s."
    return None


def _about_slots(run: Run, limits: int) -> str:
    taken = sum(len(rate.times) for rate in run.slots)
    if len(run.slots) > limits:
        return (
            f" Your function used {len(run.slots)} separate Rate objects, and each counts only "
            "its own calls. Make the Rate once, and share it."
        )
    if 0 < taken < len(run.spans):
        return (
            f" Your function took {count(taken, 'slot')} for {len(run.spans)} calls. "
            "Each call needs a slot of its own."
        )
    if 0 < len(run.slots) < limits:
        return f"{_rates_used(run)} It took no slot from a second Rate."
    return _rates_used(run)


def _rates_used(run: Run) -> str:
    names = [f"`{rate.name}`" for rate in run.slots]
    return f" Your function took its slots from {listed(names)}." if names else ""
