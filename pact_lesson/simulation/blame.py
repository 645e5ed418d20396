"""Which line of the user's own code an error came from."""

import traceback
from pathlib import Path

from ..control.errors import described
from ..words import Text, say

_NOT_THEIRS = (str(Path(__file__).parents[1]), "<frozen")
_PYTHON = str(Path(traceback.__file__).parent)


def is_installed(filename: str) -> bool:
    return "site-packages" in filename or "dist-packages" in filename


def is_theirs(filename: str) -> bool:
    """Whether the file is outside this package and the standard library."""
    in_python = filename.startswith(_PYTHON) and not is_installed(filename)
    return not (in_python or filename.startswith(_NOT_THEIRS))


def quoted(name: str, line: int | None, code: str | None) -> Text:
    return say("quote", "in {name}, line {line}: {code}", name=name, line=line, code=code)


def their_lines(error: BaseException) -> list[Text]:
    """The user's part of the traceback, without paths. Installed libraries aren't theirs either."""
    return [
        quoted(frame.name, frame.lineno, frame.line)
        for frame in traceback.extract_tb(error.__traceback__)
        if is_theirs(frame.filename) and not is_installed(frame.filename)
    ]


def readable(text: str) -> str:
    """Escape the stray characters of a non-UTF-8 file name, which can't be drawn or sent."""
    return text.encode(errors="backslashreplace").decode()


def explain(error: BaseException) -> str:
    where = "".join(f" ({line})" for line in their_lines(error)[-1:])
    return readable(described(error) + where)
