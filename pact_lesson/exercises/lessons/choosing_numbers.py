"""Invoices, from a service that is known only by its documentation."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from ...control import Rate, Retry, pool
from ...i18n import Message, say, say_counted
from ...simulation.errors import QuotaExceeded
from ...simulation.runs.run import Run
from ...simulation.scenarios.send_invoices import LOST_REPLY, BadAddress, SendInvoices, Unavailable
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import calls, delivery, limits, outcome
from ..values import numbered

MOST_SECONDS = 100


async def _send_invoices(api: SendInvoices) -> list[int]:
    rate = Rate(40, per=10)
    workers = 4 * 2
    timeout = 3 * 2
    attempts = 10

    tasks = [partial(api.send, invoice, key=invoice) for invoice in api.invoices]
    retry = Retry((Unavailable, QuotaExceeded, TimeoutError), attempts=attempts)
    results = await pool(tasks, workers, rate=rate, retry=retry, timeout=timeout, fail_fast=False)
    return [invoice for invoice in api.invoices if isinstance(results[invoice], BadAddress)]


def _no_long_wait(trial: CaseResult) -> Finding | None:
    for span in (span for span in trial.run.spans if span.end - span.start >= LOST_REPLY):
        text = say(
            "The call for invoice {invoice} waited {seconds:g} s for its reply. Give up on a "
            "reply sooner, and try again.",
            id="no-timeout",
            invoice=span.task,
            seconds=LOST_REPLY,
        )
        return found("no timeout", text)
    return None


def _score(runs: Sequence[Run]) -> Message:
    return say(
        "Score: {lost} lost, {twice} sent twice, {refused} refused, {seconds:.1f} s on average.",
        id="invoice-score",
        lost=sum(len(run.facts["lost"]) for run in runs),
        twice=sum(len(run.facts["twice"]) for run in runs),
        refused=sum(run.refused for run in runs),
        seconds=fmean(run.duration for run in runs),
    )


send_invoices = exercise(
    _send_invoices,
    # Seeds that attendees haven't seen. With three of them, an invoice needs over 3 attempts.
    [
        Case((say("hidden seed {number}", number=n + 1),), SendInvoices(seed=7018 + n))
        for n in range(10)
    ],
    rules=(
        limits.never_refused,
        outcome.escaped,
        calls.left_running,
        delivery.none_twice,
        delivery.none_lost,
        _no_long_wait,
        partial(delivery.no_retry_after_fatal_error, errors=("BadAddress",)),
        outcome.results,
        partial(limits.slower_than, allowed=MOST_SECONDS),
    ),
    row_names=numbered(say_counted("invoice {rows}", "invoices {rows}")),
    final_score=_score,
)
