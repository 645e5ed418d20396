"""What the start page shows, in a folder that the workshop was handed out to."""

import asyncio
import json
import os
import shutil
from pathlib import Path

import nbformat
import pytest
from exercises.answers import RIGHT, answer, changed, run_cell
from exercises.printed import RELEASED, SOLUTIONS
from helpers import ROOT
from nbformat import v4

import pact_lesson
from pact_lesson.course.files import Course
from pact_lesson.course.handout import hand_out
from pact_lesson.course.outline import Lesson
from pact_lesson.exercises import check, ours
from pact_lesson.views import my_progress
from pact_lesson.views.start_page import StartPage


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def progress():
    return asyncio.run(my_progress())


def own(name):
    return answer(name, RIGHT[name])


def test_only_the_attendees_own_passes_count_and_they_outlast_a_new_hand_out(folder):
    hand_out(Course(), folder)
    assert check("make_tea", ours("make_tea"))
    assert check("pool", pact_lesson.pool)
    assert not changed("make_tea", "await ", "")
    assert (progress().passed, progress().next.file) == (set(), "00_setup.ipynb")
    assert all(map(own, ["make_tea", "in_order", "side_by_side", "in_the_background"]))
    assert not changed("make_tea", "await ", "")
    hand_out(Course(), folder)
    assert progress().next.file == "01_gather.ipynb"
    assert "4 of 4 ✓" in progress()._repr_html_()


def test_a_pass_counts_whatever_the_function_is_called(folder):
    hand_out(Course(), folder)
    assert SOLUTIONS["pool"].function_name == "pool"
    assert SOLUTIONS["pool"].verdict()
    assert progress().passed == {"pool"}


@pytest.mark.parametrize("version", ["v1", "v2", "v3"])
def test_the_printed_solutions_of_a_released_notebook_earn_no_pass(folder, version):
    """Also where the outline isn't made from the attendee's own copies, as on the site."""
    hand_out(Course(), folder)
    printed = [c for c in RELEASED if "solution" in c.tags and c.path.parent.name == version]
    assert sum(cell.verdict().passed for cell in printed[:12]) >= 11
    assert progress().passed == set()


OWN_EXERCISES = """
from pact_lesson import DeleteUsers, pool, series
from pact_lesson.exercises import check, exercise
first = exercise(series, [DeleteUsers(3)])
second = exercise(pool, [DeleteUsers(3)], concurrency=3)
async def renamed(tasks, concurrency):
    return await pool(tasks, concurrency)
assert check(second, renamed)
"""


def test_an_instructors_exercise_is_known_by_its_variable_and_not_by_its_function(folder):
    (course := folder / "course").mkdir()
    stubs = ["check(first, answer)", "check(second, answer)"]
    nbformat.write(v4.new_notebook(cells=[*map(v4.new_code_cell, stubs)]), course / "1.ipynb")
    hand_out(Course(course), folder / "mine")
    os.chdir(folder / "mine")
    run_cell(OWN_EXERCISES, {})
    assert progress().passed == {"second"}


def test_nothing_is_written_into_any_other_folder(folder):
    assert own("make_tea")
    assert list(folder.iterdir()) == []


def test_old_copies_stay_untouched_and_off_the_path(folder):
    shutil.copytree(ROOT / "tests/released/v2", folder, dirs_exist_ok=True)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    hand_out(Course(), folder)
    assert {path: path.read_bytes() for path in before} == before
    course = {lesson.file: lesson for lesson in progress().course}
    assert "13_your_own_job.ipynb" not in course
    assert "paced" in course["02_series.ipynb"].exercises  # their copy's, which they can pass


def test_notes_of_version_1_are_read(folder):
    notes = Path(".pact-lesson/notes-1")
    notes.mkdir(parents=True)
    (notes / "passed-a").touch()
    lesson = {
        "file": "1.ipynb",
        "title": "",
        "minutes": 5,
        "exercises": {"a": "a"},
        "solutions": [],
    }
    (notes.parent / "course.json").write_text(json.dumps([lesson]))
    assert (progress().passed, progress().next) == ({"a"}, None)


def test_a_title_stays_text():
    html = StartPage([Lesson('1"<b>.ipynb', "<i>x", None, {"a": "a"}, [])], set())._repr_html_()
    assert "<i>" not in html
    assert "<b>" not in html
