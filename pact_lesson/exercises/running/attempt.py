"""One function on one case, watched for what a Run alone doesn't show."""

import asyncio
import copy
import inspect
import math
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from ...simulation.internals import running_loop
from ...simulation.runs.run import Run
from ...simulation.runs.strategy import Strategy
from ...simulation.simulate import observe
from .. import source
from ..explaining import arguments, awaits
from ..explaining.awaits import Unawaited
from ..parts import Case, Exercise, Wait
from .leftovers import force_to_end
from .loop import Stopped, WatchfulLoop, stop, stop_here
from .quiet import quietly
from .swallowed import catches_everything, noting_slips
from .swap import swapped

PATIENCE = 0.5  # seconds of work without progress; a right answer needs a hundredth of that


@dataclass
class Attempt:
    run: Run
    loop: WatchfulLoop
    printed: str
    gathers: list[source.Place]  # those that were still at work when the function ended
    strays: list[source.Place]  # where the asyncio tasks were made that were, too
    seen: list[Wait]  # where everything stood at `look_at`


@dataclass
class Forgotten:
    """Hears of each coroutine that is thrown away without having run."""

    seen: dict[Unawaited, None] = field(default_factory=dict)

    def __call__(self, coroutine: Any) -> None:
        if (made := Unawaited.of(coroutine)) and made not in self.seen:
            self.seen[made] = None
            loop = running_loop()
            if isinstance(loop, WatchfulLoop) and made.is_dropped():
                loop.abort(Stopped(awaits.missing(made)))


def attempt(
    function: Strategy,
    exercise: Exercise,
    case: Case,
    horizon: float = math.inf,
    look_at: float | None = None,
) -> Attempt:
    """`horizon` is the virtual time after which a run that keeps going is endless."""
    loop, options = WatchfulLoop(case.scenario.seed, horizon), copy.deepcopy(case.options)
    real_gather, may_hide_slips = asyncio.gather, catches_everything(function)
    gathers: dict[asyncio.Future[Any], list[source.Place]] = {}
    unfinished: list[source.Place] = []
    strays: list[source.Place] = []
    seen: list[Wait] = []

    def gather(*given: Any, **settings: Any) -> Any:
        if running_loop() is not loop:
            return real_gather(*given, **settings)
        # Each version of Python has other words for these slips, and some say nothing.
        for each in given:
            if not inspect.isawaitable(each):
                stop_here(arguments.not_for_gather(each, loop.tasks[1:]))
        future = real_gather(*given, **settings)
        if given:
            gathers[future] = source.running()[-1:]
        return future

    async def strategy(service: Any) -> Any:
        given, named = _arguments(function, exercise.first_argument(service), options)
        if look_at is not None:
            loop.call_at(look_at, lambda: seen.extend(loop.waits()))
        try:
            async with asyncio.timeout(case.cancel_at):
                with noting_slips(loop) if may_hide_slips else nullcontext():
                    work = function(*given, **named)
                    if not inspect.isawaitable(work):
                        stop(arguments.not_async(function))
                    return await work
        finally:
            unfinished.extend(p for each in gathers if not each.done() for p in gathers[each])
            strays.extend(
                p for each in loop.tasks[1:] if not each.done() for p in loop.made_at[each]
            )

    strategy.__wrapped__ = function  # type: ignore[attr-defined]  # for its `from time import`
    with quietly() as printed, swapped(asyncio, "gather", gather, function):
        run = observe(strategy, case.scenario, {}, True, PATIENCE, loop)
        for task in loop.tasks:
            if not task.done():
                force_to_end(task.get_coro())
    return Attempt(run, loop, printed.excerpt(), unfinished, strays, seen)


def _arguments(
    function: Strategy, first: object, options: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """By name where the names match. Otherwise the attendee has chosen their own."""
    signature = inspect.signature(function)
    for given, named in (([first], options), ([first, *options.values()], {})):
        try:
            signature.bind(*given, **named)
        except TypeError:
            continue
        return given, named
    stop(arguments.wrong_parameters(function, list(options)))
