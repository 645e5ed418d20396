"""Cases for a list of tasks: chosen ones for known traps, and seeded ones for all the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from ..i18n import Message, listed, say, say_counted
from ..simulation.errors import ServiceError
from .parts import Case
from .script import OtherError, Script
from .values import short_list

Options = dict[str, Any]
Choices = Sequence[Any]  # for one option; the first is the most ordinary
SEVEN = (0.1, 0.3, 0.2, 0.45, 0.15, 0.33, 0.27)  # no two end together in a batch, or in a pool of 3
FALSY: tuple[object, ...] = (0, None, "", False, [])
SIZES = (3, 2, 4, 1, 20)
WAITS = (1, 0.25, 2.5, 0)
DRAWN = 10  # cases of each generated kind


def pick(dice: Random, choices: Choices) -> Any:
    """Only `random()` is promised to give the same numbers in every version of Python."""
    return choices[int(dice.random() * len(choices))]


def random_cases(make: Callable[[Random], Case], number: int = DRAWN) -> list[Case]:
    return [make(Random(f"case {seed}")) for seed in range(number)]


def durations(dice: Random, size: int) -> tuple[float, ...]:
    """Mostly quick, and sometimes slower than any interval. Tiny offsets prevent ties."""
    left = [step / 20 for step in (*range(1, 19), 26, 34, 50)]
    return tuple(left.pop(pick(dice, range(len(left)))) + 2**n / 1e7 for n in range(size))


def so_many_tasks(count: int) -> Message:
    return say_counted("{count} task", "{count} tasks", count=count)


def these_fail(tasks: Sequence[int]) -> Message:
    return say_counted(
        "task {rows} fails", "tasks {rows} fail", count=len(tasks), rows=short_list(tasks)
    )


def scripted(script: Script, **options: Any) -> Case:
    """A case that describes itself."""
    twists = [these_fail(script.failing)] if script.failing else []
    if script.failing and script.error is not ServiceError:
        twists += [say("the error is not a `ServiceError`")]
    if script.cleanup:
        twists += [say("a cancelled task needs some time to stop")]
    if script.in_transit:
        twists += [say("some calls arrive only just before their reply")]
    if 0 in script.durations:
        twists += [say("some tasks take no time")]
    if not all(script.results):
        twists += [say("some results are values such as `0` or `None`")]
    size = so_many_tasks(script.size)
    if len(script.groups) > 1:
        size = say("lists of {sizes} tasks", sizes=listed(script.groups))
    is_small = script.size < 3 or len(script.groups) == 1
    return Case((size, *twists), script, options, len(twists) + is_small)


def succeeding(least: int = 4, **choices: Choices) -> list[Case]:
    """Ordinary cases have `least` tasks or more. Each choice of each option gets a turn."""
    six = SEVEN[:6]  # divides evenly by 1, 2 and 3
    chosen = [
        *(Script(SEVEN[:size]) for size in (least, 2, 1, 0)),
        Script(six, results=FALSY),
        Script((0, 0.2, 0, 0, 0, 0, 0.1)),
        Script((0.1, 2.5, *six[2:], 0.12, 0.23, 0.07, 0.4, 0.18, 0.31)),
    ]
    cases = [scripted(script, **in_turn(choices, 0)) for script in chosen]
    for turn in range(DRAWN + 2):
        dice = Random(f"turn {turn}")
        script = Script(durations(dice, pick(dice, range(least + 1, 14))))
        cases.append(scripted(script, **in_turn(choices, turn)))
    return cases


def failing(**choices: Choices) -> list[Case]:
    def make(dice: Random) -> Case:
        size = pick(dice, range(8, 13))
        bad = tuple(sorted({pick(dice, range(size)) for _ in range(pick(dice, (1, 2, 4)))}))
        return scripted(
            Script(durations(dice, size), failing=bad), **_random_options(dice, choices)
        )

    chosen = [
        *(Script(SEVEN, failing=bad) for bad in ((0,), (4,), (6,), (1, 2))),
        Script(SEVEN[:1], failing=(0,)),
        Script(SEVEN[:5], failing=(2,), error=OtherError),
        Script(SEVEN, failing=(3,), results=FALSY),
    ]
    return [*(scripted(script, **in_turn(choices, 0)) for script in chosen), *random_cases(make)]


def slow_to_stop(failing: tuple[int, ...], **options: Any) -> list[Case]:
    return [
        scripted(Script(seconds, failing=failing, cleanup=cleanup), **options)
        for seconds, cleanup in ((SEVEN[:3], 0.2), ((0.3, 4, 0.9, 0.1, 2), 3))
    ]


def in_lists(shapes: Sequence[tuple[int, ...]], **choices: Choices) -> list[Case]:
    """The tasks come in several lists. A shape has the length of each list."""

    def make(dice: Random) -> Case:
        groups = tuple(pick(dice, range(1, 5)) for _ in range(pick(dice, (3, 4))))
        script = Script(durations(dice, sum(groups)), groups=groups)
        return replace(scripted(script, **_random_options(dice, choices)), twists=1)

    chosen = [
        *(Script((SEVEN * 2)[: sum(groups)], groups=groups) for groups in shapes),
        Script(SEVEN[:5], groups=(2, 3), results=FALSY),
        Script((0, 0, 0.2, 0, 0), groups=(2, 2, 1)),
    ]
    return [*(scripted(script, **in_turn(choices, 0)) for script in chosen), *random_cases(make)]


def in_turn(choices: dict[str, Choices], turn: int) -> Options:
    return {name: values[turn % len(values)] for name, values in choices.items()}


def _random_options(dice: Random, choices: dict[str, Choices]) -> Options:
    return {name: pick(dice, values) for name, values in choices.items()}
