"""Makes the `time` module follow the virtual clock, inside a simulation and on its thread."""

import asyncio
import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any

SECOND = 10**9
Namespace = dict[str, Any]


def _virtual(real: Callable[..., Any], instead: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(real)
    def either(*args: float) -> Any:
        loop = asyncio._get_running_loop()
        return instead(loop, *args) if hasattr(loop, "clock_id") else real(*args)

    return either


_INSTEAD: dict[Callable[..., Any], Callable[..., Any]] = {
    time.monotonic: lambda loop: loop.began.monotonic + loop.read() / SECOND,
    time.monotonic_ns: lambda loop: loop.began.monotonic * SECOND + loop.read(),
    time.time: lambda loop: loop.began.time + loop.read() / SECOND,
    time.time_ns: lambda loop: loop.began.time * SECOND + loop.read(),
    time.sleep: lambda loop, seconds: loop.block(seconds),
}
VIRTUAL = {real: _virtual(real, instead) for real, instead in _INSTEAD.items()}
REAL = {virtual: real for real, virtual in VIRTUAL.items()}
_FUNCTIONS = {type(function) for function in (*VIRTUAL, *REAL)}
_users: Counter[int] = Counter()  # simulations nest, and may run on several threads
_lock = threading.RLock()


class Began:
    """The clocks go on from their real readings, so that a time noted earlier stays in the past."""

    def __init__(self) -> None:
        self.monotonic, self.time = math.ceil(time.monotonic()), math.ceil(time.time())


def follow(namespace: Namespace) -> Callable[[], None]:
    """Swap the clock's functions in `namespace`, until the returned function is called."""

    def change(users: int, table: dict[Any, Any]) -> None:
        with _lock:
            _users[id(namespace)] += users
            if _users[id(namespace)] == max(users, 0):  # the first to come, or the last to go
                for name, value in list(namespace.items()):
                    if type(value) in _FUNCTIONS and value in table:
                        namespace[name] = table[value]
            if not _users[id(namespace)]:
                del _users[id(namespace)]

    change(1, VIRTUAL)
    return lambda: change(-1, REAL)
