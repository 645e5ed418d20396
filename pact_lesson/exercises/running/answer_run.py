"""One function on one case."""

import asyncio
import copy
import inspect
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ...i18n import listed, say, say_counted
from ...simulation.clock.session import Interrupted
from ...simulation.errors import Endless
from ...simulation.garbage import no_garbage_collection
from ...simulation.inspection import functions
from ...simulation.runs.recorder import Call
from ...simulation.runs.run import Run
from ...simulation.runs.strategy import Strategy
from ...simulation.scenarios.scenario import Scenario
from ...simulation.simulate import observe
from ..parts import Case, Exercise, found
from ..script import OtherError
from .leftovers import force_to_end
from .loop import CheckingLoop, Stopped, noting_semaphores, stop
from .quiet import quietly

PATIENCE = 0.3  # seconds of work without progress; a right answer needs a hundredth of that
CANCELLED = object()  # stands for the result when the function lets CancelledError out


@dataclass
class AnswerRun:
    run: Run
    loop: CheckingLoop
    printed: str
    rates: list[str]
    given: object  # the function's first argument


def run_answer(
    function: Strategy,
    exercise: Exercise,
    case: Case,
    loop: CheckingLoop,
    labels: tuple[str, ...] = (),
) -> AnswerRun:
    given = None

    async def strategy(service: Scenario) -> Any:
        nonlocal given
        loop.service = service
        service.recorder.labels = labels
        given = exercise.first_argument(service)
        return await _the_case(function, given, case, service)

    # The simulator follows this to the function, to replace what it took `from time import`.
    strategy.__wrapped__ = function  # type: ignore[attr-defined]
    # Collecting an earlier run's unawaited coroutines now would blame them on this run.
    with quietly() as printed, no_garbage_collection(), noting_semaphores():
        patience = PATIENCE / 10 if loop.is_for_an_edit else PATIENCE
        run = observe(strategy, case.scenario, {}, lambda service: service, patience, loop)
        for task in loop.tasks:
            if not task.done():
                force_to_end(task.get_coro())
            elif isinstance(run.error, Endless) and not task.cancelled():
                _free_the_variables(task.exception())
    rates = loop.service.recorder.rates() if loop.service else []
    return AnswerRun(run, loop, printed.excerpt(), rates, given)


def _free_the_variables(error: BaseException | None) -> None:
    """A runaway's may be huge, and its error would keep them while the search runs it again."""
    if isinstance(error, Interrupted | MemoryError):
        traceback.clear_frames(error.__traceback__)


def on_a_fresh_service(function: Strategy, exercise: Exercise, case: Case) -> Any:
    """A coroutine for `step_through`, unwrapped if possible, to begin in the attendee's code."""
    given = exercise.first_argument(service := replace(case.scenario))
    is_one_call = case.is_ordinary and not (case.then or case.alongside)
    if is_one_call and inspect.iscoroutinefunction(function):
        with suppress(Stopped):
            return _call(function, given, case.options)
    return _the_case(function, given, case, service)


async def _the_case(function: Strategy, first: object, case: Case, service: Scenario) -> Any:
    if case.surprise is not None:
        _fail_one_call(service, case.surprise)
    task = asyncio.current_task()
    assert task is not None
    if case.cancel_at is not None:
        task.get_loop().call_at(case.cancel_at, task.cancel)
    work = _call(function, first, case.options)
    if not inspect.isawaitable(work):
        text = say(
            "Your function cannot be awaited. It must be defined with `async def`, and must not "
            "contain `yield`.",
            id="not-async",
        )
        stop(found("missing async", text).at(functions.heading(function)))
    try:
        if case.alongside:
            return await asyncio.gather(work, *(_call(function, first, o) for o in case.alongside))
        result = await work
        return await _call(function, first, case.then) if case.then else result
    except asyncio.CancelledError:
        if case.cancel_at is None or not task.cancelling():
            raise
        return CANCELLED
    except MemoryError as error:
        _free_the_variables(error)
        raise


def _fail_one_call(service: Scenario, surprise: int) -> None:
    """Wrap `recorder.call`, because every call to a service goes through it."""
    recorder, usual = service.recorder, service.recorder.call

    def call(task: int) -> Call:
        if len(recorder.calls) == surprise:
            with usual(task):
                raise OtherError("unexpected")
        return usual(task)

    recorder.call = call  # type: ignore[method-assign]


def arguments_for(
    function: Strategy, first: object, options: dict[str, Any]
) -> tuple[Sequence[Any], dict[str, Any]] | None:
    """The options go by keyword, or by position if the attendee has renamed the parameters."""
    for given, named in (([first], options), ([first, *options.values()], {})):
        with suppress(TypeError):
            inspect.signature(function).bind(*given, **named)
            return given, named
    return None


def _call(function: Strategy, first: object, options: dict[str, Any]) -> Any:
    if arguments := arguments_for(function, first, copy.deepcopy(options)):
        return function(*arguments[0], **arguments[1])
    refusal = say_counted(
        "The check calls your function with {count} argument, and it does not accept that.",
        "The check calls your function with {count} arguments, and it does not accept that.",
        id="wrong-parameters",
        count=len(options) + 1,
    )
    names = listed(f"`{name}`" for name in options) if options else None
    others = say("After the first one, the check gives {names}.", names=names)
    stop(
        found("wrong parameters", refusal, others if options else None).at(
            functions.heading(function)
        )
    )
