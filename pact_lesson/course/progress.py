"""Which exercises an attendee has passed."""

from .outbox import report
from .store import AttendeeStore

PASSED = "passed-"  # the name of a pass's note is this, and the exercise's name


def record_verdict(notes: AttendeeStore, names: list[str], cause: str | None) -> None:
    """Keep a pass, and report the verdict. `names` are what the exercise may be called."""
    known = {name for lesson in notes.course() for name in lesson.exercises}
    # A pass is kept even if the outline lacks the exercise, as it may in a renamed notebook.
    for name in sorted(names, key=lambda name: name not in known)[:1]:
        if cause is None:
            notes.write(PASSED + name, "")
        report(notes, name, cause)


async def passed_exercises(notes: AttendeeStore) -> set[str]:
    return {name.removeprefix(PASSED) for name in await notes.read() if name.startswith(PASSED)}
