"""An attendee's notes, such as what they have passed. They are kept beside the notebooks.

Format, version 1: `.pact-lesson/course.json` is the outline, which each hand-out writes anew.
`.pact-lesson/notes-1/` has a small file for each note, such as `passed-make_tea`. So any number
of kernels can write at once, and a damaged note spoils no other.
"""

import json
from contextlib import suppress
from pathlib import Path

from .outline import Lesson

FOLDER = ".pact-lesson"
LANGUAGE = "language"  # the name of a note
OUTLINE = f"{FOLDER}/course.json"


class AttendeeStore:
    """In a folder that the workshop wasn't handed out to, nothing is kept."""

    def __init__(self, folder: Path) -> None:
        self._outline = folder.absolute() / OUTLINE
        self.place = self._outline.with_name("notes-1")

    def set_course(self, lessons: list[Lesson]) -> None:
        self.place.mkdir(parents=True, exist_ok=True)
        self._outline.write_text(json.dumps([lesson._asdict() for lesson in lessons]))

    def course(self) -> list[Lesson]:
        try:
            return [Lesson(**lesson) for lesson in json.loads(self._outline.read_bytes())]
        except (OSError, ValueError):
            return []

    def write(self, name: str, text: str) -> None:
        with suppress(OSError):  # a verdict matters more than its note
            (self.place / name).write_text(text, "utf-8")

    def remove(self, name: str) -> None:
        (self.place / name).unlink(missing_ok=True)

    def peek(self, name: str) -> str | None:
        try:
            return (self.place / name).read_text("utf-8")
        except OSError:
            return None

    async def read(self) -> dict[str, str]:
        return {note.name: self.peek(note.name) or "" for note in self.place.glob("[!.]*")}

    async def fetch(self, path: Path) -> Path:
        """Where Python can read one of the attendee's files."""
        return path


replacement: AttendeeStore | None = None  # the site puts its own here


def attendee_store(folder: Path = Path()) -> AttendeeStore:
    return replacement or AttendeeStore(folder)
