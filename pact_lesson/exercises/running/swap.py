"""Stand-ins for library functions, however the attendee has imported them."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from ..source import unwrapped


@contextmanager
def swapped(module: ModuleType, name: str, stand_in: object, function: object) -> Iterator[None]:
    """Replace `module.name`, and each global variable of `function` that holds it."""
    real = getattr(module, name)
    holders = [
        (namespace, key)
        for namespace in (vars(module), getattr(unwrapped(function), "__globals__", {}))
        for key, value in namespace.items()
        if value is real
    ]
    try:
        for namespace, key in holders:
            namespace[key] = stand_in
        yield
    finally:
        for namespace, key in holders:
            namespace[key] = real
