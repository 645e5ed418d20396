"""The outline of a course, read from its notebooks: the path, the electives and their exercises."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ..i18n import Message, say

START = "start.ipynb"
CHECK = re.compile(r"""(?m)^check\(["']?(\w+)["']?, (\w+)\)""")
PROJECT = re.compile(r"""(?m)^await check_job\((?:.*project=["'](points))?""")


class Lesson(NamedTuple):
    file: str
    title: str
    minutes: int | None
    exercises: dict[str, str]  # the name of each, and of the function that the attendee writes
    solutions: list[str]  # the names of the printed answers, whose passes are not the attendee's

    @property
    def is_core(self) -> bool:
        return self.file[0].isdigit()


def parts_of(course: list[Lesson]) -> tuple[tuple[Message, list[Lesson]], ...]:
    """The core, the electives and the other pages, each with its heading."""
    others = [lesson for lesson in course if not lesson.is_core]
    electives = [lesson for lesson in others if lesson.exercises or lesson.minutes]
    return (
        (say("The core, in this order"), [lesson for lesson in course if lesson.is_core]),
        (say("Electives, in any order"), electives),
        (say("To look things up"), [page for page in others if page not in electives]),
    )


def outline(notebooks: Iterable[Path]) -> list[Lesson]:
    return [lesson_in(path.name, json.loads(path.read_bytes())) for path in sorted(notebooks)]


def lesson_in(file: str, notebook: dict[str, Any]) -> Lesson:
    exercises: dict[str, str] = {}
    solutions, title = [], ""
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            title = title or "".join(re.findall(r"^# (.*)", source, re.MULTILINE)[:1])
            continue
        exercises |= {name or "job": "" for name in PROJECT.findall(source)}
        for name, function in CHECK.findall(source):
            if "solution" in cell["metadata"].get("tags", []):
                solutions.append(function)
            else:
                exercises[name] = function
    minutes = notebook["metadata"].get("pact_lesson", {}).get("minutes")
    return Lesson(file, title or file, minutes, exercises, solutions)
