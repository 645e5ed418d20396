"""One file for each lesson. An exercise is named by the variable that holds it there.

Attendees read the answers, without their annotations and leading underscores. So write them as the
lesson would, with no comments, and use only names that the lesson's notebook has.
"""

import difflib
import json
import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from ..parts import Exercise

SKELETONS = Path(__file__).with_name("skeletons.json")  # scripts/update.py writes it


@cache
def catalog() -> dict[str, Exercise]:
    lessons = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return {
        name: value
        for lesson in lessons
        for name, value in vars(lesson).items()
        if isinstance(value, Exercise)
    }


def find(name: str | Exercise) -> Exercise:
    if isinstance(name, Exercise):
        return name
    if not isinstance(name, str):
        raise TypeError('The name of the exercise comes first, in quotes: check("name", function)')
    if name not in (known := catalog()):
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(known)}."
        raise ValueError(f"There is no exercise called {name!r}. {hint}")
    return known[name]


@cache
def skeleton_lines(exercise: Exercise) -> frozenset[str]:
    """The finished lines that the notebook gives to the attendee, with their indentation."""
    by_name = json.loads(SKELETONS.read_bytes()).items()
    return frozenset(line for name, lines in by_name if find(name) is exercise for line in lines)
