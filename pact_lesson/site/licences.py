"""The notice that has to go with the programs in a site."""

import builtins
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION


def add_licences(built: Path) -> None:
    python: Any = builtins.license
    python.MAXLINES = 10_000  # or its repr is only an invitation to call it
    notice = f"""\
This site contains the programs below, unchanged.

Pyodide {PYODIDE_VERSION}, in static/pyodide, is under the Mozilla Public License 2.0.
  The licence: https://mozilla.org/MPL/2.0/
  The source: https://github.com/pyodide/pyodide/tree/{PYODIDE_VERSION}

Each wheel in static/pyodide has its own licence inside it. Those of JupyterLite, JupyterLab and
their extensions are in the files named third-party-licenses.json.

CPython {PYODIDE_PYTHON_VERSION}, which Pyodide contains, is under the PSF License.
  Copyright (c) 2001 Python Software Foundation; All Rights Reserved
  The source: https://github.com/python/cpython

{python!r}
"""
    (built / "LICENCES.txt").write_text(notice, "utf-8")
