"""The steps of a build."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..course import START
from ..progress import FOLDER, OUTLINE
from ..workshop import copy_notebooks
from .folder import check_folder, replace_site
from .tools import check_tools, run


def build_site(folder: Path, report: Callable[[str], object]) -> int:
    """Return the site's size in bytes. `folder` isn't touched until the new site is complete."""
    check_folder(folder)
    check_tools()
    from .runtime import add_wheels, fetch_interpreter  # imports the extra

    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "built")
        python = source / "static" / "pyodide"  # where JupyterLite looks for it
        python.mkdir(parents=True)
        report("1/4 Downloading Python for the browser")
        fetch_interpreter(python)
        report("2/4 Downloading the libraries")
        copy_notebooks(source / "files")
        _configure(source, add_wheels(python, source / "files" / OUTLINE))
        shutil.rmtree(source / "files" / FOLDER)
        report("3/4 Building JupyterLite")
        run(
            "build JupyterLite",
            *(sys.executable, "-m", "jupyterlite_core", "build", f"--output-dir={built}"),
            *("--apps=lab", "--no-sourcemaps", "--no-unused-shared-packages"),
            folder=source,
        )
        _add_our_script(built)
        report(f"4/4 Copying it to {folder}")
        replace_site(folder, built)
        return sum(path.stat().st_size for path in built.rglob("*") if path.is_file())


def _configure(source: Path, pyodide_options: dict[str, Any]) -> None:
    kernel = {"disablePyPIFallback": True, "loadPyodideOptions": pyodide_options}
    settings = {
        "appName": "pact-lesson",
        "exposeAppInBrowser": True,  # for page.js
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    config = {"jupyter-lite-schema-version": 0, "jupyter-config-data": settings}
    (source / "jupyter-lite.json").write_text(json.dumps(config))
    overrides = {
        "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 10},
        # The notebooks name the desktop's kernel. Don't ask which to use in its place.
        "@jupyterlab/notebook-extension:tracker": {"autoStartDefaultKernel": True},
    }
    (source / "overrides.json").write_text(json.dumps(overrides))


def _add_our_script(built: Path) -> None:
    shutil.copy(Path(__file__).with_name("page.js"), built / "lab")
    script = f'<script type="module" src="page.js" data-first="{START}"></script>'
    lab = built / "lab" / "index.html"
    lab.write_text(lab.read_text("utf-8").replace("</head>", f"{script}</head>"), "utf-8")
    (built / ".nojekyll").touch()  # or GitHub Pages leaves out names that start with _
