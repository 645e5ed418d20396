"""Attendees keep their notebooks. `v1` holds the code cells of 0.1.0's, and so on."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.released


@pytest.mark.parametrize(
    "path",
    sorted(Path(__file__).parent.glob("v*/*.ipynb")),
    ids=lambda p: f"{p.parent.name}-{p.stem}",
)
def test_a_released_notebook_runs_and_its_solutions_pass(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in notebook.cells:
        printed = "".join(output.get("text", "") for output in cell.outputs)
        assert "Traceback" not in printed
        if "solution" not in cell.metadata.get("tags", []):
            continue
        if path.parent.name == "v1" and 'check("who_failed"' in cell.source:
            # This solution overlooks errors of other classes. The changelog has the upgrade step.
            assert "the error is not a `ServiceError`" in printed
            assert "line 4: return [index" in printed
        else:
            assert "passed all" in printed
