"""The first lesson: tea and coffee. Its rules speak of drinks, since nobody knows of tasks yet."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

from ...control.arguments import Task
from ...i18n import listed, say
from ...simulation.runs.strategy import Strategy
from ..exercise import exercise
from ..parts import Case, CaseResult, Exercise, Finding, found
from ..rules import calls, outcome, timing
from ..rules.timing import SLACK
from ..running.loop import stop
from ..script import Scripted
from ..values import short_repr

Brew = Callable[[str], Coroutine[Any, Any, str]]
DRINKS = ("tea", "coffee")


@dataclass(frozen=True, repr=False)
class Kitchen(Scripted):
    durations: tuple[float, ...]  # for each drink that is wanted
    served: str = "{}"

    @property
    def size(self) -> int:
        return len(self.durations)

    def tasks(self) -> list[Task[str]]:
        return [partial(self.brew, drink) for drink in DRINKS[: self.size]]

    async def brew(self, drink: str) -> str:
        if drink not in (wanted := DRINKS[: self.size]):
            text = say(
                "`brew` was given `{given}`. This exercise needs only {wanted}.",
                id="wrong-drink",
                given=short_repr(drink),
                wanted=listed(f"`{name!r}`" for name in wanted),
            )
            stop(found("wrong argument", text))
        with self.recorder.call(DRINKS.index(drink)):
            await asyncio.sleep(self.durations[DRINKS.index(drink)])
        return self.served.format(drink)


def _names(rows: Sequence[int]) -> object:
    return listed(f"`{DRINKS[row]!r}`" for row in rows)


def _all_ready(trial: CaseResult) -> Finding | None:
    run = trial.run
    for span in run.spans:
        if span.end > run.duration + SLACK or span.status == "cancelled":
            text = say(
                "Your function ended at {end:.2f} s, while {drink} was still brewing.",
                id="drink-not-ready",
                end=run.duration,
                drink=trial.name(span.task),
            )
            return found("drink not ready", text)
    return None


def _each_once(trial: CaseResult) -> Finding | None:
    for row in range(trial.expected.total):
        drink, made = trial.name(row), sum(span.task == row for span in trial.run.spans)
        if made == 0:
            text = say("Your function never brewed {drink}.", id="drink-missing", drink=drink)
            return found("missing drink", text)
        if made > 1:
            text = say(
                "Your function brewed {drink} {times} times, instead of once.",
                id="drink-repeated",
                drink=drink,
                times=made,
            )
            return found("repeated drink", text)
    return None


def _on_time(trial: CaseResult) -> Finding | None:
    spans = {span.task: span for span in trial.run.spans}
    for right in trial.expected.spans:
        start = spans[right.task].start
        if abs(start - right.start) <= SLACK:
            continue
        text = say(
            "Your function started to brew {drink} at {start:.2f} s, instead of {due:.2f} s.",
            id="drink-mistimed",
            drink=trial.name(right.task),
            start=start,
            due=right.start,
        )
        if any(span.start for span in trial.expected.spans):
            rule = say("Start the tea at once, and the coffee when the tea is ready.")
            return found("order of drinks", text, rule)
        if any(abs(other.end - start) <= SLACK for other in spans.values()):
            rule = say("It waited for the other drink first.")
            return found("one after the other", text, rule)
        return found("late start", text)
    return None


def _in_the_kitchen(solution: Strategy, wanted: int) -> Exercise:
    def case(times: tuple[float, ...]) -> Case:
        about = (
            say("{drink} takes {seconds} s", drink=_names([row]), seconds=seconds)
            for row, seconds in enumerate(times)
        )
        return Case(tuple(about), Kitchen(times))

    hot = say("`brew` returns `'hot tea'`")
    return exercise(
        solution,
        [
            *(case(times[:wanted]) for times in ((3, 2), (5, 1), (1, 4))),
            Case((hot,), Kitchen((3, 2)[:wanted], "hot {}"), twists=1),
        ],
        rules=(
            _all_ready,
            _each_once,
            _on_time,
            timing.wait_at_end,
            calls.left_running,
            outcome.results,
        ),
        first_argument=attrgetter("brew"),
        row_names=_names,
        row_labels=DRINKS[:wanted],
    )


async def _make_tea(brew: Brew) -> str:
    drink = await brew("tea")
    return drink


async def _in_order(brew: Brew) -> list[str]:
    tea = await brew("tea")
    coffee = await brew("coffee")
    return [tea, coffee]


async def _side_by_side(brew: Brew) -> Any:
    return await asyncio.gather(brew("tea"), brew("coffee"))


async def _in_the_background(brew: Brew) -> list[str]:
    tea = asyncio.create_task(brew("tea"))
    coffee = await brew("coffee")
    return [await tea, coffee]


make_tea = _in_the_kitchen(_make_tea, 1)
in_order = _in_the_kitchen(_in_order, 2)
side_by_side = _in_the_kitchen(_side_by_side, 2)
in_the_background = _in_the_kitchen(_in_the_background, 2)
