"""The steps of a build."""

import hashlib
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..course.files import PACKAGE, Course, is_notebook, written
from ..course.outline import START
from ..course.store import AttendeeStore
from ..i18n import language_code
from ..i18n.menus import fill_gaps, menu_settings, pack_for
from .folder import check_folder, replace_site
from .page_words import WORDS
from .reading import for_the_site
from .tools import PACKED, check_tools, run

STAMP = "edition.txt"


def edition(course: Course) -> str:
    """It changes whenever a site that is built now would differ."""
    digest = hashlib.sha256(language_code().encode())
    for name in course.files:
        digest.update(name.encode() + course.contents(name))
    for path in sorted(path for path in PACKAGE.rglob("*") if path.suffix in (*PACKED, ".j2")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def is_current(folder: Path, course: Course) -> bool:
    return (folder / STAMP).is_file() and (folder / STAMP).read_text() == edition(course)


def build_site(folder: Path, course: Course, report: Callable[[str], object]) -> int:
    """Return the site's size in bytes. `folder` isn't touched until the new site is complete."""
    if folder.resolve().is_relative_to(course.folder.resolve()):
        raise ValueError(f"{folder} is inside the course. Name another folder for the site.")
    check_folder(folder)
    check_tools()
    from .licences import add_licences  # these import the extra
    from .plain_pages import add_pages
    from .runtime import add_wheels, fetch_interpreter

    with tempfile.TemporaryDirectory() as scratch:
        source, built, packed = (Path(scratch, name) for name in ("source", "built", "packed"))
        _write_the_course(course, source / "files", packed)
        python = source / "static" / "pyodide"  # where JupyterLite looks for it
        python.mkdir(parents=True)
        report("1/5 Downloading Python for the browser")
        fetch_interpreter(python)
        report("2/5 Downloading the libraries")
        _configure(source, add_wheels(python, packed))
        report("3/5 Building JupyterLite")
        run(
            "build JupyterLite",
            *(sys.executable, "-m", "jupyterlite_core", "build", f"--output-dir={built}"),
            *("--apps=lab", "--no-sourcemaps", "--no-unused-shared-packages"),
            folder=source,
        )
        _add_our_script(built)
        _complete_the_menus(built, language_code())
        report("4/5 Running the lessons, for the pages to read")
        add_pages(built, course)
        add_licences(built)
        (built / STAMP).write_text(edition(course))
        report(f"5/5 Copying it to {folder}")
        replace_site(folder, built)
        return sum(path.stat().st_size for path in built.rglob("*") if path.is_file())


def _write_the_course(course: Course, listed: Path, packed: Path) -> None:
    """Python gets its own copy of the helper files, since on plain http it can't see the list."""
    AttendeeStore(packed).set_course(course.outline())
    for name in course.files:
        if is_notebook(name):
            contents, places = written(for_the_site(course.notebook(name))), [listed]
        else:
            contents, places = course.contents(name), [listed, packed]
        for path in (place / name for place in places):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)


def _configure(source: Path, pyodide_options: dict[str, Any]) -> None:
    kernel = {"disablePyPIFallback": True, "loadPyodideOptions": pyodide_options}
    settings = {
        "appName": "pact-lesson",
        "disabledExtensions": ["jupyterlab-jupytext"],  # it is installed here, and needs a server
        "exposeAppInBrowser": True,  # for js/page.js
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    config = {"jupyter-lite-schema-version": 0, "jupyter-config-data": settings}
    (source / "jupyter-lite.json").write_text(json.dumps(config))
    overrides = {
        "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 10},
        # The notebooks name the desktop's kernel. Don't ask which to use in its place.
        "@jupyterlab/notebook-extension:tracker": {"autoStartDefaultKernel": True},
        "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
        **menu_settings(language_code()),
    }
    (source / "overrides.json").write_text(json.dumps(overrides))


def _complete_the_menus(built: Path, language: str) -> None:
    if name := pack_for(language):
        file = built / "api" / "translations" / f"{name}.json"
        fill_gaps((pack := json.loads(file.read_bytes()))["data"], language)
        # JupyterLite has some commands of its own, such as Download, with JupyterLab's words.
        pack["data"]["jupyterlite"] = pack["data"]["jupyterlab"]
        file.write_text(json.dumps(pack))


def _add_our_script(built: Path) -> None:
    shutil.copytree(Path(__file__).with_name("js"), built / "lab" / "pact")
    words = {name: str(text) for name, text in WORDS.items()}
    (built / "lab" / "pact" / "words.json").write_text(json.dumps(words))
    script = f'<script type="module" src="pact/page.js" data-first="{START}"></script>'
    lab = built / "lab" / "index.html"
    lab.write_text(lab.read_text("utf-8").replace("</head>", f"{script}</head>"), "utf-8")
    (built / ".nojekyll").touch()  # or GitHub Pages leaves out names that start with _
