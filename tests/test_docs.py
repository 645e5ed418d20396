import re
import tomllib

import pytest
from exercises.answers import run_cell
from helpers import ROOT

PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.S)


def without_sentences(text):
    """A verdict keeps its cause and a timeout its seconds, but their words may change."""
    text = re.sub(r"(?s)(not yet \(.*?\)).*", r"\1", text)
    text = re.sub(r"    The first such item: .*\n", "", text)  # a line that reports have gained
    return re.sub(r"(?:No reply within|Timed out after) ([\d.]+ s)[^'\n]*", r"\1", text)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/reference.md",
        "docs/simulating.md",
        "docs/instructors.md",
        "docs/production.md",
        "docs/practice.md",
        "docs/testing.md",
        "tests/released/v1/examples.md",
        "tests/released/v2/examples.md",
        "tests/released/v3/examples.md",
    ],
)
def test_the_examples_print_what_the_page_says(page, capsys):
    examples, names = EXAMPLE.findall((ROOT / page).read_text(encoding="utf-8")), {}
    assert examples
    for source, printed in examples:
        run_cell(source, names)
        out = capsys.readouterr().out
        if "released" in page:
            out, printed = without_sentences(out), without_sentences(printed)
        assert out == printed


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_local_link_leads_somewhere():
    links = [
        (page.parent / (file or page.name), anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8"))
    ]
    assert links
    assert [file for file, _ in links if not file.exists()] == []
    assert [(file, at) for file, at in links if at and at not in anchors(file)] == []


@pytest.mark.translations
def test_the_spanish_guide_has_the_same_plans_and_minutes():
    english, spanish = (
        re.findall(r"(?m)^\| (?:[\w` -]+ \| \d+|[\d-]+) \|", path.read_text("utf-8"))
        for path in (ROOT / "docs/instructors.md", ROOT / "docs/instructors.es.md")
    )
    assert len(english) > 30
    assert spanish == english


def test_the_library_has_the_workshops_version():
    paths = ROOT / "pyproject.toml", ROOT / "library/pyproject.toml"
    workshop, library = (tomllib.loads(path.read_text("utf-8"))["project"] for path in paths)
    assert workshop["version"] == library["version"]
