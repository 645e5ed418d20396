"""A rate limit on calls as they arrive at the service, not just as they are sent."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Self

from ._attempt import Attempt
from ._margin import Margin, SlowReplies
from ._window import Share, Window, Windows, take
from .arguments import not_negative, positive, whole
from .errors import RateMisuse
from .retry import Errors, error_test, name_of


@dataclass(frozen=True, eq=False, repr=False)
class Rate:
    """The service sees at most `calls` in any `per` seconds, or calls that cost that much.

    A call is counted somewhere between our sending it and its reply, so its slot comes back
    `per` after the reply. If calls are known to arrive within `transit` seconds, the slot
    need not wait for a slow reply: it is back at `min(reply, sent + transit) + per`.

    With `learn_from`, which says what a refusal is, the Rate guesses that time instead. It starts
    with a small margin, and widens it when a call is refused. So use it with a Retry.

    With `spread`, the calls are evenly spaced too, for a service that checks parts of the period.
    """

    calls: int
    per: float = 1.0
    _: KW_ONLY
    transit: float | None = None
    spread: bool = False
    learn_from: Errors | None = None
    _windows: Windows[Window] = field(default_factory=Windows, init=False)
    _slow_replies: SlowReplies = field(default_factory=SlowReplies, init=False)

    def __post_init__(self) -> None:
        whole("calls", self.calls)
        positive("per", self.per)
        not_negative("transit", 0 if self.transit is None else self.transit)
        if self.learn_from is not None:
            error_test("learn_from", self.learn_from)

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
        return self._windows.here(self._new_window)

    def _new_window(self) -> Window:
        settings = repr(self), self.calls, self.per, self.transit, self.spread
        if self.learn_from is not None:
            is_refusal = error_test("learn_from", self.learn_from)
            return Window(*settings, margin=Margin(is_refusal, self.per, self.transit))
        return Window(*settings, slow_replies=self._slow_replies if self.transit is None else None)

    def __repr__(self) -> str:
        per = "" if self.per == 1 else f", per={self.per}"
        transit = "" if self.transit is None else f", transit={self.transit}"
        spread = ", spread=True" if self.spread else ""
        learns = "" if self.learn_from is None else f", learn_from={name_of(self.learn_from)}"
        return f"Rate({self.calls}{per}{transit}{spread}{learns})"


class Rates:
    """Several limits on the same calls, such as requests and tokens."""

    def __init__(self, **rates: Rate) -> None:
        if "learn_from" in rates:
            raise TypeError("Give learn_from to each Rate, as in Rate(9, learn_from=is_refusal)")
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


class Slot:
    """One call's share of each of its rates."""

    def __init__(self, wanted: Mapping[str, Callable[[], Share]]) -> None:
        self._wanted = wanted  # called on entry, because a share needs the running loop
        self._shares: dict[str, Share] = {}
        self.rates: tuple[Window, ...] = ()

    def settle(self, cost: float | None = None, /, **costs: float) -> None:
        """Say what the call really cost. If the estimate was higher, the excess is freed now."""
        if not self._shares:
            raise RateMisuse("Settle a slot inside its block: `async with rate.slot(n) as slot:`")
        costs = costs if cost is None else {"cost": cost, **costs}
        _check_names(costs, self._shares)
        for name, actual in costs.items():
            self._shares[name].window.settle(self._shares[name], not_negative(name, actual))

    async def __aenter__(self) -> Self:
        if self._shares:
            raise RateMisuse("A slot is for one call. Call rate.slot() again for the next.")
        self._shares = {name: share() for name, share in self._wanted.items()}
        self.rates = tuple(share.window for share in self._shares.values())
        self._attempt = attempt = Attempt()
        for window in self.rates:
            if any(outer.slot and window in outer.slot.rates for outer in attempt.outwards()):
                raise RateMisuse(
                    f"Code inside a slot of {window.name} asked it for another: a nested slot "
                    "can wait for ever. Take one slot for each call, around that call alone. "
                    "A pool with rate= already takes one for each task."
                )
        attempt.__enter__()
        try:
            await attempt.wait_for_the_pools()
            while not await take(self._shares.values(), attempt.max_wait, attempt.pause_left):
                await attempt.wait_for_the_pools()
        except BaseException:
            attempt.__exit__(None, None, None)
            raise
        attempt.slot = self
        attempt.begin_the_call()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        for share in self._shares.values():
            share.window.ended(share, error)
        self._attempt.__exit__(kind, error, traceback)
        del self._attempt  # the two refer to each other, and would wait for a garbage collection

    def apply_retry_after(self, seconds: float) -> None:
        for window in self.rates:
            window.apply_retry_after(seconds)

    def failed_after_its_block(self, error: Exception) -> None:
        for share in self._shares.values():
            share.window.failed(share, error)


def _check_names(costs: Mapping[str, float], known: Mapping[str, object]) -> None:
    if not costs.keys() <= known.keys():
        names = " or ".join(f"{name}=..." for name in known)
        raise RateMisuse(f"Give each cost by the name of its rate: {names}")
