"""Finding the coroutines that were made and never awaited."""

import dis
import gc
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CoroutineType
from typing import Any

from ..internals import given_to_gather, never_awaited


@contextmanager
def report_never_awaited(tell: Callable[[Any], None]) -> Iterator[None]:
    """Coroutines made in this block remember their line, and go to `tell` if they never run."""
    depth = sys.get_coroutine_origin_tracking_depth()
    sys.set_coroutine_origin_tracking_depth(5)
    try:
        with never_awaited(tell):
            yield
    finally:
        for coroutine in unstarted():
            coroutine.close()  # an open coroutine would warn later, under another cell
        sys.set_coroutine_origin_tracking_depth(depth)


def unstarted() -> list[Any]:
    """Coroutines that never ran but are still referenced, so Python has not warned of them yet."""
    held: list[Any] = [each for each in gc.get_objects() if type(each) is CoroutineType]
    return [
        coroutine
        for coroutine in held
        if coroutine.cr_origin and inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED
    ]


def is_missing_star(error: BaseException) -> bool:
    """Whether the error came from passing `gather` a list or generator without `*`.

    Closes the list's coroutines, so that they aren't also reported as missing an `await`.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if given := given_to_gather(frame):
            if len(given) == 1 and isinstance(given[0], list | tuple):
                for each in filter(inspect.iscoroutine, given[0]):
                    each.close()
                return True
            return len(given) == 1 and inspect.isgenerator(given[0])
    return False


def is_await_of_a_plain_value(error: BaseException) -> bool:
    """Whether the error was raised by an `await` of something that isn't awaitable."""
    if not isinstance(error, TypeError) or not (place := error.__traceback__):
        return False
    while place.tb_next:
        place = place.tb_next
    operation, argument = place.tb_frame.f_code.co_code[place.tb_lasti : place.tb_lasti + 2]
    return dis.opname[operation] == "GET_AWAITABLE" and argument == 0  # 1 and 2 are `async with`
