"""Opening JupyterLab on an attendee's folder."""

import sys
from collections.abc import Sequence
from pathlib import Path

from .course import START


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
