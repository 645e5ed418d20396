"""Keeping to a service's limit, and using it well."""

from ...i18n import Message, filled, listed, say, say_counted
from ...simulation.runs.run import Run
from ..parts import CaseResult, Finding, found
from .timing import width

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
    why = say("It said: `{error}`", error=run.details.error[call])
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
