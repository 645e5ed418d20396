"""Giving an attendee their own copy of the notebooks, and opening JupyterLab on it."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from .course import START, Lesson, lesson_in
from .progress import Notes

PACKAGE = Path(__file__).parent
# A wheel carries the notebooks inside the package; a checkout has them beside it.
NOTEBOOKS = (
    PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
)


def copy_notebooks(folder: Path) -> tuple[list[str], list[str]]:
    """Copy missing notebooks, without outputs. Return the names copied, and those that differ."""
    folder.mkdir(parents=True, exist_ok=True)
    copied, different, course = [], [], []
    for original in sorted(NOTEBOOKS.glob("*.ipynb")):
        notebook = json.loads(original.read_bytes())
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
        target = folder / original.name
        course.append(_lesson_at(target) or lesson_in(original.name, notebook))
        try:
            # Mode "x" fails rather than overwrite, even if the file appeared just now.
            file = target.open("x", encoding="utf-8")
        except FileExistsError:
            if _differs(target, notebook["cells"]):
                different.append(original.name)
            continue
        try:
            with file:
                file.write(json.dumps(notebook, indent=1) + "\n")
        except BaseException:
            target.unlink()  # otherwise the next run would keep the half-written file
            raise
        copied.append(original.name)
    Notes(folder).set_course(course)
    return copied, different


def _lesson_at(path: Path) -> Lesson | None:
    """An attendee's older copy may have other exercises than ours."""
    try:
        return lesson_in(path.name, json.loads(path.read_bytes()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _differs(path: Path, cells: list[dict[str, list[str]]]) -> bool:
    try:
        theirs = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    except (OSError, ValueError, LookupError, TypeError):
        return True
    return theirs != ["".join(cell["source"]) for cell in cells]


def lab_arguments(folder: Path, passed: Sequence[str]) -> list[str]:
    """Jupyter's command line. It rejects an option given twice, so the attendee's replace ours."""
    ours = {
        ("--ServerApp.ip", "--ip"): "127.0.0.1",  # overrides a container's config file
        ("--ServerApp.root_dir", "--notebook-dir"): str(folder.resolve()),
        ("--LabApp.default_url", "--ServerApp.default_url"): f"/lab/tree/{START}",
        ("--ServerApp.allow_root", "--allow-root"): "True",
    }
    given = {argument.partition("=")[0] for argument in passed}
    kept = [f"{names[0]}={value}" for names, value in ours.items() if given.isdisjoint(names)]
    return [*kept, *passed]


def open_lab(folder: Path, passed: Sequence[str]) -> None:
    from jupyterlab.labapp import LabApp

    sys.stdout.flush()
    # In this process, so that Ctrl-C and a container's stop signal reach the server itself.
    LabApp.launch_instance(argv=lab_arguments(folder, passed))  # type: ignore[no-untyped-call]
