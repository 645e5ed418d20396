"""Keeping to a service's limit, and using it well."""

from collections import defaultdict

from ...i18n import Message, filled, listed, say, say_counted
from ...simulation.runs.run import Run
from ..parts import CaseResult, Finding, found
from .outcome import as_the_service_said
from .timing import SLACK, waits_before_retries, width

MANY_CANCELLED = say("Of its {calls} calls, {cancelled} were cancelled before their reply came.")


def never_refused(trial: CaseResult) -> Finding | None:
    run = trial.run
    if not run.refused:
        return None
    count = say_counted(
        "The service refused {count} call.",
        "The service refused {count} calls.",
        id="refused",
        count=run.refused,
    )
    call = next(number for number, span in enumerate(run.spans) if span.status == "refused")
    why = say("It said: `{error}`", error=as_the_service_said(run.details.error[call], run))
    if (over := run.details.over_quota[call]) and run.window:
        why = say(
            "In one period of {per:g} s, {arrived} calls arrived, and the limit is {calls}.",
            calls=run.window.calls,
            per=run.window.per,
            arrived=over[0],
        )
    return found("refused", count, why, rates_used(trial))


def rates_used(trial: CaseResult) -> Message | None:
    taken, made = sum(len(rate.times) for rate in trial.run.slots), len(trial.run.spans)
    if 0 < taken < made and len(trial.run.slots) == len(trial.rates):
        return say(
            "Your function made {made} calls, but took a slot for only {taken} of them. Every "
            "call needs a slot of its own, also when it is a retry.",
            id="few-slots",
            taken=taken,
            made=made,
        )
    if len(trial.rates) > len(trial.expected_rates) > 0:
        return say(
            "Your function took its slots from {count} separate `Rate` objects, and each of them "
            "counts only its own calls.",
            id="many-rates",
            count=len(trial.rates),
        )
    if trial.rates:
        names = listed(f"`{name}`" for name in trial.rates)
        return say("Your function took its slots from {names}.", id="rates-used", names=names)
    return None


def too_slow(trial: CaseResult) -> Finding | None:
    if trial.run.error or trial.expected.error:
        return None
    return slower_than(trial, 1.15 * trial.expected.duration + 0.1)


def too_slow_apart_from_backing_off(trial: CaseResult) -> Finding | None:
    """Nobody has said how long to wait before a retry, so that time doesn't count."""
    if trial.run.error or trial.expected.error:
        return None
    waited: defaultdict[int, float] = defaultdict(float)
    for task, wait in waits_before_retries(trial.run):
        waited[task] += wait
    for_each_worker = sum(waited.values()) / max(width(trial.expected), 1)
    allowance = for_each_worker + max(waited.values(), default=0)
    return slower_than(trial, 1.15 * trial.expected.duration + 0.1 + allowance)


def backs_off(trial: CaseResult) -> Finding | None:
    """If the solution waits before every retry, an answer must wait too."""
    theirs, ours = (
        [wait > SLACK for _, wait in waits_before_retries(run)]
        for run in (trial.run, trial.expected)
    )
    if all(theirs) or not (ours and all(ours)):
        return None
    text = say("Your function tried a call again at once, without waiting.", id="no-backoff")
    return found("wait too short", text)


def slots_come_back(trial: CaseResult) -> Finding | None:
    taken = sum(max(slots - free, 0) for slots, free in trial.seen.semaphores)
    if trial.run.error or not taken:
        return None
    text = say_counted(
        "When your function ended, {count} slot of a semaphore had not been given back.",
        "When your function ended, {count} slots of a semaphore had not been given back.",
        id="slots-kept",
        count=taken,
    )
    return found("slot not returned", text, in_picture=False)


def slower_than(trial: CaseResult, allowed: float) -> Finding | None:
    """Report a run that is longer than allowed, with measurements that may explain it."""
    run, best = trial.run, trial.expected
    if run.duration <= allowed:
        return None
    texts = [
        say(
            "Your function took {took:.2f} s. The job can be done in {best:.2f} s, and the most "
            "allowed is {allowed:.2f} s.",
            id="too-slow",
            took=run.duration,
            best=best.duration,
            allowed=allowed,
        )
    ]
    if _longest(run) > 2 * _longest(best):
        texts += [
            say("It waited up to {wait:.0f} s for one reply.", id="long-call", wait=_longest(run))
        ]
    if run.cancelled > 2 * best.cancelled + 2:
        texts += [filled(MANY_CANCELLED, calls=len(run.spans), cancelled=run.cancelled)]
    if width(run) <= width(best) / 2:
        texts += [
            say("The most calls that were open at once was {peak}.", id="few-open", peak=width(run))
        ]
    if run.load.limit and run.load.peak < 0.8 * best.load.peak:
        texts += [
            say(
                "Of the service's limit of {limit:,}, it used at most {peak:,}.",
                id="limit-unused",
                limit=run.load.limit,
                peak=run.load.peak,
            )
        ]
    return found("too slow", *texts, rates_used(trial))


def _longest(run: Run) -> float:
    return max((span.end - span.start for span in run.spans), default=0)
