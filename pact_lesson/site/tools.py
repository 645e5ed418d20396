"""The other programs that a build runs."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

PACKED = (".py", ".js", ".css", ".po", ".json")  # the package's files that a browser's Python gets


class BuildError(Exception):
    """Its text is all that the person who builds the site needs to see."""


def check_tools() -> None:
    missing = []
    if not all(map(find_spec, ["jupyterlite_core", "jupyterlite_pyodide_kernel", "pip"])):
        missing.append(
            "the extra `site` (in the project's folder: python -m uv run --extra site "
            'pact-lesson site FOLDER, or python -m pip install ".[site]")'
        )
    if not shutil.which("npm"):
        missing.append("npm on PATH (it comes with Node.js), to download Python for the browser")
    if missing:
        raise BuildError(f"this needs {' and '.join(missing)}")


def run(purpose: str, program: str, *arguments: str, folder: Path) -> None:
    command = [shutil.which(program) or program, *arguments]  # on Windows, npm is npm.cmd
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_lines = (done.stdout + done.stderr).splitlines()[-15:]
        raise BuildError("\n".join([f"could not {purpose}:", *last_lines]))
