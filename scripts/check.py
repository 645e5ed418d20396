"""The checks to run before each commit. Arguments choose other tests, and go to pytest."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
STATIC = [
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    [sys.executable, "scripts/update.py", "--check"],
    ["lint-imports", "--no-logo"],
    ["mypy"],
]
# These wait for servers or for the real clock, or judge hundreds of answers.
SLOW = [
    "tests/exercises/test_check.py",
    "tests/exercises/test_diagnoses.py",
    "tests/exercises/test_printed.py",
    "tests/real",
    "tests/room",
    "tests/simulation/test_guard.py",
    "tests/simulation/test_steps.py",
]


def main(arguments):
    tests = arguments or ["tests", *(f"--ignore={path}" for path in SLOW)]
    pytest = [] if arguments == ["--no-tests"] else [["pytest", "-q", "-n", "auto", *tests]]
    for command in STATIC + pytest:
        if subprocess.run(command, cwd=ROOT).returncode:
            sys.exit(f"This check failed: {' '.join(command)}")


if __name__ == "__main__":
    main(sys.argv[1:])
