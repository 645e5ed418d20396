"""Calling somebody's strategy function, and naming the call."""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

Strategy = Callable[..., Awaitable[Any]]


def name_of(strategy: Strategy) -> str:
    if isinstance(strategy, partial):
        return name_of(strategy.func)
    return getattr(strategy, "__name__", type(strategy).__name__)


def settings(strategy: Strategy, options: Mapping[str, Any]) -> dict[str, Any]:
    return {**(strategy.keywords if isinstance(strategy, partial) else {}), **options}


def describe(strategy: Strategy, options: Mapping[str, Any]) -> str:
    given = ", ".join(assignments(settings(strategy, options)))
    return f"{name_of(strategy)}({given})" if given else name_of(strategy)


def assignments(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={_shown(value)}" for name, value in values.items()]


def _shown(value: object) -> str:
    """Without the address in a plain object's repr, which differs from run to run."""
    return re.sub(r"<(?:function )?(?:\S*\.)?<?(\w+)>?(?: object)? at 0x\w+>", r"\1", repr(value))


def parameters(strategy: Strategy) -> list[inspect.Parameter]:
    if not callable(strategy):
        raise TypeError(
            "The strategy must be a function, with its options beside it, as in "
            f"simulate(pact, concurrency=10), not {strategy!r}"
        )
    return list(inspect.signature(strategy).parameters.values())


def concurrency(strategy: Strategy, options: Mapping[str, Any]) -> int | None:
    defaults = {parameter.name: parameter.default for parameter in parameters(strategy)}
    value = {**defaults, **options}.get("concurrency")
    return value if isinstance(value, int) else None


async def start(strategy: Strategy, first: object, options: Mapping[str, Any]) -> Any:
    work = strategy(first, **options)
    if not inspect.isawaitable(work):
        raise TypeError(
            f"{name_of(strategy)} gave nothing to await: wrap it in, or define it with, `async def`"
        )
    return await work
