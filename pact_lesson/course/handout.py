"""An attendee's own copy of a course."""

import json
from pathlib import Path

from .files import Course, is_notebook, sources_of
from .outline import lesson_in
from .store import LANGUAGE, AttendeeStore


def hand_out(course: Course, folder: Path) -> tuple[list[str], list[str]]:
    """Copy the files that are missing. Return the names copied, and those that differ."""
    if folder.resolve().is_relative_to(course.folder.resolve()):
        raise ValueError(f"{folder} is inside the course. Name another folder with --dir.")
    lessons = {lesson.file: lesson for lesson in course.outline()}  # fails before any copying
    copied, different = [], []
    for name in course.files:
        contents, target = course.contents(name), folder / name
        if _create(target, contents):
            copied.append(name)
        elif not is_notebook(name):
            different += [name] * (target.read_bytes() != contents)
        else:
            try:
                theirs = json.loads(target.read_bytes())
                lessons[name] = lesson_in(name, theirs)  # an older copy may have other exercises
                different += [name] * (sources_of(theirs) != sources_of(json.loads(contents)))
            except (OSError, ValueError, LookupError, TypeError, AttributeError):
                different.append(name)
    AttendeeStore(folder).set_course(list(lessons.values()))
    AttendeeStore(folder).write(LANGUAGE, course.language)
    return copied, different


def _create(target: Path, contents: bytes) -> bool:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        # Mode "x" fails rather than overwrite, even if the file appeared just now.
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(contents)
    except BaseException:
        target.unlink()  # otherwise the next run would keep the half-written file
        raise
    return True
