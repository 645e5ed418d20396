"""Makes the `time` module follow the virtual clock, for a simulation's own code."""

import math
import sys
import threading
import time
from collections.abc import Callable
from functools import lru_cache, update_wrapper
from types import ModuleType
from typing import Any

from ..inspection.files import is_installed, is_outside_us_and_python
from ..internals import frame_at, running_loop

SECOND = 10**9
Namespace = dict[str, Any]
# These need the real time: `logging`, for example, uses it to decide when to delete old files.
KEEP_THE_REAL_CLOCK = sys.stdlib_module_names - {"asyncio"}
_INSTEAD: dict[str, Callable[..., Any]] = {
    "monotonic": lambda clock: clock.began.monotonic + clock.read() / SECOND,
    "monotonic_ns": lambda clock: clock.began.monotonic * SECOND + clock.read(),
    "time": lambda clock: clock.began.time + clock.read() / SECOND,
    "time_ns": lambda clock: clock.began.time * SECOND + clock.read(),
    "sleep": lambda clock, seconds: clock.block(seconds),
}
this_thread = threading.local()  # `.clock` is set while the thread runs a simulation's function


class StandIn:
    """Replaces a `time` function. A plain function would become a method as a class attribute."""

    def __init__(self, name: str) -> None:
        self.name, self.real = name, getattr(time, name)
        update_wrapper(self, self.real)

    def __call__(self, *args: float) -> Any:
        clock = getattr(this_thread, "clock", None) or running_loop()
        if hasattr(clock, "began"):
            caller = frame_at(1).f_globals.get("__name__", "")
            if caller.partition(".")[0] not in KEEP_THE_REAL_CLOCK:
                return _INSTEAD[self.name](clock, *args)
        return self.real(*args)


StandIn.__name__ = type(time.time).__name__  # so that a forgotten `()` gives the usual error
_STAND_INS = {id(each.real): each for each in map(StandIn, _INSTEAD)}
_swapped: list[tuple[Namespace, str]] = []
_simulations = 0  # they nest, and may run on several threads
_lock = threading.RLock()


class StartTimes:
    """The real clock readings at the start. Virtual time is added, so it never seems to go back."""

    def __init__(self) -> None:
        self.monotonic, self.time = math.ceil(time.monotonic()), math.ceil(time.time())


def follow(own_globals: Namespace) -> Callable[[], None]:
    """Put stand-ins in `time` and in modules that import from it. Returns an undo function."""
    global _simulations
    with _lock:
        in_libraries, of_the_user = _modules(len(sys.modules), next(reversed(sys.modules)))
        for namespace, name in [*in_libraries, *_holders(own_globals, *of_the_user)]:
            if stand_in := _STAND_INS.get(id(namespace.get(name))):
                namespace[name] = stand_in
                _swapped.append((namespace, name))
        _simulations += 1
    return _stop_following


def _stop_following() -> None:
    global _simulations
    with _lock:
        _simulations -= 1
        while _swapped and not _simulations:
            namespace, name = _swapped.pop()
            if type(stand_in := namespace.get(name)) is StandIn:
                namespace[name] = stand_in.real


@lru_cache(maxsize=1)  # scanning is slow; the arguments are a cache key that an import changes
def _modules(count: int, newest: str) -> tuple[list[tuple[Namespace, str]], list[Namespace]]:
    """The libraries' references to `time` functions, and the namespaces of the user's modules.

    The caller searches the user's modules each time, because they may have been reloaded.
    """
    libraries, of_the_user = [vars(time)], []
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            namespace = object.__getattribute__(module, "__dict__")  # vars() loads a lazy module
            file = str(namespace.get("__file__") or "")
            if is_installed(file):
                libraries.append(namespace)
            elif namespace.get("__name__") == "__main__" or (
                file and is_outside_us_and_python(file)
            ):
                of_the_user.append(namespace)
    return _holders(*libraries), of_the_user


def _holders(*namespaces: Namespace) -> list[tuple[Namespace, str]]:
    return [
        (namespace, name)
        for namespace in namespaces
        for name, value in list(namespace.items())
        if id(value) in _STAND_INS or type(value) is StandIn
    ]
