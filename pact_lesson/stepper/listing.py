"""The user's functions, gathered from their cells into one numbered listing."""

import ast
import linecache
import textwrap
from collections.abc import Iterable
from types import FrameType

from ..simulation.inspection.files import is_users_file
from ..simulation.inspection.frames import in_traceback
from ..simulation.inspection.source import Place, first_line


class Listing:
    """A function is added when it is first met, so a line's number never changes."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.handlers: dict[int, str] = {}  # "except" or "finally", by the block's first line
        self._numbers: dict[tuple[str, int], int | None] = {}

    def number(self, filename: str, line: int | None) -> int | None:
        """None for a library's code, and for code whose source is not available."""
        if not line or not is_users_file(filename):
            return None
        if (filename, line) not in self._numbers:
            self._add(filename, line)
        return self._numbers.setdefault((filename, line), None)

    def numbers(self, frames: Iterable[FrameType]) -> tuple[int, ...]:
        found = (self.number(frame.f_code.co_filename, frame.f_lineno) for frame in frames)
        return tuple(dict.fromkeys(filter(None, found)))

    def blame(self, error: BaseException) -> int | None:
        """The innermost of the user's lines that the error came through."""
        inner = self.blame(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else None
        lines = (self.number(*place) for place in reversed(in_traceback(error)))
        return inner or next(filter(None, lines), None)

    def _add(self, filename: str, line: int) -> None:
        source = linecache.getlines(filename)
        if not (block := _block_around(Place(filename, line))):
            return
        if self.lines:
            self.lines.append("")
        span = range(first_line(block), (block.end_lineno or line) + 1)
        shift = len(self.lines) + 1 - span.start
        text = textwrap.dedent("".join(source[span.start - 1 : span.stop - 1]))
        self.lines += text.removesuffix("\n").split("\n")
        for each in span:
            self._numbers.setdefault((filename, each), each + shift)
        for node in ast.walk(block):
            if isinstance(node, ast.ExceptHandler):
                self.handlers[node.body[0].lineno + shift] = "except"
            elif isinstance(node, ast.Try | ast.TryStar) and node.finalbody:
                self.handlers[node.finalbody[0].lineno + shift] = "finally"


def _block_around(place: Place) -> ast.stmt | None:
    """The outermost `async def`, or else the innermost `def`, or else the statement."""
    around = place.statements()
    choices: list[ast.stmt] = [node for node in around if isinstance(node, ast.AsyncFunctionDef)]
    choices += [node for node in reversed(around) if isinstance(node, ast.FunctionDef)]
    return next(iter(choices + around[-1:]), None)
