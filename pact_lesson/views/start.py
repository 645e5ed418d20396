"""The start page: the path through the course, what is passed, and what is next."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from IPython.display import display

from ..course import START, Lesson, outline
from ..progress import notes
from ..reporting import MEMBERSHIP, Membership
from ..words import say


async def my_progress() -> "Progress":
    """The course that was handed out to this folder, or else the notebooks that are in it."""
    course = notes().course() or outline(Path().glob("*.ipynb"))
    return Progress([lesson for lesson in course if lesson.file != START], await notes().passed())


def show_help_link() -> None:
    """For an attendee who has joined a room."""
    if room := Membership.read(notes().peek(MEMBERSHIP)):
        words = say("help-link", "Ask the instructor for help")
        link = f'<a href="{escape(room.help_link)}" target="_blank" rel="noopener">{words}</a>'
        display({"text/html": link, "text/plain": room.help_link}, raw=True)


@dataclass(frozen=True, repr=False)
class Progress:
    course: list[Lesson]
    passed: set[str]

    @property
    def next(self) -> Lesson | None:
        """The first lesson of the core that has an exercise left."""
        left = (each for each in self.course if each.exercises.keys() - self.passed)
        return next((lesson for lesson in left if lesson.is_core), None)

    def _headline(self, name: str) -> str:
        if self.next is None:
            return str(say("start-finished", "You have passed the whole core."))
        return str(say("start-next", "Next: {lesson}", lesson=name))

    def __repr__(self) -> str:
        return self._headline(self.next.title if self.next else "")

    def _repr_html_(self) -> str:
        core = [lesson for lesson in self.course if lesson.is_core]
        others = [lesson for lesson in self.course if not lesson.is_core]
        electives = [lesson for lesson in others if lesson.exercises or lesson.minutes]
        pages = "".join(f"<li>{_link(page)}</li>" for page in others if page not in electives)
        parts = (
            (say("start-core", "The core, in this order"), self._table(core)),
            (say("start-electives", "Electives, in any order"), self._table(electives)),
            (say("start-pages", "To look things up"), pages and f"<ul>{pages}</ul>"),
        )
        headline = self._headline(_link(self.next) if self.next else "")
        body = "".join(f"<h2>{heading}</h2>{content}" for heading, content in parts if content)
        return f'<div class="mathjax_ignore"><p><strong>{headline}</strong></p>{body}</div>'

    def _table(self, lessons: list[Lesson]) -> str:
        headings = (
            say("start-lesson", "Lesson"),
            say("start-minutes", "Minutes"),
            say("start-exercises", "Exercises passed"),
        )
        rows = [_row("th", *headings)]
        for lesson in lessons:
            done, total = len(lesson.exercises.keys() & self.passed), len(lesson.exercises)
            score = say("start-score", "{done} of {total}", done=done, total=total) if total else ""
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
