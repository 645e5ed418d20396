"""Which exercises an attendee has passed."""

from .outbox import report
from .store import AttendeeStore

PASSED = "passed-"  # the name of a pass's note is this, and the exercise's name


def record_verdict(
    notes: AttendeeStore, exercise: str | None, function: str, cause: str | None
) -> None:
    """Keep the attendee's own pass, and report their verdict. Printed solutions don't count."""
    if (name := _own_exercise(notes, exercise, function)) is None:
        return
    if cause is None:
        notes.write(PASSED + name, "")
    report(notes, name, cause)


async def passed_exercises(notes: AttendeeStore) -> set[str]:
    return {name.removeprefix(PASSED) for name in await notes.read() if name.startswith(PASSED)}


def _own_exercise(notes: AttendeeStore, exercise: str | None, function: str) -> str | None:
    """The exercise's name, or None if the function is a printed solution.

    `check` isn't told the name of an instructor's exercise, so that is known by its function.
    """
    course = notes.course()
    if any(function in lesson.solutions for lesson in course if exercise in lesson.exercises):
        return None
    by_function = {own: name for lesson in course for name, own in lesson.exercises.items()}
    return exercise or by_function.get(function)
