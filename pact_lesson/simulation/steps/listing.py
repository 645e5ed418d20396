"""The user's functions, gathered from their cells into one numbered listing."""

import ast
import linecache
import textwrap
import traceback
from collections.abc import Iterable
from functools import cache
from types import FrameType

from ..blame import is_installed, is_theirs


@cache
def is_shown(filename: str) -> bool:
    return is_theirs(filename) and not is_installed(filename)


class Listing:
    """A function is added when it is first met, so a line's number never changes."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.handlers: dict[int, str] = {}  # "except" or "finally", by the block's first line
        self._numbers: dict[tuple[str, int], int | None] = {}

    def number(self, filename: str, line: int | None) -> int | None:
        """None for a library's code, and for code whose source is not available."""
        if not line or not is_shown(filename):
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
        places = reversed(list(traceback.walk_tb(error.__traceback__)))
        lines = (self.number(frame.f_code.co_filename, line) for frame, line in places)
        return inner or next(filter(None, lines), None)

    def _add(self, filename: str, line: int) -> None:
        source = linecache.getlines(filename)
        if not (block := _block_around(line, "".join(source))):
            return
        if self.lines:
            self.lines.append("")
        span = _span(block)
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


def _block_around(line: int, source: str) -> ast.stmt | None:
    """The outermost `async def`, or else the innermost `def`, or else the statement."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # the file has changed since it was imported
        return None
    around = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and line in _span(node)]
    choices: list[ast.stmt] = [node for node in around if isinstance(node, ast.AsyncFunctionDef)]
    choices += [node for node in reversed(around) if isinstance(node, ast.FunctionDef)]
    return next(iter(choices + around[-1:]), None)


def _span(node: ast.stmt) -> range:
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    return range(first, (node.end_lineno or first) + 1)
