"""What becomes of the other tasks when one fails."""

import asyncio
from functools import partial
from random import Random
from typing import Any

from ...control import split_into_batches
from ...i18n import say
from .. import cases
from ..cases import FALSY, SEVEN, SIZES, WAITS, failing, scripted, slow_to_stop, succeeding
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import AT_ONCE, IN_BATCHES, calls, outcome, timing
from ..script import AnyTask, OtherError, Script, Tasks


async def run_together(tasks: Tasks) -> list[Any]:
    try:
        async with asyncio.TaskGroup() as group:
            running = [group.create_task(task()) for task in tasks]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [each.result() for each in running]


async def _stop_after(task: AnyTask, seconds: float) -> None:
    work = asyncio.create_task(task())
    await asyncio.sleep(seconds)
    work.cancel()
    await asyncio.gather(work, return_exceptions=True)


def _stopped_on_time(trial: CaseResult) -> Finding | None:
    (span,), (right,) = trial.run.spans, trial.expected.spans
    if span.status == "cancelled" and abs(span.end - right.end) <= timing.SLACK:
        return None
    if span.status != "cancelled":
        text = say("The work was never cancelled. It ran until {end:.2f} s.", end=span.end)
        return found("not cancelled", text)
    text = say(
        "The work stopped at {end:.2f} s. If it is cancelled once, at {due:.2f} s, it stops at "
        "{right:.2f} s.",
        end=span.end,
        due=trial.case.options["seconds"],
        right=right.end,
    )
    return found("not cancelled" if span.end > right.end else "cancelled needlessly", text)


def _first_task(script: Script) -> AnyTask:
    return partial(script.task, 0)


async def result_or_error(task: AnyTask) -> Any:
    try:
        return await task()
    except Exception as error:
        return error


async def _pact(
    tasks: Tasks, concurrency: int = 1, interval: float = 0, fail_fast: bool = True
) -> list[Any]:
    if not fail_fast:
        tasks = [partial(result_or_error, task) for task in tasks]
    results = []
    for number, batch in enumerate(split_into_batches(tasks, concurrency)):
        if number > 0:
            await asyncio.sleep(interval)
        results += await run_together(batch)
    return results


async def _first_answer(tasks: Tasks) -> Any:
    running = [asyncio.create_task(task()) for task in tasks]
    done, others = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
    for each in others:
        each.cancel()
    await asyncio.gather(*others, return_exceptions=True)
    return done.pop().result()


def _races() -> list[Case]:
    def make(dice: Random) -> Case:
        seconds = cases.durations(dice, cases.pick(dice, range(3, 9)))
        return scripted(Script(seconds, cleanup=cases.pick(dice, (0, 1))))

    return [
        *(scripted(Script(seconds)) for seconds in ((0.9, 0.3, 1.5), (0.3,), (2, 1))),
        scripted(Script((0.9, 0.3, 1.5), results=FALSY)),
        *slow_to_stop(()),
        *cases.random_cases(make),
    ]


async def _give_up_after(tasks: Tasks, concurrency: int, max_failures: int) -> list[Any]:
    results = []
    for batch in split_into_batches(tasks, concurrency):
        results += await asyncio.gather(*[result_or_error(task) for task in batch])
        errors = [result for result in results if isinstance(result, Exception)]
        if len(errors) >= max_failures:
            break
    return results


stop_after = exercise(
    _stop_after,
    [
        scripted(Script((10,), cleanup=cleanup), seconds=seconds)
        for cleanup, seconds in ((0.5, 1), (3, 2.5), (0, 4))
    ],
    rules=(
        calls.repeated,
        calls.lost,
        _stopped_on_time,
        outcome.escaped,
        calls.left_running,
        timing.wait_at_end,
    ),
    first_argument=_first_task,
)
keep_the_error = exercise(
    result_or_error,
    [
        scripted(Script((0.5,))),
        scripted(Script((0.5,), results=FALSY)),
        scripted(Script((0.5,), failing=(0,))),
        scripted(Script((0.5,), failing=(0,), error=OtherError)),
    ],
    rules=AT_ONCE,
    first_argument=_first_task,
)
all_or_nothing = exercise(
    run_together, succeeding() + failing() + slow_to_stop((0,)), rules=AT_ONCE
)
pact = exercise(
    _pact,
    [
        *succeeding(5, concurrency=SIZES, interval=WAITS, fail_fast=(True, True, False)),
        *failing(concurrency=SIZES, interval=WAITS, fail_fast=(True,)),
        *failing(concurrency=SIZES, interval=WAITS, fail_fast=(False,)),
        *slow_to_stop((0,), concurrency=3, interval=1, fail_fast=True),
        scripted(Script(SEVEN, failing=(2,))),  # every option has its default
    ],
    rules=IN_BATCHES,
)
first_answer = exercise(_first_answer, _races(), rules=AT_ONCE)
give_up_after = exercise(
    _give_up_after,
    [
        *succeeding(5, concurrency=SIZES, max_failures=(1, 2)),
        *failing(concurrency=SIZES[:4], max_failures=(1, 2, 3)),
        *(
            scripted(Script(SEVEN * 2, failing=(1, 4, 5, 9)), concurrency=3, max_failures=most)
            for most in (2, 3, 4, 5)
        ),
    ],
    rules=IN_BATCHES,
)
