"""How much memory this process has needed so far."""

import sys

if sys.platform in ("win32", "emscripten"):

    def peak() -> int:
        """Unknown here, so only the guard's time limit stops a loop."""
        return 0

else:
    import resource

    def peak() -> int:
        """In bytes."""
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
