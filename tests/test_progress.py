"""What the start page shows, in a folder that the workshop was handed out to."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest
from exercises.answers import RIGHT, answer, changed
from exercises.printed import SOLUTIONS
from helpers import ROOT

from pact_lesson.course.files import Course
from pact_lesson.course.handout import hand_out
from pact_lesson.course.outline import Lesson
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
    assert SOLUTIONS["make_tea"].verdict().passed
    assert not changed("make_tea", "await ", "")
    assert (progress().passed, progress().next.file) == (set(), "00_setup.ipynb")
    assert all(map(own, ["make_tea", "in_order", "side_by_side"]))
    assert not changed("make_tea", "await ", "")
    hand_out(Course(), folder)
    assert progress().next.file == "01_gather.ipynb"
    assert "3 of 3 ✓" in progress()._repr_html_()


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
