"""Finding a limit that nobody publishes, by bisection."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from .arguments import number, positive


@dataclass(frozen=True)
class Limit:
    """The highest value seen to work, and every `(value, worked)` in the order tried."""

    best: float
    probes: list[tuple[float, bool]]


async def find_limit(
    probe: Callable[[float], Awaitable[bool]], low: float, high: float, *, precision: float
) -> Limit:
    """Find, within `precision`, the highest value from `low` to `high` at which `probe` works.

    Everything below the limit has to work, and everything above it to fail.
    """
    if number("low", low) >= number("high", high):
        raise ValueError(f"low must be below high, but they are {low} and {high}")
    positive("precision", precision)
    probes: list[tuple[float, bool]] = []

    async def works(value: float) -> bool:
        worked = await probe(value)
        if worked not in (True, False):  # a forgotten `return` must not read as "fails"
            raise TypeError(f"probe must return True or False, not {worked!r}")
        probes.append((value, bool(worked)))
        return worked

    while high - low > precision:
        middle = (low + high) / 2
        if middle in (low, high):  # floats can get no closer
            break
        if await works(middle):
            low = middle
        else:
            high = middle

    # The loop never probes the original `low` or `high`. Probe one only if it may be the answer.
    if all(worked for _, worked in probes) and await works(high):
        return Limit(high, probes)
    if any(worked for _, worked in probes) or await works(low):
        return Limit(low, probes)
    raise ValueError(f"Every probe failed, even low ({low}). Search from a lower value.")
