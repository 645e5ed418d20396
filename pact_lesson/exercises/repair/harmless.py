"""Whether it is safe to run edits of a function.

An edit is code that nobody has read. It may swap two arguments, and so overwrite the wrong file or
call the wrong host. So edits are tried only if the function can't reach files or the network.
"""

import builtins
from functools import partial
from itertools import pairwise
from types import FunctionType, ModuleType

from .. import source

MODULES = {
    "__future__", "_asyncio", "_collections", "_functools", "_heapq", "_operator", "_random",
    "asyncio", "bisect", "builtins", "collections", "contextlib", "contextvars", "copy",
    "dataclasses", "datetime", "functools", "heapq", "itertools", "math", "operator",
    "pact_control", "pact_lesson", "random", "statistics", "time", "typing", "uuid",
}  # fmt: skip
WAYS_OUT = {"__import__", "breakpoint", "eval", "exec", "exit", "globals", "input", "open", "quit"}
# Our own helpers that write files or start servers.
OUR_WAYS_OUT = {
    "accounts_server", "check_job", "databases", "firebase", "resumable", "s3_client", "s3_server",
}  # fmt: skip


def is_harmless(value: object, seen: set[int] | None = None) -> bool:
    seen = set() if seen is None else seen
    if id(value) in seen:
        return True
    seen.add(id(value))
    parts: list[object] = []
    if isinstance(value, ModuleType):
        return _is_allowed(value.__name__) and value is not builtins
    if isinstance(value, FunctionType) and source.is_own(value.__code__.co_filename):
        for step in source.instructions(value.__code__):
            if step.opname == "IMPORT_NAME" and not _is_allowed(step.argval):
                return False
            if step.opname != "LOAD_CONST" and str(step.argval) in WAYS_OUT | OUR_WAYS_OUT:
                return False
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        outer = source.outer_values(value)
        parts = [*defaults, *(outer[n] for n in outer if not _only_for_errors(value, n, outer[n]))]
    elif isinstance(value, dict | list | tuple | set):
        parts = [*value, *(value.values() if isinstance(value, dict) else ())]
    elif isinstance(value, partial):
        parts = [value.func, value.args, value.keywords]
    elif isinstance(value, type) and not _is_allowed(value.__module__):
        methods = [each for each in vars(value).values() if isinstance(each, FunctionType)]
        if value.__module__ != "__main__":  # only the attendee's own classes can be read
            return False
        parts = [*methods, *value.__bases__]
    elif callable(value) and hasattr(value, "__name__"):
        owner = getattr(value, "__self__", None)  # of a method, such as a file's `write`
        if owner is None or isinstance(owner, ModuleType):
            return _is_allowed(getattr(value, "__module__", None) or "")
        parts = [owner]
    else:
        parts = [type(value)]
    return all(is_harmless(part, seen) for part in parts)


def _only_for_errors(function: FunctionType, name: str, module: object) -> bool:
    """Whether every use of this name is like the one in `except httpx2.TransportError`."""
    steps = pairwise(source.instructions(function.__code__))
    uses = [after for step, after in steps if step.opname != "LOAD_CONST" and step.argval == name]
    taken = (
        getattr(module, use.argval, None) if use.opname == "LOAD_ATTR" else None for use in uses
    )
    is_error = (isinstance(each, type) and issubclass(each, Exception) for each in taken)
    return isinstance(module, ModuleType) and all(is_error)


def _is_allowed(module: str) -> bool:
    return module.partition(".")[0] in MODULES
