"""A task's own context variables, at a fraction of the cost of an asyncio.Task for each."""

import types
from collections.abc import Coroutine, Generator
from contextvars import copy_context
from typing import Any

_ENDED = object()


@types.coroutine
def in_own_context(work: Coroutine[Any, Any, None]) -> Generator[Any, Any, None]:
    """What `await work` does, but with each step run in one copy of the context."""
    context, steps = copy_context(), work.__await__()
    waiting_for = context.run(next, steps, _ENDED)  # quicker than catching StopIteration
    while waiting_for is not _ENDED:
        try:
            yield waiting_for
        except BaseException as error:  # such as a cancellation
            try:
                waiting_for = context.run(work.throw, error)
            except StopIteration:
                return
        else:
            waiting_for = context.run(next, steps, _ENDED)
