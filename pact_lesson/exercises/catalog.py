"""Every exercise by name: its reference, its cases, and the rules that judge it."""

from functools import partial
from operator import attrgetter, methodcaller
from typing import Any

from ..control.batches import batched, pact, series, throttled
from ..control.pool import pool
from ..simulation.errors import ServiceError
from ..simulation.runs.strategy import Strategy
from . import cases, references
from .parts import Case, Exercise, Rule, Trial
from .rules import calls, data, drinks, jobs, outcome, rates, retries, search, timing
from .scenarios.kitchen import DRINKS, Kitchen
from .scenarios.script import Script


def job(*schedule: Rule) -> tuple[Rule, ...]:
    """The rules for a list of tasks, with those on when they start in their place."""
    return (
        calls.repeated,
        outcome.escaped,
        calls.left_running,
        calls.lost,
        outcome.only_the_last,
        *schedule,
        calls.not_wanted,
        outcome.swallowed,
        calls.cancellations,
        timing.wait_at_end,
        outcome.nobodys_error,
        outcome.results,
    )


def kitchen(reference: Strategy, wanted: int) -> Exercise:
    def case(seconds: tuple[float, ...]) -> Case:
        parts = (f"{drink} that takes {s} s" for drink, s in zip(DRINKS, seconds, strict=False))
        return Case(" and ".join(parts), Kitchen(seconds))

    return Exercise(
        reference,
        [
            *(case(seconds[:wanted]) for seconds in ((3, 2), (5, 1), (1, 4))),
            Case("a `brew` that returns 'hot tea'", Kitchen((3, 2)[:wanted], "hot {}"), twists=1),
        ],
        (
            drinks.all_ready,
            drinks.each_once,
            drinks.on_time,
            drinks.served_at_once,
            calls.left_running,
            outcome.results,
        ),
        attrgetter("brew"),
        "drink",
        DRINKS[:wanted],
    )


def the_service(service: Any) -> Any:
    return service


def one_limit(trial: Trial) -> rates.Limits:
    return ((trial.case.options["calls"], 1),)


def two_limits(trial: Trial) -> rates.Limits:
    return rates.TWO_LIMITS


ITS_LISTS, ITS_TASK, ITS_PROBE = methodcaller("lists"), attrgetter("task"), attrgetter("probe")
SIZES = (3, 2, 4, 1, 20)
WAITS = (1, 0.25, 2.5, 0)
IN_SERIES = job(calls.too_many, timing.start_order, timing.in_groups("task"))
IN_BATCHES = job(timing.start_order, timing.in_groups("batch"))
IN_A_POOL = job(calls.too_many, timing.start_order, timing.idle_worker)
RETRIES = (
    retries.each_attempt,
    retries.too_many_attempts,
    retries.too_few_attempts,
    outcome.escaped,
    outcome.swallowed,
    calls.left_running,
    timing.wait_at_end,
    outcome.wrong_error,
    outcome.results,
)
STREAMS = (
    calls.left_running,
    calls.repeated,
    calls.too_many,
    outcome.escaped,
    calls.lost,
    data.all_finished,
    data.small_memory,
    timing.too_few,
    timing.wait_at_end,
    timing.too_slow,
)
AMOUNTS = (*STREAMS, data.no_lost_update, outcome.results)
PACED = (calls.repeated, outcome.escaped, calls.left_running, calls.lost, data.all_finished)

