"""Ends a coroutine that catches its own cancellation, as `except:` in a loop does.

Left alone, it would hang the kernel later, when Python tries to throw it away.
"""

import asyncio
from contextlib import suppress
from typing import Any

from ...simulation.clock.session import Interrupted
from ...simulation.clock.ticks import by_tracing

MOST_TRIES = 10_000


def force_to_end(coroutine: Any) -> None:
    def interrupt(_: object) -> None:
        if coroutine.cr_running:
            raise Interrupted

    notebooks_loop = asyncio._get_running_loop()
    asyncio._set_running_loop(None)  # or it would go on with its work there
    stop_tracing = by_tracing(interrupt)
    try:
        for _ in range(MOST_TRIES):
            if getattr(coroutine, "cr_frame", None) is None:
                break
            with suppress(Exception, Interrupted):
                coroutine.close()
    finally:
        stop_tracing()
        asyncio._set_running_loop(notebooks_loop)
