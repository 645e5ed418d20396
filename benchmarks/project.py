"""How long `pact-lesson check` takes for the last lesson's two solutions."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from helpers import project_solutions


def measure():
    print("\nThe first project, all six stages")
    for name, source in zip(("plain asyncio", "the library"), project_solutions(), strict=True):
        with tempfile.TemporaryDirectory() as folder:
            (script := Path(folder, "job.py")).write_text(source)
            started = time.perf_counter()
            command = [sys.executable, "-m", "pact_lesson", "check", script]
            passed = subprocess.run(command, capture_output=True).returncode == 0
            seconds = time.perf_counter() - started
        print(f"  {name:14} {seconds:.1f} s")
        yield f"the project passes in under a minute, with {name}", passed and seconds < 60
