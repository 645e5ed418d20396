"""A task's own context variables, at a fraction of the cost of an asyncio.Task for each."""

import types
from collections.abc import Callable, Generator
from contextvars import copy_context
from typing import Any

from .arguments import T, Task


@types.coroutine
def in_own_context(task: Task[T]) -> Generator[Any, Any, T]:
    """What `await task()` does, but with each step run in one copy of the context."""
    context, work = copy_context(), task().__await__()
    resume: Callable[[Any], Any] = work.send
    value = None
    while True:
        try:
            waiting_for = context.run(resume, value)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        try:
            resume, value = work.send, (yield waiting_for)
        except BaseException as error:  # such as a cancellation
            resume, value = work.throw, error
