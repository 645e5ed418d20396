"""How many bytes of memory this process has, as well as each system can tell."""

import sys

if sys.platform == "linux":
    import mmap

    def in_use() -> int:
        with open("/proc/self/statm", "rb", buffering=0) as pages:
            return int(pages.read().split()[1]) * mmap.PAGESIZE

elif sys.platform == "darwin":
    import resource

    def in_use() -> int:
        """The peak so far, not the current use."""
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

elif sys.platform == "emscripten":
    import pyodide_js

    def in_use() -> int:
        """The size of Pyodide's heap, which never shrinks. Pyodide has no public figure."""
        return pyodide_js._module.HEAP8.length

else:

    def in_use() -> int:
        """An estimate, from the number of objects."""
        return 300 * sys.getallocatedblocks()
