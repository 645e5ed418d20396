"""Finding the coroutines that were made and never awaited."""

import asyncio
import gc
import inspect
import sys
import traceback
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


def given_as_one(error: BaseException) -> bool:
    """Whether it comes from `gather(calls)`. Those calls lack no `await`, so they are closed."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code is asyncio.gather.__code__:
            given = frame.f_locals["coros_or_futures"]
            if len(given) == 1 and isinstance(given[0], list | tuple):
                for each in filter(inspect.iscoroutine, given[0]):
                    each.close()
                return True
            return len(given) == 1 and inspect.isgenerator(given[0])
    return False
