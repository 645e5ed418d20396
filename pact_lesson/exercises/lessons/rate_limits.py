"""At most so many calls in a stretch of time."""

import asyncio
from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import Any

from ...control import Rate, Retry, pool
from ...i18n import Message, filled, say
from ...simulation.errors import QuotaExceeded
from ...simulation.runs.run import TOLERANCE, Run
from ...simulation.scenarios.delete_users import DeleteUsers
from .. import cases
from ..cases import FALSY, SEVEN, pick, scripted
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, Rule, found
from ..rules import ALL_DONE, calls, limits, outcome, timing
from ..script import AnyTask, Script, Tasks

Limits = tuple[tuple[int, float], ...]  # each has a number of calls, and the seconds for them
TWO_LIMITS: Limits = ((5, 1), (12, 10))
NO_RATE = say("Your function took no slot from a `Rate`.", id="no-rate")


def _over(limits: Limits, moments: list[float], text: Message) -> Message | None:
    moments = sorted(moments)
    for most, per in limits:
        for first, last in zip(moments, moments[most:], strict=False):
            if last - first < per - TOLERANCE:
                return filled(text, calls=most + 1, last=last, most=most, per=per)
    return None


def _crowd(run: Run, limits: Limits) -> Message | None:
    text = say(
        "By {last:.2f} s, {calls} calls had started within {per} s. The limit is {most}, and a "
        "call still counts when it has ended.",
        id="over-the-rate",
    )
    return _over(limits, [span.start for span in run.spans], text)


def _crowd_arriving(trial: CaseResult, limits: Limits) -> Message | None:
    if not vars(trial.case.scenario)["in_transit"]:
        return None
    text = say(
        "By {last:.2f} s, {calls} calls had arrived within {per} s, and the limit is {most}. A "
        "call must keep its slot until its reply is back.",
        id="over-on-arrival",
    )
    return _over(limits, [s.start if s.task % 2 else s.end for s in trial.run.spans], text)


def _refused(trial: CaseResult) -> Finding | None:
    if (finding := limits.never_refused(trial)) is None:
        return None
    run, slots = trial.run, trial.case.options["calls"]
    starts, ends = sorted(span.start for span in run.spans), sorted(span.end for span in run.spans)
    soonest = min((start - end for start, end in zip(starts[slots:], ends)), default=1)
    why = None
    if _crowd(run, ((slots, 1),)) is None:
        why = say(
            "You sent the calls far enough apart, but some took longer than others to arrive. "
            "Count the second from the reply of a call, and not from its start."
        )
    elif soonest < -timing.SLACK:
        why = say(
            "{peak} calls were open at once, although there should be only {slots} slots.",
            peak=timing.width(run),
            slots=slots,
        )
    elif soonest < 1 - timing.SLACK:
        why = say(
            "A slot was used again {seconds:.2f} s after a reply. It must stay taken for 1 s.",
            id="slot-too-soon",
            seconds=abs(soonest),
        )
    return found("refused", *finding.texts[:2], why)


def _slots_returned(trial: CaseResult) -> Finding | None:
    """The function has raised, and has left the other calls waiting for ever."""
    waits = [wait.places[-1] for wait in trial.stuck if wait.places]
    if not (waits and trial.run.failed and trial.run.never_started):
        return None
    text = say(
        "After calls had failed, the other calls waited for ever on this line. A call that fails "
        "must give its slot back too.",
        id="slot-kept",
    )
    return found("slot not returned", text).at(waits[0])


def _returns_at_the_last_reply(trial: CaseResult) -> Finding | None:
    text = say(
        "A call must not wait until its slot is back. `loop.call_later` does something later, "
        "without making anybody wait."
    )
    return (finding := timing.wait_at_end(trial)) and finding.and_says(text)


def _unless_a_call_failed(rule: Rule) -> Rule:
    return lambda trial: None if trial.run.failed else rule(trial)


