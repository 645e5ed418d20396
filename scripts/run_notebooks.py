"""Run notebooks and save their outputs, ready to commit: `run_notebooks.py [NOTEBOOK...]`."""

import re
import sys
from pathlib import Path
from tempfile import gettempdir

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def run(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata["language_info"] = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if "text" in output:  # a warning, or %%writefile, names a temporary file
                text = re.sub(r"\S+\.py(?=:\d)", "<cell>", output["text"])
                output["text"] = re.sub(re.escape(gettempdir()) + r"/\w+", "<folder>", text)
            data = output.get("data", {})
            # Without a kernel a widget is an error message, so leave its picture to stand in.
            data.pop("application/vnd.jupyter.widget-view+json", None)
            if "image/png" in data:
                data.pop("text/html", None)  # the same picture again
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(NOTEBOOKS.glob("*.ipynb"))):
        print(path.name, flush=True)
        run(path)
