"""The built-in courses, which are selections from the same lessons."""

from typing import Any

DEFAULT = "default"
_PAGES = ("start", "glossary", "instructor", "room")
# The beginnings of the names of each course's files.
COURSES = {
    DEFAULT: ("",),
    "talk": (*_PAGES, "00", "01", "02", "03", "04", "05", "06"),
    "short": (*_PAGES, "practice_api", "summary", "00", "01", "07", "08", "09", "10", "11", "12"),
}
_TAGS = {f"in-{course}" for course in COURSES}


def cells_in(course: str, cells: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A cell with a tag such as `in-short` is shown only in the courses that its tags name."""

    def is_shown(cell: dict[str, Any]) -> bool:
        tags = _TAGS.intersection(cell["metadata"].get("tags", []))
        return not tags or f"in-{course}" in tags

    return list(filter(is_shown, cells))
