"""One task after another."""

import asyncio
from random import Random
from typing import Any

from ..cases import SEVEN, WAITS, durations, pick, random_cases, scripted, succeeding
from ..exercise import exercise
from ..parts import Case
from ..rules import IN_SERIES, calls
from ..script import Script, Tasks


async def _series(tasks: Tasks) -> list[Any]:
    results = []
    for task in tasks:
        results.append(await task())
    return results


async def _until_found(tasks: Tasks, wanted: object) -> int | None:
    for position, task in enumerate(tasks):
        if await task() == wanted:
            return position
    return None


def _searches() -> list[Case]:
    def make(dice: Random) -> Case:
        return scripted(Script(durations(dice, 9)), wanted=pick(dice, Script.results))

    return [
        *(scripted(Script(SEVEN[:4]), wanted=word) for word in ("fig", "tea", "ant", "elk")),
        *(scripted(Script(SEVEN[:size]), wanted="tea") for size in (1, 0)),
        scripted(Script(SEVEN, results=("oak", "fig", "fig")), wanted="fig"),
        scripted(Script(SEVEN, results=(["oak"], ["fig"])), wanted=["fig"]),  # equal, not identical
        *(scripted(Script(SEVEN, results=("oak", "", None, 0)), wanted=w) for w in (0, None)),
        scripted(Script((0, 0.2, 0, 0, 0.1)), wanted="oak"),
        *random_cases(make, 5),
    ]


async def _paced(tasks: Tasks, gap: float) -> list[Any]:
    results = []
    for position, task in enumerate(tasks):
        if position > 0:
            await asyncio.sleep(gap)
        results.append(await task())
    return results


one_by_one = series = exercise(_series, succeeding(3), rules=IN_SERIES)
# Starting all the tasks is the cause here, and what is left running is only its effect.
until_found = exercise(_until_found, _searches(), rules=(calls.too_many, *IN_SERIES))
paced = exercise(_paced, succeeding(3, gap=(0.5, *WAITS)), rules=IN_SERIES)
