"""Lessons that are written as Markdown, in the format of jupytext."""

import json
import re
from pathlib import Path
from typing import Any

# A lesson's header names its kernel, or jupytext. Any other Markdown file is a helper file.
HEADER = re.compile(rb"(?:\xef\xbb\xbf)?---\r?\n(?:.*\n)*?(?:jupyter|jupytext|kernelspec):")


def is_lesson(path: Path) -> bool:
    return path.suffix == ".md" and bool(HEADER.match(path.read_bytes()))


def read_lesson(path: Path) -> dict[str, Any]:
    """As a notebook. If there is one of the same name beside it, that gives the outputs."""
    import jupytext  # slow to import, and our own course has its notebooks ready

    try:
        notebook = jupytext.reads(path.read_text("utf-8-sig"), "md")
    except Exception as error:  # jupytext and its YAML parser raise many kinds
        raise ValueError(f"{path} can't be read as a lesson: {error}") from None
    if (paired := path.with_suffix(".ipynb")).exists():
        with_outputs = jupytext.read(paired)
        if _texts(with_outputs) != _texts(notebook):
            raise ValueError(
                f"{path.name} and {paired.name} in {path.parent} are the same lesson, but they "
                "differ. Delete the one that you have not edited."
            )
        notebook.cells = [
            {**saved, "metadata": cell.metadata}
            for cell, saved in zip(notebook.cells, with_outputs.cells, strict=True)
        ]
    else:
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"  # random ones would make each hand-out differ
    notebook.metadata.pop("jupytext", None)  # an attendee's copy is paired with nothing
    plain: dict[str, Any] = json.loads(json.dumps(notebook))
    return plain


def _texts(notebook: Any) -> list[str]:
    return [cell.source.strip() for cell in notebook.cells]
