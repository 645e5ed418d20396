"""How many bytes of memory this process has."""

import sys
from collections.abc import Callable
from functools import cache


@cache
def meter() -> Callable[[], int]:
    """Get it before the simulation starts, because an import is not safe inside a tick."""
    if sys.platform == "emscripten":
        import pyodide_js

        # The size of Pyodide's heap, which never shrinks. Pyodide has no public figure.
        return lambda: int(pyodide_js._module.HEAP8.length)

    import psutil

    return lambda: int(psutil.Process().memory_info().rss)
