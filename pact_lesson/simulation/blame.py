"""Which line of the user's own code an error came from."""

import traceback

from ..control.errors import described
from ..i18n import Message
from .inspection.files import is_users_file
from .inspection.source import quoted


def users_lines(error: BaseException) -> list[Message]:
    """The user's part of the traceback, without paths. Installed libraries aren't theirs either."""
    return [
        quoted(frame.name, frame.lineno, frame.line)
        for frame in traceback.extract_tb(error.__traceback__)
        if is_users_file(frame.filename)
    ]


def readable(text: str) -> str:
    """Escape the stray characters of a non-UTF-8 file name, which can't be drawn or sent."""
    return text.encode(errors="backslashreplace").decode()


def explain(error: BaseException) -> str:
    where = "".join(f" ({line})" for line in users_lines(error)[-1:])
    return readable(described(error) + where)
