"""The user's own code: its lines, and its syntax where Python still has the text."""

import ast
import linecache
from functools import lru_cache
from typing import NamedTuple

from ...i18n import Message, say
from ..garbage import no_garbage_collection

Function = ast.FunctionDef | ast.AsyncFunctionDef
Loop = ast.For | ast.AsyncFor | ast.While


class Place(NamedTuple):
    filename: str
    line: int

    def statements(self) -> list[ast.stmt]:
        """The statements that cover this line, from the outermost."""
        return [
            node
            for node in nodes_of(self.filename)
            if isinstance(node, ast.stmt)
            and first_line(node) <= self.line <= (node.end_lineno or 0)
        ]

    def names_read(self) -> list[str]:
        names = (
            n for n in nodes_of(self.filename) if isinstance(n, ast.Name) and n.lineno == self.line
        )
        return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Load)))

    def code(self) -> str:
        """With its indentation, and without a comment."""
        return linecache.getline(self.filename, self.line).partition("  #")[0].rstrip()

    def quote(self) -> Message:
        """Without the file's name, which in a notebook is a number that keeps changing."""
        names = [node.name for node in self.statements() if isinstance(node, Function)]
        code = linecache.getline(self.filename, self.line).strip()
        if not names:
            return say("line {line}: {code}", line=self.line, code=code)
        return quoted(names[-1], self.line, code)


def first_line(node: ast.stmt) -> int:
    """A function begins with its decorators."""
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])


def nodes_of(filename: str) -> list[ast.AST]:
    return _parse("".join(linecache.getlines(filename)))


@lru_cache(maxsize=32)
def _parse(text: str) -> list[ast.AST]:
    try:
        # A collection may find a forgotten coroutine, whose line we then look up. Python 3.11
        # fails if one `ast.parse` begins inside another.
        with no_garbage_collection():
            return list(ast.walk(ast.parse(text)))
    except SyntaxError:  # the file has been edited since it was run
        return []


def quoted(name: str, line: int | None, code: str | None) -> Message:
    return say("in {name}, line {line}: {code}", name=name, line=line, code=code)
