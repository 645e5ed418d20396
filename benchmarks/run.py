"""Measure everything in docs/performance.md: `python benchmarks/run.py [PART...]`."""

import importlib
import os
import platform
import sys
from pathlib import Path

PARTS = (
    "quota",
    "slow_replies",
    "learning",
    "overhead",
    "scale",
    "resuming",
    "checking",
    "systems",
    "project",
    "classroom",
    "sliders",
    "real",
    "site",
)
MODULES = {"site": "website"}  # Python has a module named site

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1] / "tests"))  # the parts use its helpers
    parts = sys.argv[1:] or PARTS
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"No such part: {', '.join(unknown)}. There are: {', '.join(PARTS)}.")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    modules = (importlib.import_module(MODULES.get(part, part)) for part in parts)
    targets = [target for module in modules for target in module.measure()]
    missed = [name for name, met in targets if not met]
    print(f"\n{len(targets) - len(missed)} of {len(targets)} targets met")
    sys.exit("Missed: " + "; ".join(missed) if missed else 0)
