"""Which of the attendee's lines are worth an edit, and in which order."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from ...simulation.inspection.source import Place
from ..lessons import skeleton_lines
from ..parts import Exercise
from ..plain_code import plain_code
from .code import Code, Edit
from .edits import LOOK
from .lines import THIS_LINE


class Suspects:
    def __init__(self, code: Code, exercise: Exercise, near: list[Place]) -> None:
        self._filename = code.filename
        self._near = {place.line for place in near if place.filename == code.filename}
        self._given = skeleton_lines(exercise)
        self._right: set[str] = set()
        with suppress(OSError, TypeError, SyntaxError):  # an instructor's may have no source
            self._right = {line.strip() for line in plain_code(exercise.solution).splitlines()}

    def in_order(self, *kinds: Iterable[Edit]) -> list[Edit]:
        allowed = filter(None, map(self._on_their_lines, chain(*kinds)))
        return sorted(allowed, key=lambda edit: (self._is_right(edit), self._distance(edit)))

    def is_pointed_to(self, edit: Edit) -> bool:
        """Whether its line raised the error, or made a coroutine that never ran."""
        return not self._near.isdisjoint(edit.lines)

    def _on_their_lines(self, edit: Edit) -> Edit | None:
        # An edit inside a line that our answer has too could only make up for another mistake.
        if edit.hint in (LOOK, THIS_LINE) and self._is_right(edit):
            return None
        lines = tuple(line for line in edit.lines if self._code(line) not in self._given)
        return edit._replace(lines=lines) if lines else None

    def _is_right(self, edit: Edit) -> bool:
        return all(self._code(line).strip() in self._right for line in edit.lines)

    def _distance(self, edit: Edit) -> int:
        return min((abs(line - near) for line in edit.lines for near in self._near), default=0)

    def _code(self, line: int) -> str:
        return Place(self._filename, line).code()
