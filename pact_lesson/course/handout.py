"""An attendee's own copy of a course."""

import hashlib
import json
from pathlib import Path

from .files import Course, is_notebook, sources_of
from .outline import lesson_in
from .store import LANGUAGE, AttendeeStore

COURSE, HANDED_OUT = "course", "handed-out"  # the names of notes


def hand_out(course: Course, folder: Path, renew: bool = False) -> tuple[list[str], list[str]]:
    """Copy the files that are missing. Return the names copied, and those that differ.

    With `renew`, a copy that is still byte for byte as it was handed out is replaced too.
    """
    if folder.resolve().is_relative_to(course.folder.resolve()):
        raise ValueError(f"{folder} is inside the course. Name another folder with --dir.")
    lessons = {lesson.file: lesson for lesson in course.outline()}  # fails before any copying
    store = AttendeeStore(folder)
    digests = set((store.peek(HANDED_OUT) or "").splitlines())
    copied, different = [], []
    for name in course.files:
        contents, target = course.contents(name), folder / name
        if renew and target.is_file():
            theirs = target.read_bytes()
            if theirs != contents and _digest(name, theirs) in digests:
                target.unlink()
        if _create(target, contents):
            copied.append(name)
            digests.add(_digest(name, contents))
        elif not is_notebook(name):
            different += [name] * (target.read_bytes() != contents)
        else:
            try:
                copy = json.loads(target.read_bytes())
                lessons[name] = lesson_in(name, copy)  # an older copy may have other exercises
                different += [name] * (sources_of(copy) != sources_of(json.loads(contents)))
            except (OSError, ValueError, LookupError, TypeError, AttributeError):
                different.append(name)
    store.set_course(list(lessons.values()))
    store.write(LANGUAGE, course.language)
    store.write(COURSE, course.name)
    store.write(HANDED_OUT, "\n".join(sorted(digests)))
    return copied, different


def _digest(name: str, contents: bytes) -> str:
    return hashlib.sha256(name.encode(errors="replace") + contents).hexdigest()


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
