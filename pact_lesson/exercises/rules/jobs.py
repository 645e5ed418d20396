"""Whole jobs against a lesson's own service: summaries, a learnt quota, and invoices."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from ...simulation.runs.run import Run, seconds
from ...simulation.scenarios.send_invoices import LOST_REPLY
from ..parts import Finding, Trial
from ..words import brief, count, nth, numbered
from .timing import SLACK


def never_refused(trial: Trial) -> Finding | None:
    run = trial.run
    if not run.refused:
        return None
    call = next(n for n, span in enumerate(run.spans) if span.status == "refused")
    text = f"the service refused {count(run.refused, 'call')}."
    if over := run.details.over_quota[call]:
        assert run.window is not None
        text += f" It allows {run.window.calls} in any {run.window.per:g} s, and {over[0]} arrived."
    else:
        text += f" It said: {run.details.error[call].partition(': ')[2].rpartition(' : ')[2]}"
        if run.load.also and "tokens" in text:
            text += (
                " Look at three things. The Rate must allow no more tokens than the service does. "
                "A slot must first reserve the most tokens that its call can cost, for the text "
                "and the summary together. Then it must be settled with the whole real cost."
            )
    return Finding("refused", text)


def settled(trial: Trial) -> Finding | None:
    """Only a run that is slow, and leaves the budget unused, is told this."""
    run, best = trial.run, trial.expected
    if run.error or run.duration <= 1.15 * best.duration + 1:
        return None
    text = f"your function took {seconds(run.duration)}, and {seconds(best.duration)} is enough."
    if run.load.peak < 0.8 * best.load.peak and run.load.limit:
        text += (
            f" It used at most {run.load.peak:,} of the {run.load.limit:,} tokens in a minute."
            " Reserve no more than a call can cost, and settle each slot with the real cost."
        )
    return Finding("too slow", text)


def same_estimates(trial: Trial) -> Finding | None:
    """The first wrong value of `calls`, with all that decides it."""
    got, wanted, rounds = trial.run.results, trial.expected.results, _rounds(trial.run)
    if not isinstance(got, list):
        return None
    for number, (calls, right) in enumerate(zip(got, wanted, strict=False)):
        if calls != right and 0 < number <= len(rounds):
            start = rounds[number - 1][0]
            before = any(s.status == "refused" and s.start < start - SLACK for s in trial.run.spans)
            return Finding(
                "wrong estimate",
                f"in {nth(number, 'round')}, `calls` was {got[number - 1]}, with "
                f"{_story(trial.run, start)}. {'Some' if before else 'No'} calls had been "
                f"refused in earlier rounds. Then `calls` became {brief(calls)}, "
                f"instead of {right}.",
            )
        if calls != right:
            break
    return None


def same_rounds(trial: Trial) -> Finding | None:
    theirs, wanted = _rounds(trial.run), _rounds(trial.expected)
    for number, ((start, sent), (due, right)) in enumerate(zip(theirs, wanted, strict=False), 1):
        if sent != right:
            text = f"{nth(number, 'round')} sent tasks {brief(sent)}, instead of {brief(right)}."
            if number > 1:
                text += f" The round before it had {_story(trial.run, theirs[number - 2][0])}."
            return Finding("wrong round", text)
        if abs(start - due) > SLACK:
            text = f"{nth(number, 'round')} started at {start:.2f} s, instead of {due:.2f} s."
            advice = "Wait 1 s after each round has ended, and not before the first."
            return Finding("wait too long" if start > due else "wait too short", f"{text} {advice}")
    if len(theirs) != len(wanted) and not trial.run.error:
        text = f"there were {count(len(theirs), 'round')}, instead of {len(wanted)}."
        return Finding("wrong round", f"{text} Every task must succeed exactly once.")
    return None


def _rounds(run: Run) -> list[tuple[float, list[int]]]:
    rounds: dict[float, list[int]] = {}
    for span in run.spans:
        rounds.setdefault(round(span.start, 3), []).append(span.task)
    return [(start, sorted(tasks)) for start, tasks in rounds.items()]


def _story(run: Run, start: float) -> str:
    ended = Counter(span.status for span in run.spans if round(span.start, 3) == start)
    return f"{ended['succeeded']} accepted and {ended['refused']} refused"


def none_twice(trial: Trial) -> Finding | None:
    if not (twice := trial.run.facts["twice"]):
        return None
    text = f"{numbered('invoice', twice)} reached the customer more than once."
    return Finding(
        "done twice", f"{text} Give each invoice its own key, the same at every attempt."
    )


def none_lost(trial: Trial) -> Finding | None:
    run = trial.run
    if not (lost := run.facts["lost"]):
        return None
    text = f"{numbered('invoice', lost)} never reached the customer."
    calls = [n for n, span in enumerate(run.spans) if span.task == lost[0]]
    if not calls:
        text += f" Your function made no call for invoice {lost[0]}."
    elif run.spans[calls[-1]].status == "succeeded":
        text += f" The call for invoice {lost[0]} had a key that another invoice had used."
    else:
        last = run.details.error[calls[-1]].partition(":")[0] or "a cancellation"
        text += f" Invoice {lost[0]} had {count(len(calls), 'attempt')}, and ended with {last}."
    return Finding("lost task", text)


def no_long_wait(trial: Trial) -> Finding | None:
    for span in trial.run.spans:
        if span.end - span.start >= LOST_REPLY:
            text = f"the call for invoice {span.task} waited {LOST_REPLY:g} s for its reply."
            return Finding("no timeout", f"{text} Give up on a reply sooner, and try again.")
    return None


def bad_ones_once(trial: Trial) -> Finding | None:
    run = trial.run
    errors = zip(run.spans, run.details.error, strict=True)
    told = Counter(span.task for span, error in errors if error.startswith("BadAddress"))
    if again := [invoice for invoice, times in told.items() if times > 1]:
        text = f"invoice {again[0]} was tried again after BadAddress."
        return Finding("retried needlessly", f"{text} That error will never go away.")
    return None


def in_good_time(trial: Trial) -> Finding | None:
    run = trial.run
    assert run.window is not None
    allowed = 2 * run.total / run.window.calls * run.window.per
    if run.duration <= allowed:
        return None
    return Finding(
        "too slow", f"it took {seconds(run.duration)}, and the most allowed is {seconds(allowed)}."
    )


def invoice_score(runs: Sequence[Run]) -> str:
    lost, twice = (sum(len(run.facts[name]) for run in runs) for name in ("lost", "twice"))
    refused, time = sum(run.refused for run in runs), fmean(run.duration for run in runs)
    return f"Score: {lost} lost, {twice} sent twice, {refused} refused, {seconds(time)} on average."
