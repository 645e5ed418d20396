"""A cell that can't run in a browser is shown on the site as text, with its saved output."""

import re
from typing import Any

from ..course.files import Notebook
from ..i18n import say

TAG = "needs-sockets"


def for_the_site(notebook: Notebook) -> Notebook:
    cells = [_to_read(c) if TAG in c["metadata"].get("tags", []) else c for c in notebook["cells"]]
    return {**notebook, "cells": cells}


def _to_read(cell: dict[str, Any]) -> dict[str, Any]:
    note = say("A browser cannot run this cell. On a computer, it gave this output:")
    parts = [_fenced(cell["source"], "python"), f"*{note}*"] if cell["outputs"] else []
    pictures: dict[str, Any] = {}
    for output in cell["outputs"]:
        data = output.get("data", {})
        text = "".join(output.get("text") or data.get("text/plain", ""))
        if "image/png" in data:
            pictures[name := f"{len(pictures)}.png"] = {"image/png": data["image/png"]}
            alt = re.sub(r"[][<>]", "", text)
            parts.append(f"![{alt}](attachment:{name})")
        else:
            parts.append(_fenced(text, "text"))
    source = "\n\n".join(parts or [_fenced(cell["source"], "python")])
    kept = {key: cell[key] for key in cell.keys() & {"id"}}
    return kept | {
        "cell_type": "markdown",
        "metadata": {},
        "source": source,
        "attachments": pictures,
    }


def _fenced(text: str, kind: str) -> str:
    return f"~~~~{kind}\n{text.rstrip()}\n~~~~"
