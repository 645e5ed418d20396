"""Finding the coroutines that were made and never awaited."""

import gc
import inspect
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CoroutineType
from typing import Any

HOOK = "_warn_unawaited_coroutine"  # Python calls it as it throws such a coroutine away


@contextmanager
def instead_of_warning(tell: Callable[[Any], None]) -> Iterator[None]:
    """Coroutines made in this block remember their line, and go to `tell` if they never run."""
    usual, depth = getattr(warnings, HOOK), sys.get_coroutine_origin_tracking_depth()
    setattr(warnings, HOOK, lambda made: tell(made) if made.cr_origin else usual(made))
    sys.set_coroutine_origin_tracking_depth(5)
    try:
        yield
    finally:
        for coroutine in unstarted():
            coroutine.close()  # or it would warn later, under another cell
        sys.set_coroutine_origin_tracking_depth(depth)
        setattr(warnings, HOOK, usual)


def unstarted() -> list[Any]:
    """Those that a variable or a traceback still holds, so that Python has not yet noticed."""
    held: list[Any] = [each for each in gc.get_objects() if type(each) is CoroutineType]
    return [
        coroutine
        for coroutine in held
        if coroutine.cr_origin and inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED
    ]
