"""Ends a coroutine that catches its own cancellation, as `except:` in a loop does.

Left alone, it would hang the kernel later, when Python tries to throw it away.
"""

from contextlib import ExitStack, suppress
from typing import Any

from ...simulation.clock.session import Interrupted
from ...simulation.clock.ticks import by_tracing
from ...simulation.internals import set_running_loop_aside

MOST_TRIES = 10_000


def force_to_end(coroutine: Any) -> None:
    def interrupt(_: object) -> None:
        if getattr(coroutine, "cr_running", True):
            raise Interrupted

    with ExitStack() as undo:
        set_running_loop_aside(None, undo)  # or it would go on with its work on the notebook's loop
        undo.callback(by_tracing(interrupt))
        for _ in range(MOST_TRIES):
            with suppress(Exception, Interrupted):
                coroutine.close()
            # A task that closes a generator has no frame, and Python warns unless it is closed too.
            if getattr(coroutine, "cr_frame", None) is None:
                break
