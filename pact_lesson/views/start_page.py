"""The start page: the path through the course, what is passed, and what is next."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from ..course.outline import START, Lesson, outline, parts_of
from ..course.progress import passed_exercises
from ..course.store import attendee_store
from ..i18n import say


async def my_progress() -> "StartPage":
    """The course that was handed out to this folder, or else the notebooks that are in it."""
    course = attendee_store().course() or outline(Path().glob("*.ipynb"))
    return StartPage(
        [lesson for lesson in course if lesson.file != START],
        await passed_exercises(attendee_store()),
    )


@dataclass(frozen=True, repr=False)
class StartPage:
    course: list[Lesson]
    passed: set[str]

    @property
    def next(self) -> Lesson | None:
        """The first lesson of the core that has an exercise left."""
        left = (each for each in self.course if each.exercises.keys() - self.passed)
        return next((lesson for lesson in left if lesson.is_core), None)

    def _headline(self, name: str) -> str:
        if self.next is None:
            return str(say("You have passed the whole core."))
        return str(say("Next: {lesson}", lesson=name))

    def __repr__(self) -> str:
        return self._headline(self.next.title if self.next else "")

    def _repr_html_(self) -> str:
        *to_do, (last_heading, pages) = parts_of(self.course)
        items = "".join(f"<li>{_link(page)}</li>" for page in pages)
        parts = [(heading, self._table(lessons)) for heading, lessons in to_do]
        parts.append((last_heading, items and f"<ul>{items}</ul>"))
        headline = self._headline(_link(self.next) if self.next else "")
        body = "".join(f"<h2>{heading}</h2>{content}" for heading, content in parts if content)
        return f'<div class="mathjax_ignore"><p><strong>{headline}</strong></p>{body}</div>'

    def _table(self, lessons: list[Lesson]) -> str:
        headings = (
            say("Lesson"),
            say("Minutes"),
            say("Exercises passed"),
        )
        rows = [_row("th", *headings)]
        for lesson in lessons:
            done, total = len(lesson.exercises.keys() & self.passed), len(lesson.exercises)
            score = say("{done} of {total}", done=done, total=total) if total else ""
            tick = " ✓" if done == total > 0 else ""
            rows.append(
                _row("td", _link(lesson), escape(str(lesson.minutes or "")), f"{score}{tick}")
            )
        style = "margin-left: 0; font-size: inherit"
        return f'<table style="{style}">{"".join(rows)}</table>' if lessons else ""


def _row(tag: str, *cells: object) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{c}</{tag}>' for c in cells) + "</tr>"


def _link(lesson: Lesson) -> str:
    return f'<a href="{quote(lesson.file)}">{escape(lesson.title)}</a>'
