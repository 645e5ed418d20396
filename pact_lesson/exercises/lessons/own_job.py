"""Invoices, from a service that is known only by its documentation."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import fmean

from ...control import Rate, Retry, pool
from ...simulation.runs.run import Run
from ...simulation.scenarios.send_invoices import LOST_REPLY, BadAddress, SendInvoices
from ...words import Text, say, say_counted
from ..exercise import exercise
from ..parts import Case, Finding, Trial, found
from ..rules import calls, limits, outcome
from ..values import some

MOST_SECONDS = 100


async def _send_invoices(api: SendInvoices) -> list[int]:
    tasks = [partial(api.send, invoice, key=invoice) for invoice in api.invoices]
    retry = Retry(lambda error: not isinstance(error, BadAddress), attempts=20)
    results = await pool(
        tasks, 40, rate=Rate(api.quota, api.per), retry=retry, timeout=3, fail_fast=False
    )
    return [n for n, result in enumerate(results) if isinstance(result, BadAddress)]


def _names(rows: Sequence[int]) -> Text:
    return say_counted(
        "invoice-names", "invoice {rows}", "invoices {rows}", count=len(rows), rows=some(rows)
    )


def _none_twice(trial: Trial) -> Finding | None:
    if not (twice := trial.run.facts["twice"]):
        return None
    text = say(
        "done-twice",
        "Sent more than once: {rows}. A repeated call is safe only if it has the same "
        "key as the first call.",
        rows=_names(twice),
    )
    return found("done twice", text, in_picture=False)  # a timeline can't show this


def _none_lost(trial: Trial) -> Finding | None:
    run = trial.run
    if not (lost := run.facts["lost"]):
        return None
    text = say("never-sent", "The customer never got {rows}.", rows=_names(lost))
    made = [number for number, span in enumerate(run.spans) if span.task == lost[0]]
    if not made:
        why = say("no-call", "There was no call for {rows}.", rows=_names(lost[:1]))
    elif run.spans[made[-1]].status == "succeeded":
        why = say(
            "key-used",
            "The call for invoice {invoice} had a key that another invoice had used.",
            invoice=lost[0],
        )
    else:
        why = say_counted(
            "gave-up-on",
            "Invoice {invoice} had {count} attempt, which ended with `{error}`.",
            "Invoice {invoice} had {count} attempts, and the last ended with `{error}`.",
            count=len(made),
            invoice=lost[0],
            error=_class_of_error(run, made[-1]) or "CancelledError",
        )
    return found("lost task", text, why)


def _no_long_wait(trial: Trial) -> Finding | None:
    for span in (span for span in trial.run.spans if span.end - span.start >= LOST_REPLY):
        text = say(
            "no-timeout",
            "The call for invoice {invoice} waited {seconds:g} s for its reply. Give up on a "
            "reply sooner, and try again.",
            invoice=span.task,
            seconds=LOST_REPLY,
        )
        return found("no timeout", text)
    return None


def _bad_ones_once(trial: Trial) -> Finding | None:
    run = trial.run
    told = (s.task for n, s in enumerate(run.spans) if _class_of_error(run, n) == "BadAddress")
    for invoice in (invoice for invoice, times in Counter(told).items() if times > 1):
        text = say(
            "retried-bad",
            "Invoice {invoice} was tried again after `BadAddress`. That error will never go away.",
            invoice=invoice,
        )
        return found("retried needlessly", text)
    return None


def _class_of_error(run: Run, call: int) -> str:
    return run.details.error[call].partition(":")[0]


def _score(runs: Sequence[Run]) -> Text:
    return say(
        "invoice-score",
        "Score: {lost} lost, {twice} sent twice, {refused} refused, {seconds:.1f} s on average.",
        lost=sum(len(run.facts["lost"]) for run in runs),
        twice=sum(len(run.facts["twice"]) for run in runs),
        refused=sum(run.refused for run in runs),
        seconds=fmean(run.duration for run in runs),
    )


send_invoices = exercise(
    _send_invoices,
    # Seeds that attendees haven't seen. With three of them, an invoice needs over 3 attempts.
    [
        Case((say("case-seed", "hidden seed {number}", number=n + 1),), SendInvoices(seed=7018 + n))
        for n in range(10)
    ],
    rules=(
        limits.never_refused,
        outcome.escaped,
        calls.left_running,
        _none_twice,
        _none_lost,
        _no_long_wait,
        _bad_ones_once,
        outcome.results,
        partial(limits.slower_than, allowed=MOST_SECONDS),
    ),
    row_names=_names,
    final_score=_score,
)
