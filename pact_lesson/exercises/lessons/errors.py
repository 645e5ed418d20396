"""What becomes of the other tasks when one fails."""

import asyncio
from random import Random
from typing import Any

from ...control import batches
from .. import cases
from ..cases import FALSY, SEVEN, SIZES, WAITS, failing, scripted, slow_to_stop, succeeding
from ..exercise import exercise
from ..parts import Case
from ..rules import AT_ONCE, IN_BATCHES
from ..script import Script, Tasks, together


async def _first_answer(tasks: Tasks) -> Any:
    running = [asyncio.ensure_future(task()) for task in tasks]
    done, others = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
    for other in others:
        other.cancel()
    await asyncio.wait(running)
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
    results: list[Any] = []
    for batch in batches.split_into_batches(tasks, concurrency):
        results += await together(batch, fail_fast=False)
        if sum(isinstance(result, Exception) for result in results) >= max_failures:
            break
    return results


all_or_nothing = exercise(together, succeeding() + failing() + slow_to_stop((0,)), rules=AT_ONCE)
pact = exercise(
    batches.pact,
    [
        *succeeding(5, concurrency=SIZES, interval=WAITS, fail_fast=(True, True, False)),
        *failing(concurrency=SIZES, interval=WAITS, fail_fast=(True,)),
        *failing(concurrency=SIZES, interval=WAITS, fail_fast=(False,)),
        *slow_to_stop((0,), concurrency=3, interval=1, fail_fast=True),
        *cases.broken(concurrency=3, interval=1, fail_fast=False),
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