def _quotas() -> list[Case]:
    def case(api: DeleteUsers, *twists: Message) -> Case:
        about = (cases.so_many_tasks(api.users), *twists)
        return Case(about, api, {"calls": api.quota}, len(twists) + (api.users < 3))

    def make(dice: Random) -> Case:
        size, quota, seed = (pick(dice, range(*ends)) for ends in ((8, 25), (1, 8), (99,)))
        api = DeleteUsers(size, quota=quota, transit=pick(dice, (0.05, 0.3, 1.5)), seed=seed)
        return case(api, say("a call takes up to {s} s to arrive", s=api.transit))

    def long_tail(dice: Random) -> float:
        return 2.5 if dice.random() < 0.2 else 0.1

    return [
        *(case(DeleteUsers(n, quota=q)) for n, q in ((7, 3), (12, 4), (35, 10), (1, 3), (0, 3))),
        case(DeleteUsers(20, quota=5, latency=0.02), say("replies are very quick")),
        case(DeleteUsers(30, quota=5, latency=long_tail), say("some replies are slow")),
        *(
            case(DeleteUsers(size, quota=quota, failing=bad), cases.these_fail(bad))
            for size, quota, bad in ((9, 3, (0, 1, 2)), (10, 2, (2, 5)))
        ),
        *cases.random_cases(make, 6),
    ]


async def _with_semaphore(tasks: Tasks, concurrency: int) -> list[Any]:
    slots = asyncio.Semaphore(concurrency)

    async def call(task: AnyTask) -> Any:
        async with slots:
            return await task()

    return await asyncio.gather(*[call(task) for task in tasks], return_exceptions=True)


with_semaphore = exercise(
    _with_semaphore,
    [*cases.succeeding(5, concurrency=cases.SIZES), *cases.failing(concurrency=cases.SIZES)],
    rules=(calls.too_many, *ALL_DONE, limits.slots_come_back, outcome.results, limits.too_slow),
)


async def after_the_reply(tasks: Tasks, calls: int) -> list[Any]:
    slots = asyncio.Semaphore(calls)
    loop = asyncio.get_running_loop()

    async def call(task: AnyTask) -> Any:
        await slots.acquire()
        try:
            return await task()
        finally:
            loop.call_later(1, slots.release)

    return await asyncio.gather(*[call(task) for task in tasks], return_exceptions=True)


# An asyncio task may still be waiting to give a slot back, so only calls must have ended.
_ALL_CALLS_DONE = (outcome.escaped, calls.outlived, calls.lost, calls.all_finished)
within_rate = exercise(
    after_the_reply,
    _quotas(),
    rules=(
        _refused,
        calls.repeated,
        _slots_returned,
        *map(_unless_a_call_failed, (*_ALL_CALLS_DONE, outcome.results)),
        _unless_a_call_failed(_returns_at_the_last_reply),
        calls.lost_without_error,
        limits.too_slow,
    ),
)


def _keeping_to(limits_of: Callable[[CaseResult], Limits]) -> tuple[Rule, ...]:
    def within(trial: CaseResult) -> Finding | None:
        text = _crowd(trial.run, limits_of(trial)) or _crowd_arriving(trial, limits_of(trial))
        if text is None:
            return None
        return found("over the rate", text, limits.rates_used(trial) or NO_RATE)

    def no_needless_wait(trial: CaseResult) -> Finding | None:
        return _needless_wait(trial, limits_of(trial))

    return within, *ALL_DONE, _jobs_in_series, no_needless_wait, timing.wait_at_end, outcome.results


