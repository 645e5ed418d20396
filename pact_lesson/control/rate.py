"""A rate limit that holds where it is counted: at the service."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from typing import Self

from ._window import Share, Window, Windows, take
from .arguments import not_negative, positive, whole
from .errors import RateMisuse


@dataclass(frozen=True, eq=False, repr=False)
class Rate:
    """The service sees at most `calls` in any `per` seconds, or calls that cost that much.

    A call is counted somewhere between our sending it and its reply, so its slot comes back
    `per` after the reply. If calls are known to arrive within `transit` seconds, the slot
    need not wait for a slow reply: it is back at `min(reply, sent + transit) + per`.
    """

    calls: int
    per: float = 1.0
    _: KW_ONLY
    transit: float | None = None
    _windows: Windows[Window] = field(default_factory=Windows, init=False)

    def __post_init__(self) -> None:
        whole("calls", self.calls)
        positive("per", self.per)
        not_negative("transit", 0 if self.transit is None else self.transit)

    def slot(self, cost: float = 1) -> "Slot":
        """Room for one call: `async with rate.slot(): await call()`."""
        return Slot({"cost": self._share("cost", cost)})

    def pause(self, seconds: float) -> None:
        """Hold back everyone who uses this rate."""
        self._window().pause.extend(seconds)

    def _share(self, name: str, cost: float) -> Callable[[], Share]:
        if not_negative(name, cost) > self.calls:
            raise ValueError(f"{name}={cost:,} can never fit in {self}")
        return lambda: Share(self._window(), cost)

    def _window(self) -> Window:
        return self._windows.here(lambda: Window(repr(self), self.calls, self.per, self.transit))

    def __repr__(self) -> str:
        per = "" if self.per == 1 else f", per={self.per}"
        transit = "" if self.transit is None else f", transit={self.transit}"
        return f"Rate({self.calls}{per}{transit})"


class Rates:
    """Several limits on the same calls, such as requests and tokens."""

    def __init__(self, **rates: Rate) -> None:
        if not rates or not all(isinstance(rate, Rate) for rate in rates.values()):
            raise TypeError("Name each Rate, as in Rates(requests=Rate(9), tokens=Rate(9000))")
        if len(set(rates.values())) < len(rates):
            raise ValueError("Each name needs a Rate of its own")
        self._rates = rates

    def slot(self, **costs: float) -> "Slot":
        """Room in all of them, taken in one moment. A cost that isn't named is 1."""
        _check_names(costs, self._rates)
        return Slot({n: rate._share(n, costs.get(n, 1)) for n, rate in self._rates.items()})

    def pause(self, seconds: float) -> None:
        for rate in self._rates.values():
            rate.pause(seconds)

    def __repr__(self) -> str:
        return f"Rates({', '.join(f'{name}={rate}' for name, rate in self._rates.items())})"


# Child tasks inherit context variables, so they know which slots they were started in.
_entered: ContextVar[tuple["Slot", ...]] = ContextVar("entered_slots", default=())


class Slot:
    """One call's share of each of its rates."""

    def __init__(self, wanted: Mapping[str, Callable[[], Share]]) -> None:
        self._wanted = wanted  # made on entry, when there is a loop and so a clock
        self._shares: dict[str, Share] = {}
        self._windows: set[Window] = set()  # while the block lasts

    def settle(self, cost: float | None = None, /, **costs: float) -> None:
        """Say what the call really cost. Of a higher estimate, the rest is free again at once."""
        if not self._shares:
            raise RateMisuse("Settle a slot inside its block: `async with rate.slot(n) as slot:`")
        costs = costs if cost is None else {"cost": cost, **costs}
        _check_names(costs, self._shares)
        for name, actual in costs.items():
            self._shares[name].window.settle(self._shares[name], not_negative(name, actual))

    async def __aenter__(self) -> Self:
        if self._shares:
            raise RateMisuse("A slot is for one call. Call rate.slot() again for the next.")
        around = tuple(slot for slot in _entered.get() if slot._windows)
        self._shares = {name: share() for name, share in self._wanted.items()}
        windows = {share.window for share in self._shares.values()}
        if nested := [window.name for slot in around for window in slot._windows & windows]:
            raise RateMisuse(
                f"Code inside a slot of {nested[0]} asked it for another: a nested slot "
                "can wait for ever. Take one slot for each call, around that call alone. "
                "A pool with rate= already takes one for each task."
            )
        await take(self._shares.values())
        self._windows = windows
        _entered.set((*around, self))
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._windows = set()
        for share in self._shares.values():
            share.window.ended(share, error)


def _check_names(costs: Mapping[str, float], known: Mapping[str, object]) -> None:
    if not costs.keys() <= known.keys():
        names = " or ".join(f"{name}=..." for name in known)
        raise RateMisuse(f"Give each cost by the name of its rate: {names}")
