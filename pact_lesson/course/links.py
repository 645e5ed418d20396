"""A link from a cell's output to a heading in one of the course's lessons."""

from urllib.parse import quote

from ..i18n import catalogue, language_code, languages
from .store import attendee_store


def link_to(lesson: str, heading: str) -> str | None:
    """As Markdown, or None if the attendee's course lacks the lesson. `heading` is in English."""
    file, course = f"{lesson}.ipynb", attendee_store().course()
    if course and file not in {each.file for each in course}:
        return None
    if language_code() in languages():
        heading = catalogue(language_code(), "notebooks").gettext(heading)
    words = heading.lstrip("# ")
    anchor = words.replace("`", "").replace(" ", "-")  # as JupyterLab names a heading
    return f"[{int(lesson[:2])}. {words}]({file}#{quote(anchor, safe=':')})"