def _needless_wait(trial: CaseResult, all_limits: Limits) -> Finding | None:
    """Report a task that waited beside a free slot. A slot is free a period after its reply."""
    spans = trial.run.spans
    ends = {span.task: span.end for span in spans}
    ready = {later: ends[task] for task, later in _neighbours_in_a_job(trial)}
    margin = max(0.25, *(0.06 * per for _, per in all_limits))

    def has_room(moment: float) -> bool:
        return all(
            sum(s.start <= moment < s.end + per - TOLERANCE for s in spans) < most
            for most, per in all_limits
        )

    slots_come_back = {end + per for end in ends.values() for _, per in all_limits}
    for moment in sorted({0, *ready.values(), *slots_come_back}):
        late = [s for s in spans if ready.get(s.task, 0) <= moment < s.start - margin]
        meanwhile = [s.start for s in spans if moment < s.start <= moment + margin]
        if late and all(map(has_room, [moment, *meanwhile])):
            text = say(
                "At {moment:.2f} s there was room for another call, but task {task} waited until "
                "{start:.2f} s.",
                id="needless-wait",
                moment=moment,
                task=late[0].task,
                start=late[0].start,
            )
            return found("needless wait", text, limits.rates_used(trial))
    return None


def _jobs_in_series(trial: CaseResult) -> Finding | None:
    spans = {span.task: span for span in trial.run.spans}
    for task, later in _neighbours_in_a_job(trial):
        if spans[later].start < spans[task].end - timing.SLACK:
            text = say(
                "Task {later} started before task {task} had ended. They are in the same job, so "
                "they must run one after the other.",
                id="job-not-in-series",
                later=later,
                task=task,
            )
            return found("job not in series", text)
    return None


def _neighbours_in_a_job(trial: CaseResult) -> list[tuple[int, int]]:
    script = trial.case.scenario
    assert isinstance(script, Script)
    return [pair for job in script.ranges() for pair in pairwise(job)]


async def _shared_rate(jobs: list[Tasks], calls: int) -> Any:
    rate = Rate(calls)

    async def run(job: Tasks) -> list[Any]:
        results = []
        for task in job:
            async with rate.slot():
                results.append(await task())
        return results

    return await asyncio.gather(*[run(job) for job in jobs])


async def _two_limits(tasks: Tasks) -> list[Any]:
    short = Rate(5)
    long = Rate(12, per=10)

    async def call(task: AnyTask) -> Any:
        async with long.slot(), short.slot():
            return await task()

    return await asyncio.gather(*[call(task) for task in tasks])


shared_rate = exercise(
    _shared_rate,
    [
        *cases.in_lists([(3, 3), (4, 1, 2, 3), (2, 0, 5), (5,), ()], calls=(3, 1, 2, 5, 20)),
        scripted(Script(SEVEN, groups=(4, 3), in_transit=True), calls=1),
    ],
    rules=_keeping_to(lambda trial: ((trial.case.options["calls"], 1),)),
    first_argument=Script.lists,
)
two_limits = exercise(
    _two_limits,
    [
        *(scripted(Script((SEVEN * 5)[:size])) for size in (5, 6, 12, 13, 33, 1, 0)),
        scripted(Script((0.01,) * 26)),
        scripted(Script((0,) * 14, results=FALSY)),
        *cases.random_cases(lambda d: scripted(Script(cases.durations(d, 8) * pick(d, (2, 3)))), 3),
    ],
    rules=_keeping_to(lambda trial: TWO_LIMITS),
)


async def _with_the_library(tasks: Tasks, calls: int) -> list[Any]:
    return await pool(tasks, 10, rate=Rate(calls), retry=Retry(QuotaExceeded, attempts=10))


def _within_the_rate(trial: CaseResult) -> Finding | None:
    text = _crowd(trial.run, ((trial.case.options["calls"], 1),))
    return found("over the rate", text, limits.rates_used(trial) or NO_RATE) if text else None


def _not_much_slower(trial: CaseResult) -> Finding | None:
    return limits.slower_than(trial, 2 * trial.expected.duration)


with_the_library = exercise(
    _with_the_library,
    [
        Case((cases.so_many_tasks(40),), DeleteUsers(40, quota=quota, rival=2), {"calls": quota})
        for quota in (8, 20)
    ],
    rules=(_within_the_rate, *_ALL_CALLS_DONE, outcome.results, _not_much_slower),
)
