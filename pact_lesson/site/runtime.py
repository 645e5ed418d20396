"""Python for the browser: Pyodide from npm, and the wheels that it loads as it starts."""

import hashlib
import json
import shutil
import sys
import tarfile
import zipfile
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_path
from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..course.files import PACKAGE
from .tools import PACKED, BuildError, run

LOCK = "pyodide-lock.json"
INTERPRETER = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", LOCK)
# At the versions installed here, which match the widgets' JavaScript that the site gets.
AS_INSTALLED = (
    "ipython",
    "ipywidgets",
    "anywidget",
    "httpx2",
    "polib",
    "aiolimiter",
    "aiometer",
    "pyrate-limiter",
)
ONLY_JAVASCRIPT = ("jupyterlab-widgets", "widgetsnbextension")
# The numpy that is installed here may have no wheel for the browser, and the others aren't
# installed here at all. So these have pins of their own.
PINNED = {"numpy": "2.6.0", "micropip": "0.11.1", "httpx2-jsfetch": "1.0"}
MARKERS = {"sys_platform": "emscripten", "python_version": PYODIDE_PYTHON_VERSION, "extra": ""}


def fetch_interpreter(folder: Path) -> None:
    run("download Pyodide", "npm", "pack", f"pyodide@{PYODIDE_VERSION}", folder=folder)
    (archive,) = folder.glob("*.tgz")
    with tarfile.open(archive) as package:
        for name in INTERPRETER:
            file = package.extractfile(f"package/{name}")
            assert file
            (folder / name).write_bytes(file.read())
    archive.unlink()


def add_wheels(folder: Path, course: Path) -> dict[str, Any]:
    """Put the wheels beside the interpreter. Return the options with which Pyodide loads them."""
    info = json.loads((folder / LOCK).read_bytes())["info"]
    run(
        "download the wheels",
        *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"),
        f"--python-version={info['python']}",
        f"--platform=pyemscripten_{info['abi_version']}_wasm32",
        *(f"{name}=={version}" for name, version in _with_dependencies(AS_INSTALLED).items()),
        folder=folder,
    )
    for wheel in _kernel_wheels():
        shutil.copy(wheel, folder)
    _pack_the_workshop(folder, course)
    entries = map(_lock_entry, sorted(folder.glob("*.whl")))
    packages = {entry["name"]: entry for entry in entries}
    (folder / LOCK).write_text(json.dumps({"info": info, "packages": packages}))
    start = f"/lib/python{PYODIDE_PYTHON_VERSION}/site-packages/pact_start.py"
    environment = {"PYTHONSTARTUP": start, "PACT_LESSON_PACKAGES": " ".join(packages)}
    return {"packages": list(packages), "env": environment}


def _with_dependencies(names: tuple[str, ...]) -> dict[str, str]:
    """The versions of all that a browser needs. pip would resolve them for this computer."""
    versions, left = dict(PINNED), list(names)
    while left:
        name = canonicalize_name(left.pop())
        if name not in versions and name not in ONLY_JAVASCRIPT:
            installed = distribution(name)
            versions[name] = installed.version
            needs = map(Requirement, installed.requires or [])
            left += [
                need.name for need in needs if not need.marker or need.marker.evaluate(MARKERS)
            ]
    return versions


def _kernel_wheels() -> list[Path]:
    for place in jupyter_path("labextensions", "@jupyterlite", "pyodide-kernel-extension"):
        if wheels := list(Path(place).glob("static/pypi/*.whl")):
            return [wheel for wheel in wheels if not wheel.name.startswith("widgetsnbextension")]
    raise BuildError("jupyterlite-pyodide-kernel's wheels are missing. Install it again.")


def _pack_the_workshop(folder: Path, course: Path) -> None:
    """Zip the running package as a wheel, which works from a checkout or an installed copy."""
    path = folder / "workshop.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for file in sorted(PACKAGE.rglob("*")):
            if file.suffix in PACKED:
                wheel.write(file, file.relative_to(PACKAGE.parent))
        for file in sorted(path for path in course.rglob("*") if path.is_file()):
            wheel.write(file, Path("pact_lesson/site/course", file.relative_to(course)))
        # Outside the package, since it has to run before the package is imported.
        wheel.write(PACKAGE / "site" / "in_browser.py", "pact_in_browser.py")
        wheel.writestr("pact_start.py", "__import__('pact_in_browser').prepare()\n")
        wheel.writestr("pact_lesson-0.dist-info/METADATA", "Name: pact-lesson\nVersion: 0\n")
    # New contents get a new name, or a browser would use the copy that it kept.
    path.rename(folder / f"pact_lesson-0-0{_digest(path)[:8]}-py3-none-any.whl")


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _lock_entry(wheel: Path) -> dict[str, Any]:
    name, version, *_ = wheel.name.split("-")
    return {
        "name": canonicalize_name(name),
        "version": version,
        "file_name": wheel.name,
        "install_dir": "site",
        "package_type": "package",
        "sha256": _digest(wheel),
        "imports": [],
        "depends": [],
    }
