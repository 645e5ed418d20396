"""A lesson is written in Markdown, and paired with a notebook that also has its outputs."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import gettempdir

import jupytext
import minutes
import nbformat
from nbclient import NotebookClient

from pact_lesson.course.outline import CHECK
from pact_lesson.views.screen import WIDGET

FOLDER = Path(__file__).parents[1] / "notebooks"
REPLACED = FOLDER.parent / ".replaced_cache"  # git ignores it
# The Markdown's header keeps the lesson's own settings, and nothing that depends on the computer.
FORMAT = {
    "extension": ".md",
    "notebook_metadata_filter": "kernelspec,pact_lesson,-jupytext",
    "cell_metadata_filter": "tags,jupyter,-all",
}


def names():
    return sorted({path.stem for kind in ("*.md", "*.ipynb") for path in FOLDER.glob(kind)})


def files(name):
    return FOLDER / f"{name}.md", FOLDER / f"{name}.ipynb"


def as_markdown(notebook):
    return jupytext.writes(notebook, FORMAT)


def is_stale(name):
    markdown, saved = files(name)
    if not (markdown.exists() and saved.exists()):
        return True
    notebook = nbformat.read(saved, 4)
    minutes.write_into(notebook, name)
    return as_markdown(notebook) != markdown.read_text("utf-8") or not has_been_run(notebook)


def edited_last(name):
    return max((path for path in files(name) if path.exists()), key=lambda p: p.stat().st_mtime)


def has_been_run(notebook):
    counts = [cell.execution_count for cell in code_cells(notebook)]
    return counts == list(range(1, len(counts) + 1))


def update(name, run_anyway):
    """Make both files from the one that was edited last. Run the cells if code has changed."""
    markdown, saved = files(name)
    before = nbformat.read(saved, 4) if saved.exists() else nbformat.v4.new_notebook()
    edited = edited_last(name)
    notebook = formatted(jupytext.read(edited))
    old, new = code_cells(before), code_cells(notebook)
    is_same_code = [cell.source for cell in old] == [cell.source for cell in new]
    if is_same_code and edited == markdown and has_been_run(before) and not run_anyway:
        for cell, earlier in zip(new, old, strict=True):
            cell.update(outputs=earlier.outputs, execution_count=earlier.execution_count)
    else:
        run(notebook)
    minutes.write_into(notebook, name)
    notebook.metadata.pop("jupytext", None)
    notebook.metadata["language_info"] = {"name": "python"}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    for path in files(name):
        if path != edited and path.exists():
            keep_a_copy(path)
    nbformat.write(notebook, saved)
    markdown.write_text(as_markdown(notebook), "utf-8", newline="\n")


def keep_a_copy(path):
    """The older file of a pair may have been edited too, and nothing can tell us whether it was."""
    REPLACED.mkdir(exist_ok=True)
    shutil.copy2(path, REPLACED / f"{path.stem}-{path.stat().st_mtime_ns}{path.suffix}")


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def formatted(notebook):
    """As ruff wants it. Otherwise ruff would change the notebook, which would then look newer."""
    text = nbformat.writes(notebook)
    for action in (["check", "--quiet", "--select=I", "--fix"], ["format"]):
        command = [sys.executable, "-m", "ruff", *action, "--stdin-filename", FOLDER / "a.ipynb"]
        text = subprocess.check_output(command, input=text, encoding="utf-8")
    return nbformat.reads(text, 4)


def run(notebook):
    NotebookClient(
        notebook,
        extra_arguments=["--log-level=ERROR"],
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": FOLDER}},
    ).execute()
    for output in (output for cell in code_cells(notebook) for output in cell.outputs):
        if "text" in output:  # a warning, or %%writefile, names a temporary file
            text = re.sub(r"\S+\.py(?=:\d)", "<cell>", output["text"])
            output["text"] = re.sub(re.escape(gettempdir()) + r"/\w+", "<folder>", text)
        data = output.get("data", {})
        # Without a kernel a widget is an error message, so leave its picture to stand in.
        data.pop(WIDGET, None)
        if "image/png" in data:
            data.pop("text/html", None)  # the same picture again


def skeletons():
    """For the checker: the finished lines of each skeleton, which it must never suspect."""
    found = {}
    for name in names():
        for cell in code_cells(jupytext.read(edited_last(name))):
            if "exercise" in cell.metadata.get("tags", []) and (last := CHECK.search(cell.source)):
                lines = cell.source[: last.start()].splitlines()
                code = (line.partition("  #")[0].rstrip() for line in lines)
                found[last[1]] = [line for line in code if line and "..." not in line]
    return json.dumps(found, indent=1) + "\n"
