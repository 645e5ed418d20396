"""A course, which is a folder of notebooks and helper files."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from ..i18n import catalogue
from ..i18n.prose import reworded
from .markdown import is_lesson, read_lesson
from .outline import START, Lesson, lesson_in
from .selection import COURSES, DEFAULT, cells_in

PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package; a checkout has them beside it.
NOTEBOOKS = (
    PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
)
FIRST = "00_setup.ipynb"
LINK = re.compile(r"\[([^\]]*)\]\(([^):#]+\.ipynb)(?:#[^)]*)?\)")
NUMBERS = re.compile(r"\b[Nn]otebooks? (\d+(?:(?:, | and | to )\d+)*)")
MINUTES = re.compile(r"(?m)^(\*\*[^*\d]+)(\d+)([^*\d]+\*\*)$")  # "**About 20 minutes.**"
Notebook = dict[str, Any]


@dataclass(frozen=True)
class Course:
    folder: Path = NOTEBOOKS
    language: str = "en"
    selection: str = DEFAULT  # the name of a built-in course

    @classmethod
    def named(cls, name: str, language: str = "en") -> "Course":
        """The course in this folder, or else the built-in one of this name."""
        folder = Path(os.path.expanduser(name))
        if name in COURSES and not folder.is_dir():
            return cls(NOTEBOOKS, language, name)
        return cls(folder, language)

    @property
    def name(self) -> str:
        """What `named` needs, from any working directory."""
        return self.selection if self.folder == NOTEBOOKS else str(self.folder.resolve())

    @cached_property
    def files(self) -> dict[str, Path]:
        """By their names in the course. Hidden files, such as `.env`, are no part of it.

        A lesson in Markdown has the name of the notebook that it becomes.
        """
        paths = {path.relative_to(self.folder): path for path in self.folder.rglob("*")}
        files = {
            name.as_posix(): path
            for name, path in paths.items()
            if path.is_file()
            and path.name.startswith(COURSES[self.selection])
            and not any(part.startswith((".", "__pycache__")) for part in name.parts)
        }
        for name, path in list(files.items()):
            if is_lesson(path):
                # Our own notebooks are kept equal to their Markdown, and are quicker to read.
                source = path.with_suffix(".ipynb") if self.folder == NOTEBOOKS else path
                files[name.removesuffix(".md") + ".ipynb"] = source
                del files[name]
        if not any(map(is_notebook, files)):
            raise ValueError(
                f"{self.folder} is not a course: it is not a folder with notebooks. "
                f"The built-in courses are {', '.join(COURSES)}."
            )
        return dict(sorted({START: NOTEBOOKS / START, **files}.items()))

    def notebook(self, name: str) -> Notebook:
        """With its saved outputs, and without links to notebooks that the course leaves out."""

        def checked(link: re.Match[str]) -> str:
            if not self._has(name, link):
                return link[1]
            return link[0].replace(f"]({link[2]}", f"]({self._target(name, link)}")

        translation = catalogue(self.language, "notebooks")
        notebook = self._in_english(name)
        with _as_a_notebook(self.files[name]):
            for cell in notebook["cells"]:
                cell["source"] = reworded(cell, translation.gettext)
                if cell["cell_type"] == "markdown":
                    cell["source"] = LINK.sub(checked, self._without_dead_entries(name, cell))
            _set_the_minutes(notebook, self.selection)
            if self.language != "en":
                _set_the_language(notebook, self.language)
            # The site tells by this that a saved copy was made from an earlier text.
            edition = hashlib.sha256(json.dumps(sources_of(notebook)).encode()).hexdigest()[:12]
            notebook["metadata"].setdefault("pact_lesson", {})["edition"] = edition
        return notebook

    def _in_english(self, name: str) -> Notebook:
        from_markdown = read_lesson(path) if (path := self.files[name]).suffix == ".md" else None
        with _as_a_notebook(path):
            notebook: Notebook = from_markdown or json.loads(path.read_bytes())
            notebook["cells"] = cells_in(self.selection, notebook["cells"])
        return notebook

    def _target(self, name: str, link: re.Match[str]) -> str:
        """Our start page links to the first lesson, whichever that is in this course."""
        if name == START and link[2] == FIRST:
            return quote(next(filter(is_notebook, self.files)))
        return link[2]

    def _has(self, name: str, link: re.Match[str]) -> bool:
        target = PurePosixPath(name).parent / unquote(self._target(name, link))
        return str(target) in self.files or ".." in target.parts

    def _without_dead_entries(self, name: str, cell: dict[str, Any]) -> str:
        """A cell with the tag `index`, as in the glossary, only lists where things are taught."""
        source = "".join(cell["source"])
        if "index" not in cell["metadata"].get("tags", []):
            return source
        return LINK.sub(lambda link: link[0] if self._has(name, link) else "", source)

    def dangling_references(self) -> dict[str, list[str]]:
        """For each notebook, the lessons that it links to or numbers, and that the course lacks."""
        numbers = {int(found[0]) for name in self.files if (found := re.match(r"\d+", name))}
        dangling = {}
        for name in filter(is_notebook, self.files):
            cells = (c for c in self._in_english(name)["cells"] if c["cell_type"] == "markdown")
            text = "\n".join(self._without_dead_entries(name, cell) for cell in cells)
            links = [link[2] for link in LINK.finditer(text) if not self._has(name, link)]
            named = re.findall(r"\d+", " ".join(NUMBERS.findall(text)))
            missing = [f"notebook {number}" for number in named if int(number) not in numbers]
            if links or missing:
                dangling[name] = list(dict.fromkeys([*links, *missing]))
        return dangling

    def outline(self) -> list[Lesson]:
        return [lesson_in(name, self.notebook(name)) for name in filter(is_notebook, self.files)]

    def contents(self, name: str) -> bytes:
        """What an attendee gets: for a notebook, that is without most of its outputs."""
        return written(self.notebook(name)) if is_notebook(name) else self.files[name].read_bytes()


@contextmanager
def _as_a_notebook(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{path} is not a notebook: {error!r}") from None


def _set_the_minutes(notebook: Notebook, selection: str) -> None:
    """A lesson takes longer in a course that shows its recap."""
    settings = notebook["metadata"].get("pact_lesson", {})
    if minutes := settings.pop("minutes_in", {}).get(selection):
        settings["minutes"], first = minutes, notebook["cells"][0]
        first["source"] = MINUTES.sub(rf"\g<1>{minutes}\g<3>", first["source"])


def _set_the_language(notebook: Notebook, language: str) -> None:
    """In its first cell of code, so that it holds wherever the notebook is opened."""
    lines = f'from pact_lesson import speak\nspeak("{language}")\n\n'
    for cell in [cell for cell in notebook["cells"] if cell["cell_type"] == "code"][:1]:
        # A folded cell shows its first line, which is a comment, and a magic has to come first.
        cell["source"] = re.sub(r"\A((?:#|%%).*\n)?", rf"\g<0>{lines}", cell["source"])
    for cell in notebook["cells"]:
        with suppress(KeyError, ValueError):
            cell["metadata"]["tags"].remove("keep-output")  # the saved picture is in English


def is_notebook(name: str) -> bool:
    return name.endswith(".ipynb")


def written(notebook: Notebook) -> bytes:
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            is_kept = "keep-output" in cell["metadata"].get("tags", [])
            cell.update(outputs=cell["outputs"] if is_kept else [], execution_count=None)
    notebook["metadata"].pop("widgets", None)
    return (json.dumps(notebook, indent=1) + "\n").encode()


def sources_of(notebook: Notebook) -> list[str]:
    return ["".join(cell["source"]) for cell in notebook["cells"]]
