"""Keeps the attendee's prints, Python's complaints and `exit()` from hiding the verdict."""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from unittest.mock import patch

from IPython.core.getipython import get_ipython

from ...i18n import say

LINES, WIDTH = 8, 120
MORE = say("(The rest is not shown.)")


class Printed(io.TextIOBase):
    """The first few lines that were written."""

    def __init__(self) -> None:
        self._text = ""

    def write(self, text: str) -> int:
        self._text += text[: 2 * LINES * WIDTH - len(self._text)]
        return len(text)

    def excerpt(self) -> str:
        lines = self._text.splitlines()
        kept = [line[:WIDTH] for line in lines[:LINES]]
        return "\n".join(kept + [str(MORE)] * (kept != lines))


@contextmanager
def quietly() -> Iterator[Printed]:
    printed, usual, shell = Printed(), sys.unraisablehook, get_ipython()
    with (
        redirect_stdout(printed),
        redirect_stderr(Printed()),
        warnings.catch_warnings(),
        # Under ipykernel, `exit()` raises nothing, and asks the shell to shut the kernel down.
        patch.object(shell, "ask_exit", sys.exit) if hasattr(shell, "ask_exit") else nullcontext(),
    ):
        warnings.simplefilter("ignore")
        sys.unraisablehook = lambda _: None  # from the coroutines of a run that was cut short
        try:
            yield printed
        finally:
            sys.unraisablehook = usual
