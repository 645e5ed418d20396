"""What the attendee's variables held at one line, and which line gave it to them."""

import ast
import inspect
import traceback
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import NamedTuple

from .. import source
from ..source import Place
from ..words import described


class Held(NamedTuple):
    """An expression such as `task` or `file.chunks`, and its value."""

    node: ast.expr
    value: object
    place: Place

    @property
    def code(self) -> str:
        return ast.unparse(self.node)

    @property
    def parent(self) -> ast.AST:
        return next(source.around(self.node))

    @property
    def is_called(self) -> bool:
        return getattr(self.parent, "func", None) is self.node

    @property
    def is_function(self) -> bool:
        """From Python 3.14, `isroutine` alone is true of a partial too."""
        return inspect.isroutine(self.value) and not isinstance(self.value, partial)

    def told(self) -> str:
        return f"`{self.code}` is {described(self.value)}"

    def origin(self) -> Place | None:
        return self.place.of(name) if (name := source.binding(self.node)) else None


def in_frame(frame: FrameType, line: int) -> list[Held]:
    """Only what can be read without calling anything."""
    found: dict[str, Held] = {}
    for place in source.in_frames([(frame, line)]):
        names = {**frame.f_globals, **frame.f_locals}
        names |= {**_comprehension_variables(place, names), **frame.f_locals}
        for node in place.expressions():
            is_plain = not any(isinstance(n, ast.Call | ast.Await) for n in ast.walk(node))
            if is_plain and isinstance(getattr(node, "ctx", None), ast.Load):
                with suppress(Exception):  # it may be the very thing that failed
                    code = ast.unparse(node)
                    found.setdefault(code, Held(node, eval(code, names), place))
    return list(found.values())


def _comprehension_variables(place: Place, names: dict[str, object]) -> dict[str, object]:
    """From Python 3.12, a crash clears them. If all items have one type, the first will do."""
    found = {}
    for loop in (loop for node in place.expressions() for loop in getattr(node, "generators", ())):
        items = names.get(ast.unparse(loop.iter))
        if isinstance(items, list) and len(set(map(type, items))) == 1:
            found[ast.unparse(loop.target)] = items[0]
    return found


def at_crash(error: BaseException) -> list[Held]:
    """From each of their lines that the error went through, the innermost first."""
    frames = reversed(list(traceback.walk_tb(error.__traceback__)))
    return [held for frame, line in frames for held in in_frame(frame, line)]


def right_now() -> list[Held]:
    """From the innermost of their lines that is running."""
    return next(filter(None, (in_frame(*each) for each in source.stack())), [])
