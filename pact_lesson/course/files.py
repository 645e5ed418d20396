"""A course, which is a folder of notebooks and helper files."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from ..i18n import catalogue
from ..i18n.prose import reworded
from .markdown import is_lesson, read_lesson
from .outline import START, Lesson, lesson_in

PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package; a checkout has them beside it.
NOTEBOOKS = (
    PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
)
LINK = re.compile(r"\[([^\]]*)\]\(([^):#]+\.ipynb)(?:#[^)]*)?\)")
Notebook = dict[str, Any]


@dataclass(frozen=True)
class Course:
    folder: Path = NOTEBOOKS
    language: str = "en"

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
            and not any(part.startswith((".", "__pycache__")) for part in name.parts)
        }
        for name, path in list(files.items()):
            if is_lesson(path):
                # Our own notebooks are kept equal to their Markdown, and are quicker to read.
                source = path.with_suffix(".ipynb") if self.folder == NOTEBOOKS else path
                files[name.removesuffix(".md") + ".ipynb"] = source
                del files[name]
        if not any(map(is_notebook, files)):
            raise ValueError(f"{self.folder} is not a course: it is not a folder with notebooks.")
        return dict(sorted({START: NOTEBOOKS / START, **files}.items()))

    def notebook(self, name: str) -> Notebook:
        """With its saved outputs, and without links to notebooks that the course leaves out."""

        def checked(link: re.Match[str]) -> str:
            target = PurePosixPath(name).parent / unquote(link[2])
            return link[0] if str(target) in self.files or ".." in target.parts else link[1]

        translation = catalogue(self.language, "notebooks")
        from_markdown = read_lesson(path) if (path := self.files[name]).suffix == ".md" else None
        try:
            notebook: Notebook = from_markdown or json.loads(path.read_bytes())
            for cell in notebook["cells"]:
                cell["source"] = reworded(cell, translation.gettext)
                if cell["cell_type"] == "markdown":
                    cell["source"] = LINK.sub(checked, cell["source"])
            if self.language != "en":
                _set_the_language(notebook, self.language)
            # The site tells by this that a saved copy was made from an earlier text.
            edition = hashlib.sha256(json.dumps(sources_of(notebook)).encode()).hexdigest()[:12]
            notebook["metadata"].setdefault("pact_lesson", {})["edition"] = edition
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(f"{path} is not a notebook: {error!r}") from None
        return notebook

    def outline(self) -> list[Lesson]:
        return [lesson_in(name, self.notebook(name)) for name in filter(is_notebook, self.files)]

    def contents(self, name: str) -> bytes:
        """What an attendee gets: for a notebook, that is without its outputs."""
        return written(self.notebook(name)) if is_notebook(name) else self.files[name].read_bytes()


def _set_the_language(notebook: Notebook, language: str) -> None:
    """In its first cell of code, so that it holds wherever the notebook is opened."""
    lines = f'from pact_lesson import speak\nspeak("{language}")\n\n'
    for cell in [cell for cell in notebook["cells"] if cell["cell_type"] == "code"][:1]:
        # A folded cell shows its first line, which is a comment, and a magic has to come first.
        cell["source"] = re.sub(r"\A((?:#|%%).*\n)?", rf"\g<0>{lines}", cell["source"])


def is_notebook(name: str) -> bool:
    return name.endswith(".ipynb")


def written(notebook: Notebook) -> bytes:
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    notebook["metadata"].pop("widgets", None)
    return (json.dumps(notebook, indent=1) + "\n").encode()


def sources_of(notebook: Notebook) -> list[str]:
    return ["".join(cell["source"]) for cell in notebook["cells"]]
