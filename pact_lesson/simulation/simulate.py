"""Runs a strategy against a scenario on the virtual clock, and returns the Run."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from statistics import fmean
from typing import Any

from ..control.arguments import whole
from ..i18n import say_counted
from .clock.guard import Guard
from .clock.loop import VirtualLoop
from .clock.printing import OutputLimiter
from .clock.session import run_on
from .errors import Refused, from_service
from .garbage import collecting_rarely
from .runs.recorder import QUIET, Recorder, TaskList
from .runs.run import Run, seconds
from .runs.strategy import Strategy, assignments, concurrency, describe, parameters, settings, start
from .runs.wording import Verb
from .scenarios.delete_users import DeleteUsers
from .scenarios.scenario import Scenario

DEFAULT = DeleteUsers()
PATIENCE = 5  # seconds of work without progress
MOST_SEEDS = 100_000


def simulate(strategy: Strategy, scenario: Scenario = DEFAULT, **options: Any) -> Run:
    """Run `strategy(tasks, **options)` on the virtual clock, against a fresh copy of `scenario`.

    A strategy whose first parameter is called `api`, `db` or `file` gets that service itself.
    The service's errors end up in `Run.error`; a bug in the strategy raises.
    """
    check_scenario(scenario)
    drives = [parameter.name for parameter in parameters(strategy)[:1]] == [scenario.handle]
    with OutputLimiter():
        with collecting_rarely(replace(scenario).size):
            hand = (lambda service: service.handed_over()) if drives else None
            run = observe(strategy, scenario, options, hand, PATIENCE)
            for result in run.results if isinstance(run.results, list) else ():
                if isinstance(result, Refused):
                    result.__traceback__ = None  # a traceback keeps its task's frames alive
        if run.error is not None and not from_service(run.error):
            raise run.error
    return run


def observe(
    strategy: Strategy,
    scenario: Scenario,
    options: dict[str, Any],
    hand: Callable[[Scenario], object] | None,
    patience: float,
    loop: VirtualLoop | None = None,
) -> Run:
    """Like `simulate`, but a bug in the strategy goes to `Run.error` instead of being raised.

    `hand` makes the strategy's first argument from the service. Without it, that is the tasks.
    """
    service, loop = replace(scenario), loop or VirtualLoop(scenario.seed)
    recorder = service.recorder
    tasks = TaskList([] if hand else service.tasks(), recorder, service.handle)
    loop.set_exception_handler(_log_bugs)
    results: Any = None
    error: Exception | None = None
    duration, left_running = 0.0, 0

    async def main() -> None:
        nonlocal results, error, duration, left_running
        recorder.watch_rates(settings(strategy, options).get("rate"))
        try:
            if hand:
                results = await start(strategy, hand(service), options)
            else:
                results = await service.around(lambda: start(strategy, tasks, options))
        except Exception as failure:
            error = failure
        duration = loop.time()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        left_running = sum(not task.cancelling() for task in others)

    def to_the_end() -> None:
        loop.finish(main())
        if error is None or from_service(error):
            _let_leftovers_run(loop, recorder)

    try:
        run_on(loop, to_the_end, Guard(patience, lambda: loop.progress, service.size), strategy)
    except Exception as stuck:
        error, duration = stuck, loop.time()
    except asyncio.CancelledError as cancellation:
        # A CancelledError would look as if our own caller had been cancelled.
        error = RuntimeError("The strategy let a CancelledError out, though nobody cancelled it")
        error.__cause__, duration = cancellation, loop.time()

    return run_of(
        service,
        describe(strategy, options),
        duration,
        results,
        error,
        concurrency=concurrency(strategy, options),
        left_running=left_running,
        taken=tasks.taken(),
    )


def run_of(
    service: Scenario,
    name: str,
    duration: float,
    results: Any = None,
    error: Exception | None = None,
    **of_the_strategy: Any,
) -> Run:
    """What the service has seen so far."""
    recorder, report = service.recorder, service.report(duration)
    given = {field.name: getattr(service, field.name) for field in fields(service) if field.repr}
    return Run(
        name=name,
        scenario=(type(service).__name__, *assignments(given)),
        spans=recorder.number_the_rows(report.total),
        labels=recorder.labels,
        details=recorder.details(),
        slots=recorder.slots(),
        estimates=tuple(recorder.estimates),
        duration=duration,
        results=results,
        error=error,
        wording=Verb.of(service.verb),
        **of_the_strategy,
        **report._asdict(),
    )


def check_scenario(scenario: object) -> None:
    if not isinstance(scenario, Scenario):
        raise TypeError(
            f"scenario must be a scenario, such as DeleteUsers(), not {scenario!r}. "
            "A strategy's options go by name: concurrency=10."
        )
    if "__dataclass_fields__" not in vars(type(scenario)) and type(scenario).__annotations__:
        raise TypeError(f"Put @dataclass(frozen=True) above the class {type(scenario).__name__}")


def _let_leftovers_run(loop: VirtualLoop, recorder: Recorder) -> None:
    seen = None
    while recorder.open or seen != len(recorder.calls):
        seen = len(recorder.calls)
        if not loop.spin(lambda: False, QUIET):
            return


def _log_bugs(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if not from_service(context.get("exception")):  # the picture shows the service's errors
        loop.default_exception_handler(context)


@dataclass(frozen=True)
class Seeds:
    """One strategy on many seeds."""

    runs: tuple[Run, ...]

    @property
    def complete(self) -> int:
        return sum(run.complete for run in self.runs)

    def __repr__(self) -> str:
        values: dict[str, Any] = {
            "count": len(self.runs),
            "complete": self.complete,
            "refused": fmean(run.refused for run in self.runs),
        }
        if self.complete < len(self.runs):  # runs that gave up would lower the average time
            text = say_counted(
                "complete on {complete} of {count} seed, on average {refused:.1f} refused",
                "complete on {complete} of {count} seeds, on average {refused:.1f} refused",
                **values,
            )
        else:
            text = say_counted(
                "complete on {complete} of {count} seed, on average {time} and {refused:.1f} "
                "refused",
                "complete on {complete} of {count} seeds, on average {time} and {refused:.1f} "
                "refused",
                time=seconds(fmean(run.duration for run in self.runs)),
                **values,
            )
        return str(text)


def across_seeds(
    strategy: Strategy, scenario: Scenario = DEFAULT, *, seeds: int = 20, **options: Any
) -> Seeds:
    """`simulate` on each of the seeds from 0, to tell a sound strategy from a lucky one."""
    check_scenario(scenario)
    scenarios = (
        replace(scenario, seed=seed) for seed in range(whole("seeds", seeds, most=MOST_SEEDS))
    )
    return Seeds(tuple(simulate(strategy, each, **options) for each in scenarios))
