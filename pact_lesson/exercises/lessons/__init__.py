"""One file for each lesson. An exercise is named by the variable that holds it there."""

import pkgutil
from functools import cache
from importlib import import_module

from ..parts import Exercise


@cache
def catalog() -> dict[str, Exercise]:
    lessons = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return {
        name: value
        for lesson in lessons
        for name, value in vars(lesson).items()
        if isinstance(value, Exercise)
    }