CATALOG = {
    # 00
    "make_tea": kitchen(references.make_tea, 1),
    "in_order": kitchen(references.in_order, 2),
    "side_by_side": kitchen(references.side_by_side, 2),
    # 01
    "delete_these": Exercise(
        references.delete_these, cases.users(), job(timing.at_once), the_service, "user"
    ),
    "who_failed": Exercise(
        references.who_failed, cases.succeeding() + cases.failing(ServiceError), job(timing.at_once)
    ),
    # 02
    "one_by_one": Exercise(series, cases.succeeding(3), IN_SERIES),
    # Starting them all is the cause here, and what is left running is only its effect.
    "until_found": Exercise(references.until_found, cases.finding(), (calls.too_many, *IN_SERIES)),
    "paced": Exercise(references.paced, cases.succeeding(3, gap=(0.5, *WAITS)), IN_SERIES),
    # 03
    "in_batches": Exercise(batched, cases.succeeding(5, concurrency=SIZES), IN_BATCHES),
    "grouped": Exercise(references.grouped, cases.succeeding(5, size=SIZES), IN_BATCHES),
    "ramp_up": Exercise(
        references.ramp_up,
        [
            *cases.succeeding(7, concurrency=(4, 3, 20, 1, 2, 5)),
            *(cases.tasks(Script(cases.SEVEN * 5), concurrency=most) for most in (6, 50)),
        ],
        IN_BATCHES,
    ),
    # 04
    "with_pauses": Exercise(
        throttled, cases.succeeding(5, concurrency=SIZES, interval=WAITS), IN_BATCHES
    ),
    "in_rounds": Exercise(
        references.in_rounds,
        cases.in_lists([(2, 2), (1, 3, 2), (3,), ()], interval=WAITS),
        IN_BATCHES,
        ITS_LISTS,
    ),
    "on_the_beat": Exercise(
        references.on_the_beat,
        cases.succeeding(5, concurrency=SIZES, period=(1, 0.4, 2.5, 0.7)),
        IN_BATCHES,
    ),
    # 05
    "all_or_nothing": Exercise(
        references.together,
        cases.succeeding() + cases.failing() + cases.slow_to_stop((0,)),
        (
            calls.repeated,
            outcome.escaped,
            calls.left_running,
            calls.lost,
            timing.at_once,
            outcome.swallowed,
            calls.cancelled_before_a_failure,
            timing.long_wait_at_end,
            outcome.nobodys_error,
            outcome.results,
        ),
    ),
    "pact": Exercise(
        pact,
        [
            *cases.succeeding(5, concurrency=SIZES, interval=WAITS, fail_fast=(True, True, False)),
            *cases.failing(concurrency=SIZES, interval=WAITS, fail_fast=(True,)),
            *cases.failing(concurrency=SIZES, interval=WAITS, fail_fast=(False,)),
            *cases.slow_to_stop((0,), concurrency=3, interval=1, fail_fast=True),
            *cases.broken(concurrency=3, interval=1, fail_fast=False),
            cases.tasks(Script(cases.SEVEN, failing=(2,))),  # every option has its default
        ],
        IN_BATCHES,
    ),
    "first_answer": Exercise(references.first_answer, cases.races(), job(timing.at_once)),
    "give_up_after": Exercise(
        references.give_up_after,
        [
            *cases.succeeding(5, concurrency=SIZES, max_failures=(1, 2)),
            *cases.failing(concurrency=SIZES[:4], max_failures=(1, 2, 3)),
            *(
                cases.tasks(
                    Script(cases.SEVEN * 2, failing=(1, 4, 5, 9)), concurrency=3, max_failures=most
                )
                for most in (2, 3, 4, 5)
            ),
        ],
        IN_BATCHES,
    ),
    # 06
    "pool": Exercise(
        pool,
        [
            *cases.succeeding(7, concurrency=SIZES),
            *cases.failing(concurrency=SIZES),
            *cases.slow_to_stop((0,), concurrency=3),
        ],
        IN_A_POOL,
    ),
    "load_table": Exercise(
        references.load_table,
        cases.tables(),
        (
            calls.repeated,
            calls.too_many,
            data.every_step,
            calls.left_running,
            outcome.swallowed,
            calls.lost_without_error,
            data.all_finished,
            timing.too_few,
            outcome.escaped,
            outcome.wrong_error,
        ),
        the_service,
        "row",
    ),
    "tolerant_pool": Exercise(
        partial(pool, fail_fast=False),
        [
            *cases.succeeding(5, concurrency=SIZES),
            *cases.failing(concurrency=SIZES),
            *cases.broken(concurrency=3),
            *(cases.tasks(Script(cases.SEVEN), at, concurrency=3) for at in (0.25, 0.05)),
        ],
        (calls.obeys_cancellation, calls.worker_ended, *IN_A_POOL),
    ),
    # 07
    "within_rate": Exercise(
        references.within_rate,
        cases.quotas(),
        (
            rates.refused,
            calls.repeated,
            rates.slots_returned,
            *map(rates.unless_a_call_failed, (*PACED, outcome.results, rates.ends_at_once)),
            calls.lost_without_error,
            timing.too_slow,
        ),
    ),
    "shared_rate": Exercise(
        references.shared_rate,
        cases.in_lists([(3, 3), (4, 1, 2, 3), (2, 0, 5), (5,), ()], calls=(3, 1, 2, 5, 20)),
        (
            rates.within(one_limit),
            *PACED,
            rates.jobs_in_series,
            rates.no_needless_wait(one_limit),
            timing.wait_at_end,
            outcome.results,
        ),
        ITS_LISTS,
    ),
    "two_limits": Exercise(
        references.two_limits,
        cases.bursts(),
        (
            rates.within(two_limits),
            *PACED,
            rates.no_needless_wait(two_limits),
            timing.wait_at_end,
            outcome.results,
        ),
    ),
    # 08
    "keep_trying": Exercise(
        references.keep_trying,
        cases.refusals((None,), attempts=(4, 2, 7, 1, 3), backoff=(0.5, 2, 0.1)),
        RETRIES,
        ITS_TASK,
    ),
    "on_time": Exercise(
        references.on_time,
        cases.timeouts(attempts=(4, 2, 6, 1, 3), seconds=(2, 0.5, 3)),
        RETRIES,
        ITS_TASK,
    ),
    "obey": Exercise(
        references.obey,
        cases.refusals((5, 2, None, 0.5, 90), attempts=(4, 2, 6, 1, 3)),
        RETRIES,
        ITS_TASK,
    ),
    # 09
    "process_file": Exercise(references.total_amount, cases.files(), STREAMS, the_service, "line"),
    "largest_amount": Exercise(
        references.largest_amount, cases.files(), AMOUNTS, the_service, "line"
    ),
    "total_amount": Exercise(references.total_amount, cases.files(), AMOUNTS, the_service, "line"),
    # 10
    "bisect": Exercise(
        references.bisect, cases.limits(False), (search.finds_the_limit(3),), ITS_PROBE, "probe"
    ),
    "shortest_wait": Exercise(
        references.shortest_wait,
        cases.limits(True),
        (search.finds_the_limit(3),),
        ITS_PROBE,
        "probe",
    ),
    "open_search": Exercise(
        references.open_search,
        cases.open_limits(),
        (search.finds_the_limit(8),),
        ITS_PROBE,
        "probe",
    ),
    # 12
    "within_budget": Exercise(
        references.within_budget,
        cases.texts(),
        (jobs.never_refused, *PACED, outcome.results, timing.wait_at_end, jobs.settled),
        the_service,
        "text",
    ),
    "learning": Exercise(
        references.learning,
        cases.hidden_quotas(),
        (
            outcome.escaped,
            calls.left_running,
            jobs.same_estimates,
            jobs.same_rounds,
            timing.wait_at_end,
            outcome.results,
        ),
    ),
    # 13
    "send_invoices": Exercise(
        references.send_invoices,
        cases.invoices(),
        (
            outcome.escaped,
            calls.left_running,
            jobs.none_twice,
            jobs.never_refused,
            jobs.none_lost,
            jobs.no_long_wait,
            jobs.bad_ones_once,
            outcome.results,
            jobs.in_good_time,
        ),
        the_service,
        "invoice",
        score=jobs.invoice_score,
    ),
}
# The names of the package's functions, which earlier notebooks used.
CATALOG |= {
    "series": CATALOG["one_by_one"],
    "batched": CATALOG["in_batches"],
    "throttled": CATALOG["with_pauses"],
}
