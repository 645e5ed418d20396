"""Runs a course's notebooks, so that the pages to read have their outputs in its language."""

import base64
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import reduce
from multiprocessing import get_context
from operator import getitem
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from ..course.files import Course, Notebook, is_notebook
from ..course.handout import hand_out
from ..exercises.solutions import USES_OURS
from ..i18n import say
from ..views.page import embedded
from ..views.screen import WIDGET
from .reading import for_the_site

STATE = "application/vnd.jupyter.widget-state+json"
CELL_SECONDS = 120
# For each of our widgets: the values that it reads. We know it by the first.
KINDS = {
    "live": ("scene", "theme_payload", "by", "service"),
    "steps": ("recording",),
}


def with_outputs(course: Course) -> dict[str, Any]:
    names = list(filter(is_notebook, course.files))
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ProcessPoolExecutor(2, get_context("spawn")) as processes,
    ):
        hand_out(course, Path(folder))
        notebooks = [for_the_site(course.notebook(name)) for name in names]
        folders = [Path(folder, name).parent for name in names]
        return dict(
            zip(names, map(_for_a_page, processes.map(_run, notebooks, folders)), strict=True)
        )


def _run(notebook: Notebook, folder: Path) -> Any:
    client = NotebookClient(
        nbformat.from_dict(notebook),
        kernel_name="python3",
        timeout=CELL_SECONDS,
        interrupt_on_timeout=True,
        allow_errors=True,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
        resources={"metadata": {"path": folder}},
    )
    return (
        client.execute() if any(c["cell_type"] == "code" for c in notebook["cells"]) else client.nb
    )


def _for_a_page(notebook: Any) -> Any:
    """A widget becomes HTML. What only concerns someone who has run the cell is left out."""
    models = notebook.metadata.pop("widgets", {}).get(STATE, {}).get("state", {})
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        for output in cell.outputs:
            if "text" in output:
                output.text = output.text.replace(f"{USES_OURS}\n", "")
            if widget := output.get("data", {}).get(WIDGET):
                output.data = nbformat.from_dict({"text/html": _as_html(widget.model_id, models)})
        is_blank = "exercise" in cell.metadata.get("tags", [])
        cell.outputs = [each for each in cell.outputs if not is_blank and each.get("text") != ""]
    return notebook


def _as_html(root: str, models: dict[str, Any]) -> str:
    states = list(_states(root, models))
    parts = [
        embedded(kind, {name: state[name] for name in names})
        for state in states
        for kind, names in KINDS.items()
        if names[0] in state
    ]
    if len(states) > len(parts):
        text = say("This cell has controls, which work when you run the lesson.")
        parts.append(f"<p><em>{text}</em></p>")
    return "".join(parts)


def _states(model_id: str, models: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Of a widget and those inside it. A notebook keeps a widget's bytes apart from its state."""
    model = models.get(model_id, {"state": {}})
    for buffer in model.get("buffers", []):
        *path, last = buffer["path"]
        reduce(getitem, path, model["state"])[last] = base64.b64decode(buffer["data"])
    yield model["state"]
    for child in model["state"].get("children", []):
        yield from _states(child.removeprefix("IPY_MODEL_"), models)
