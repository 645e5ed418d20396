"""A limit that can be found only by trying. No timeline is drawn: it can't show what was tried."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter
from random import Random

from ...i18n import listed, say
from ...simulation.runs.strategy import Strategy
from ...simulation.scenarios.scenario import ServiceReport
from ..cases import DRAWN, pick, random_cases
from ..exercise import exercise
from ..parts import Case, CaseResult, Exercise, Finding, found
from ..running.loop import stop
from ..script import Scripted
from ..values import short_repr

Probe = Callable[[float], Awaitable[bool]]
MOST_PROBES = 60


@dataclass(frozen=True, repr=False)
class HiddenLimit(Scripted):
    """A probe takes a second, and gets a row of its own."""

    limit: float
    works_above: bool = False

    def works(self, value: float) -> bool:
        return value >= self.limit if self.works_above else value <= self.limit

    async def probe(self, value: float) -> bool:
        if not isinstance(value, int | float):
            text = say(
                "`probe` was given `{given}`. It needs one number.",
                id="wrong-probe",
                given=short_repr(value),
            )
            stop(found("wrong argument", text))
        if len(self._values) >= MOST_PROBES or abs(value) > 1e100:
            stop()
        self._values.append(value)
        with self.recorder.call(len(self._values) - 1):
            await asyncio.sleep(1)
        return self.works(value)

    def report(self, duration: float) -> ServiceReport:
        values = self._values
        return super().report(duration)._replace(total=len(values), facts={"values": values})

    @cached_property
    def _values(self) -> list[float]:
        return []


def _finds_the_limit(spare_probes: int, trial: CaseResult) -> Finding | None:
    """A useless probe is no fault in itself, but it explains a search that went wrong."""
    hidden = trial.case.scenario
    assert isinstance(hidden, HiddenLimit)
    if finding := _too_many(trial, spare_probes) or _far_off(trial, hidden):
        finding = _useless_probe(trial, hidden) or finding
    elif (finding := _unusable(trial, hidden)) is None:
        return None
    if probes := [f"{value:g}" for value in trial.run.facts["values"][:6]]:
        first = say("Its probes began with {values}.", values=listed(probes))
    else:
        first = say("It made no probe.")
    return finding.and_says(first)._replace(in_picture=False)


def _too_many(trial: CaseResult, spare: int) -> Finding | None:
    most = trial.expected.total + spare
    if trial.run.total <= most and not trial.run.error:
        return None
    text = say(
        "Your function had not found the limit after {most} probes, which is the most allowed.",
        id="too-many-probes",
        most=most,
    )
    return found("too many probes", text)


def _far_off(trial: CaseResult, hidden: HiddenLimit) -> Finding | None:
    best, precision = trial.run.results, trial.case.options["precision"]
    if not _is_number(best) or abs(best - hidden.limit) <= precision + 1e-9:
        return None
    text = say(
        "Your function returned {best:g}, which is more than {precision:g} from the limit.",
        id="far-off",
        best=best,
        precision=precision,
    )
    return found("not close enough", text)


def _unusable(trial: CaseResult, hidden: HiddenLimit) -> Finding | None:
    best = trial.run.results
    if not _is_number(best):
        text = say(
            "Your function returned `{got}`, instead of a number.",
            id="no-number",
            got=short_repr(best),
        )
        return found("no result", text)
    if hidden.works(best):
        return None
    text = say(
        "Your function returned {best:g}, but a probe of that value fails.", id="unsafe", best=best
    )
    return found("unsafe answer", text)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100


def _useless_probe(trial: CaseResult, hidden: HiddenLimit) -> Finding | None:
    """The first probe whose answer was known already."""
    low, high = trial.case.options["low"], trial.case.options.get("high", math.inf)
    untried = {low, high}  # trying each end once is reasonable
    for value in trial.run.facts["values"]:
        if value in untried:
            untried.remove(value)
        elif low < value < high:
            is_below = hidden.works(value) != hidden.works_above
            low, high = (value, high) if is_below else (low, value)
        elif value in (low, high):
            text = say(
                "Your function probed {value:g} again, although it knew the answer.",
                id="probed-again",
                value=value,
            )
            return found("repeated probe", text)
        else:
            text = say(
                "The limit was known to be between {low:g} and {high:g}, but your function then "
                "probed {value:g}.",
                id="probed-outside",
                low=low,
                high=high,
                value=value,
            )
            return found("wrong direction", text)
    return None


def _case(hidden: HiddenLimit, twists: int = 0, **options: float) -> Case:
    about = say("the limit is {limit:g}", limit=hidden.limit)
    return Case((about,), hidden, dict(options), twists)


def _between_two_ends(works_above: bool) -> list[Case]:
    def case(limit: float, low: float, high: float, precision: float, twists: int) -> Case:
        return _case(
            HiddenLimit(limit, works_above), twists, low=low, high=high, precision=precision
        )

    def make(dice: Random) -> Case:
        low, width = pick(dice, (0, 0.5, 3, 100)), pick(dice, (1, 7, 50, 1000))
        limit = round(low + width * (0.02 + 0.96 * dice.random()), 2)
        return case(limit, low, low + width, pick(dice, (0.01, 0.3, 2)), 1)

    return [
        *(case(limit, 2, 20, 1, 0) for limit in (8.2, 7.1, 17.3, 2.4, 19.9, 11)),
        case(20 if works_above else 2, 2, 20, 0.1, 1),
        case(4.5, 4, 5, 2, 1),
        *random_cases(make, 2 * DRAWN),
    ]


def _without_an_upper_end() -> list[Case]:
    def make(dice: Random) -> Case:
        low = pick(dice, (0.5, 1, 3, 40))
        hidden = HiddenLimit(round(low * 900 ** dice.random(), 2))
        return _case(hidden, 0, low=low, precision=pick(dice, (0.05, 0.5, 2)))

    chosen = (
        _case(HiddenLimit(limit), 0, low=2, precision=0.5) for limit in (8.7, 2.9, 16, 2, 700.3)
    )
    below_precision = _case(HiddenLimit(0.3), 1, low=0.1, precision=0.5)
    return [*chosen, below_precision, *random_cases(make, 2 * DRAWN)]


def _search(solution: Strategy, cases: list[Case], spare_probes: int) -> Exercise:
    rule = partial(_finds_the_limit, spare_probes)
    return exercise(solution, cases, rules=[rule], first_argument=attrgetter("probe"))


async def halve(probe: Probe, low: float, high: float, precision: float) -> float:
    while high - low > precision:
        middle = (low + high) / 2
        if await probe(middle):
            low = middle
        else:
            high = middle
    return low


async def _shortest_wait(probe: Probe, low: float, high: float, precision: float) -> float:
    while high - low > precision:
        middle = (low + high) / 2
        if await probe(middle):
            high = middle
        else:
            low = middle
    return high


async def _open_search(probe: Probe, low: float, precision: float) -> float:
    while await probe(2 * low):
        low *= 2
    return await halve(probe, low, 2 * low, precision)


bisect = _search(halve, _between_two_ends(works_above=False), spare_probes=3)
shortest_wait = _search(_shortest_wait, _between_two_ends(works_above=True), spare_probes=3)
open_search = _search(_open_search, _without_an_upper_end(), spare_probes=8)
