"""`--course`: an instructor's own folder."""

import shutil

import nbformat
import pytest
from helpers import ROOT
from nbclient import NotebookClient

from pact_lesson import cli
from pact_lesson.course.files import Course, sources_of
from pact_lesson.course.store import AttendeeStore

HELPER = """
from pact_lesson import DeleteUsers, series
from pact_lesson.exercises import exercise
in_turn = exercise(series, [DeleteUsers(3)])
"""
ANSWER = """from helper import in_turn
from pact_lesson.exercises import check
async def mine(tasks):
    return [await task() for task in tasks]
check(in_turn, mine)"""


@pytest.fixture
def course(tmp_path):
    (folder := tmp_path / "course" / "data").mkdir(parents=True)
    for name in ("02_series.ipynb", "03_batches.ipynb"):
        shutil.copy(ROOT / "notebooks" / name, folder.parent)
    cells = [nbformat.v4.new_markdown_cell("# Ours"), nbformat.v4.new_code_cell(ANSWER)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder.parent / "01 ours.ipynb")
    for name, text in {
        "helper.py": HELPER,
        "data/ñ.csv": "a",
        ".env": "",
        "__pycache__/x": "",
    }.items():
        (folder.parent / name).parent.mkdir(exist_ok=True)
        (folder.parent / name).write_text(text)
    return folder.parent


def hand_out(course, folder):
    cli.main(["--course", str(course), "--dir", str(folder), "--copy-only"])


def test_it_hands_out_that_folder_alone_with_no_dead_link(course, tmp_path):
    hand_out(course, mine := tmp_path / "mine")
    names = {path.relative_to(mine).as_posix() for path in mine.rglob("*.*") if path.is_file()}
    assert names - {".pact-lesson/course.json"} == {
        *("start.ipynb", "01 ours.ipynb", "02_series.ipynb", "03_batches.ipynb"),
        *("helper.py", "data/ñ.csv"),
    }
    assert "](03_batches.ipynb)" in (mine / "02_series.ipynb").read_text()
    assert "04_throttling" not in (mine / "03_batches.ipynb").read_text()
    assert "That is the next notebook." in (mine / "03_batches.ipynb").read_text()


def test_the_start_page_follows_it_and_counts_the_instructors_own_exercise(course, tmp_path):
    hand_out(course, mine := tmp_path / "mine")
    notebook = nbformat.read(mine / "01 ours.ipynb", 4)
    notebook.cells += nbformat.read(mine / "start.ipynb", 4).cells
    NotebookClient(notebook, resources={"metadata": {"path": mine}}).execute()
    page = notebook.cells[-2].outputs[0].data["text/html"]
    assert (page.count("<tr>"), page.count("✓"), 'href="01%20ours.ipynb"' in page) == (4, 1, True)


def test_an_edited_helper_is_kept(course, tmp_path, capsys):
    hand_out(course, mine := tmp_path / "mine")
    (mine / "helper.py").write_text("mine")
    hand_out(course, mine)
    assert (mine / "helper.py").read_text() == "mine"
    assert "Kept your own helper.py." in capsys.readouterr().out


def test_a_bad_course_is_named_and_nothing_is_copied(course, tmp_path, capsys):
    for folder, cause in ((course / "mine", "inside the course"), (tmp_path / "mine", "9.ipynb")):
        with pytest.raises(SystemExit):
            hand_out(course, folder)
        assert (cause in capsys.readouterr().err, folder.exists()) == (True, False)
        (course / "9.ipynb").write_text("{")


LESSON = """---
jupyter:
  kernelspec: {display_name: Python 3, language: python, name: python3}
  pact_lesson: {minutes: 5}
---

# Año

On to [the batches](03_batches.ipynb).

```python tags=["exercise"]
check("one_by_one", mine)
```
"""


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_lesson_in_markdown_is_handed_out_as_a_notebook(course, tmp_path, capsys, encoding, end):
    (course / "04_mine.md").write_text(LESSON, encoding, newline=end)
    (course / "README.md").write_text("# Notes")
    for _ in range(2):
        hand_out(course, mine := tmp_path / "mine")
    assert "Kept your own" not in capsys.readouterr().out
    assert [path.name for path in mine.glob("*.md")] == ["README.md"]
    text, code = nbformat.read(mine / "04_mine.ipynb", 4).cells
    assert (text.source.splitlines()[0], code.metadata.tags) == ("# Año", ["exercise"])
    (lesson,) = (each for each in AttendeeStore(mine).course() if each.title == "Año")
    assert (lesson.minutes, lesson.exercises) == (5, {"one_by_one": "mine"})


def test_a_copy_of_our_folder_is_a_course_until_a_pair_of_files_differs(tmp_path, capsys):
    shutil.copytree(ROOT / "notebooks", course := tmp_path / "course")
    for name in ("00_setup.ipynb", "02_series.ipynb"):
        ours, theirs = Course().notebook(name), Course(course).notebook(name)
        assert sources_of(theirs) == sources_of(ours)
        assert any(cell.get("outputs") for cell in theirs["cells"])
    with (course / "02_series.md").open("a") as file:
        file.write("\nOne more sentence.\n")
    with pytest.raises(SystemExit):
        hand_out(course, tmp_path / "mine")
    assert "02_series.md and 02_series.ipynb" in capsys.readouterr().err


def test_references_to_lessons_that_are_left_out_are_reported(course, tmp_path, capsys):
    hand_out(course, tmp_path / "mine")
    assert capsys.readouterr().err.splitlines() == [
        "03_batches.ipynb refers to what this course lacks: 04_throttling.ipynb",
    ]
    (course / "02_series.ipynb").unlink()
    hand_out(course, tmp_path / "mine")
    assert "04_throttling.ipynb, notebook 2" in capsys.readouterr().err


def test_a_named_course_replaces_only_untouched_copies_and_is_remembered(tmp_path):
    def has_recap(name):
        return "in-short" in (tmp_path / name).read_text()

    cli.main(stock := ["--dir", str(tmp_path), "--copy-only"])
    edited = (tmp_path / "08_rate_limits.ipynb").read_bytes() + b" "
    (tmp_path / "08_rate_limits.ipynb").write_bytes(edited)
    assert not has_recap("07_worker_pool.ipynb")
    hand_out("short", tmp_path)
    assert has_recap("07_worker_pool.ipynb")
    assert (tmp_path / "08_rate_limits.ipynb").read_bytes() == edited
    assert "02_series" not in (tmp_path / "glossary.ipynb").read_text()
    cli.main(stock)
    assert "02_series.ipynb" not in [lesson.file for lesson in AttendeeStore(tmp_path).course()]


def test_a_folder_comes_before_a_built_in_course_of_its_name(course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "06_pact.ipynb" in Course.named("talk").files
    course.rename(tmp_path / "talk")
    assert "06_pact.ipynb" not in Course.named("talk").files


def test_the_start_page_is_handed_out_with_its_picture_and_a_link_to_the_first_lesson(course):
    assert b"image/png" in Course().contents("start.ipynb")
    assert b"](00_setup.ipynb)" in Course().contents("start.ipynb")
    assert b"](01%20ours.ipynb)" in Course(course).contents("start.ipynb")
    assert b"image/png" not in Course().contents("01_gather.ipynb")
