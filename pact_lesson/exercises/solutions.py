"""Our answer to an exercise, and the attendee's own, for the cells after it."""

import inspect
import linecache
from dataclasses import dataclass
from typing import Any

from ..course.store import attendee_store
from ..i18n import say
from ..simulation.inspection import files, functions
from ..simulation.runs.strategy import Strategy, name_of
from .lessons import find
from .parts import Exercise
from .plain_code import plain_code
from .running.answer_run import arguments_for

# Notebooks up to version 3 have our answers as cells, which begin with one of these.
PRINTED = ("# Solution (click", "# Our version (click", "# Solución (haz", "# Nuestra versión (haz")
USES_OURS = say("This uses our solution. When yours has passed, run this cell again.")
_passed: dict[Exercise, Strategy] = {}


@dataclass(frozen=True, repr=False)
class Solution:
    """A notebook shows it folded. Anywhere else, print it."""

    code: str

    def __str__(self) -> str:
        return self.code

    def __repr__(self) -> str:
        return str(say("Our solution. To see it, write `print(solution(...))`."))

    def _repr_markdown_(self) -> str:
        heading = say("Our solution (click to open)")
        return f"<details><summary>{heading}</summary>\n\n```python\n{self.code}```\n\n</details>"


def solution(name: str | Exercise) -> Solution:
    """Our answer to the exercise, as text."""
    return Solution(plain_code(find(name).solution))


def ours(name: str | Exercise) -> Strategy:
    """Our answer to the exercise, as a function."""
    answer = find(name).solution
    shown = name if isinstance(name, str) else name_of(answer).lstrip("_")
    return _with_our_signature(answer, answer, shown)


def yours(name: str | Exercise) -> Strategy:
    """The attendee's function if it has passed in this kernel, or else ours. It prints which."""
    exercise = find(name)
    if (theirs := _passed.get(exercise)) is None:
        print(USES_OURS)
        return ours(name)
    print(say("This uses your `{name}`, as it was when it last passed.", name=name_of(theirs)))
    return _with_our_signature(theirs, exercise.solution, name_of(theirs))


def _with_our_signature(function: Strategy, model: Strategy, name: str) -> Strategy:
    """An answer may rename its parameters, but `simulate` and the later cells go by our names."""
    signature = inspect.signature(model)

    async def answer(*args: Any, **options: Any) -> Any:
        given = signature.bind(*args, **options)
        given.apply_defaults()
        first, *others = given.arguments.items()
        positional, named = arguments_for(function, first[1], dict(others)) or (args, options)
        return await function(*positional, **named)

    answer.__name__ = answer.__qualname__ = name
    vars(answer).update(__signature__=signature, __wrapped__=function)
    return answer


def remember_pass(exercise: Exercise, function: Strategy) -> None:
    _passed[exercise] = function


def is_the_attendees(function: Strategy, exercise_names: list[str]) -> bool:
    """Whether a pass would be their own, and not that of an answer which the course gave them."""
    filename = functions.filename_of(function)
    if not files.is_users_file(filename) or linecache.getline(filename, 1).startswith(PRINTED):
        return False
    lessons = (each for each in attendee_store().course() if {*exercise_names} & {*each.exercises})
    return not any(name_of(function) in lesson.solutions for lesson in lessons)
