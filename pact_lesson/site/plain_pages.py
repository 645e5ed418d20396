"""The pages to read: a first page, and a plain page for each notebook. They load no Python."""

import re
import shutil
from html import escape
from itertools import pairwise, product
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from ..control.batches import pact
from ..course.files import PACKAGE, Course, is_notebook
from ..course.outline import START, Lesson, parts_of
from ..i18n import language_code, say
from ..simulation.scenarios.delete_users import DeleteUsers
from ..simulation.simulate import simulate
from ..views import javascript, page
from ..views.live import scene_of, theme_payload
from .outputs import with_outputs

FOLDER = "read"
PARTS = Path(__file__).with_name("pages")
CONCURRENCIES, INTERVALS = range(1, 11), (0, 0.25, 0.5, 0.75, 1, 1.25)
LOCAL_NOTEBOOK = re.compile(r"""(?<=href=")([^":#]+)\.ipynb(?=[#"])""")
# JupyterLite reads this from the site's first page, whichever of its own pages is opened.
LITE_SETTINGS = (
    '<script id="jupyter-config-data" type="application/json" data-jupyter-lite-root=".">'
    "{}</script>"
)


def add_pages(built: Path, course: Course) -> None:
    outline = course.outline()
    _add_styles_and_scripts(built / FOLDER / "pact")
    exporter = HTMLExporter(template_name="basic", template_file=str(PARTS / "cells.html.j2"))
    notebooks = with_outputs(course)
    for name in course.files:
        target = built / FOLDER / _page_of(name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if is_notebook(name):
            cells, _ = exporter.from_notebook_node(notebooks[name])
            target.write_text(_lesson_page(name, cells, outline), "utf-8")
        else:  # such as a picture that a lesson shows
            shutil.copyfile(course.files[name], target)
    (built / "index.html").write_text(_first_page(outline), "utf-8")


def _page_of(name: str) -> str:
    return re.sub(r"\.ipynb$", ".html", name)


def _add_styles_and_scripts(folder: Path) -> None:
    folder.mkdir(parents=True)
    stepper = PACKAGE / "stepper" / "js"
    for entry in (
        javascript.FOLDER / "live_page.js",
        stepper / "steps_page.js",
        PARTS / "first.js",
    ):
        (folder / entry.name).write_text(javascript.module(entry), "utf-8")
    light, dark = (
        HtmlFormatter(style=name).get_token_style_defs(".highlight")
        for name in ("xcode", "github-dark")
    )
    files = (javascript.FOLDER / "live.css", stepper / "steps.css", PARTS / "page.css")
    styles = [
        page.STYLE,
        *map(javascript.source, files),
        f"@media (prefers-color-scheme: light) {{ {' '.join(light)} }}",
        f"@media (prefers-color-scheme: dark) {{ {' '.join(dark)} }}",
    ]
    (folder / "page.css").write_text("\n".join(styles), "utf-8")


def _document(title: object, root: str, scripts: list[str], body: str) -> str:
    """`root` is the way from this page to the site's own address."""
    ours = f"{root}{FOLDER}/pact"
    return (
        f'<!doctype html><html lang="{language_code()}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(str(title))}</title><link rel="icon" href="data:,">'
        f'<link rel="stylesheet" href="{ours}/page.css">'
        + "".join(f'<script type="module" src="{ours}/{name}"></script>' for name in scripts)
        + body
    )


def _link(root: str, lesson: Lesson, text: object = None) -> str:
    address = f"{root}{FOLDER}/{quote(_page_of(lesson.file))}"
    return f'<a href="{address}">{escape(str(text or lesson.title))}</a>'


def _run_button(root: str, name: str, text: object) -> str:
    return f'<a class="button" href="{root}lab/index.html?path={quote(name)}">{text}</a>'


def _contents(root: str, outline: list[Lesson]) -> str:
    def item(lesson: Lesson) -> str:
        minutes = say("{count} min", count=lesson.minutes) if lesson.minutes else ""
        return f"<li>{_link(root, lesson)} <small>{minutes}</small></li>"

    return "".join(
        f'<h2>{heading}</h2><ul class="contents">{"".join(map(item, lessons))}</ul>'
        for heading, lessons in parts_of(outline)
        if lessons
    )


def _lesson_page(name: str, cells: str, outline: list[Lesson]) -> str:
    root = "../" * (name.count("/") + 1)
    (lesson,) = (each for each in outline if each.file == name)
    core = [each for each in outline if each.is_core]
    before = "".join(_link(root, a, f"← {a.title}") for a, b in pairwise(core) if b is lesson)
    after = "".join(_link(root, b, f"{b.title} →") for a, b in pairwise(core) if a is lesson)
    cells = LOCAL_NOTEBOOK.sub(r"\1.html", cells)
    # A block that scrolls sideways must be within reach of the keyboard.
    cells = re.sub(r"<(pre|table)\b", r'<\1 tabindex="0"', cells)
    return _document(
        lesson.title,
        root,
        ["live_page.js", "steps_page.js"],
        f'<header><a href="{root}index.html">{say("All the lessons")}</a>'
        f"{_run_button(root, name, say('Run this in your browser'))}</header>"
        f"<main>{cells}</main><footer><span>{before}</span><span>{after}</span></footer>",
    )


def _first_page(outline: list[Lesson]) -> str:
    title = say("Many calls to a service that limits you")
    about = say(
        "This is a course for people who know Python, but not asyncio. You write a few lines at a "
        "time, see them drawn, and end with a job that you can trust at work."
    )
    task = say(
        "We want to delete 15 users, and the service accepts 5 calls in a second. We send the "
        "calls in groups, with a pause after each group. Can you delete everyone, and how quickly? "
        "Press Play to watch."
    )
    first = _link("", outline[0], say("Read the first lesson")).replace("<a ", '<a class="button" ')
    buttons = first + _run_button("", START, say("Run the course in your browser"))
    return _document(
        title,
        "",
        ["first.js"],
        f"{LITE_SETTINGS}<main><h1>{title}</h1><p>{about}</p><p>{buttons}</p><p>{task}</p>"
        f"{_sliders()}{_contents('', outline)}</main>",
    )


def _sliders() -> str:
    """Every position of the two sliders has its run ready, so moving one needs no Python."""
    api = DeleteUsers(15, quota=5, latency=(0.2, 0.4))
    scenes: list[Any] = [
        scene_of(
            [simulate(pact, api, concurrency=size, interval=wait, fail_fast=False)], None, None
        )
        for size, wait in product(CONCURRENCIES, INTERVALS)
    ]
    sliders = "".join(
        f'<label>{label} <input type="range" min="{values[0]}" max="{values[-1]}" '
        f'step="{values[1] - values[0]}" value="{start}"> <span></span></label>'
        for label, values, start in (
            (say("concurrency"), CONCURRENCIES, 5),
            (say("interval"), INTERVALS, 0),
        )
    )
    values = {
        "theme_payload": theme_payload(),
        "by": "task",
        "service": True,
        "scenes": scenes,
        "scene": scenes[0],
    }
    return f'<form id="sliders">{sliders}</form>{page.embedded("live", values)}'
