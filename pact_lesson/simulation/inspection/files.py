"""Whose code a file holds."""

import traceback
from functools import cache
from pathlib import Path

_NOT_THEIRS = (str(Path(__file__).parents[2]), "<frozen")
_PYTHON = str(Path(traceback.__file__).parent)


def is_installed(filename: str) -> bool:
    return "site-packages" in filename or "dist-packages" in filename


def is_outside_us_and_python(filename: str) -> bool:
    """Whether the file is outside this package and the standard library."""
    in_python = filename.startswith(_PYTHON) and not is_installed(filename)
    return not (in_python or filename.startswith(_NOT_THEIRS))


@cache
def is_users_file(filename: str) -> bool:
    """Whether the user has written it: it is not ours, Python's or an installed package's."""
    return is_outside_us_and_python(filename) and not is_installed(filename)
