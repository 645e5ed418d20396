"""The room's record, and what the board makes of it."""

import csv
import io
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest
from pseudo import english_in, pseudo_language

from pact_lesson.course.outline import Lesson
from pact_lesson.room import board
from pact_lesson.room.roster import Roster

COURSE = [
    Lesson("1.ipynb", "1", 5, {"a": "a", "b": "b"}, []),
    Lesson("2.ipynb", "2", 5, {"c": "c"}, []),
]


@pytest.fixture
def roster(tmp_path):
    with closing(Roster(tmp_path / "room.jsonl")) as roster:
        yield roster


def test_a_file_of_version_1_opens_whole_also_after_a_line_was_cut_short(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("room_v1.jsonl"), tmp_path))
    path.write_bytes(path.read_bytes() + b'{"kind": "rep')
    for name in ("first", "second"):
        with closing(Roster(path)) as roster:
            who = roster.attendees["s"]
            assert (roster.code, who.name, who.passed) == ("ABCDEF", "Attendee ñ", {"make_tea"})
            assert (who.stuck_since, who.hand_since) == (1798700060, 1798700100)
            assert roster.scores[0].wasted == 900
            assert roster.join(name, None).number == len(roster.attendees)
    assert len(roster.attendees) == 3


@pytest.mark.parametrize(
    "text", ["my notes", '{"a": 1}\n', '{"format": "pact-room", "version": 2}\n']
)
def test_another_file_is_refused_and_left_alone(text, tmp_path):
    (path := tmp_path / "room.jsonl").write_text(text)
    with pytest.raises(ValueError, match="not a room's file"):
        Roster(path)
    assert path.read_text() == text


def test_who_is_where_and_stuck_and_the_commonest_mistake(roster, monkeypatch):
    people = [roster.join(name, None) for name in "wxyz"]
    start = time.time()
    reports = [(0, "a", "crash")] * 9 + [
        (1, "b", "lost task"),
        (2, "b", "lost task"),
        (3, "c", None),
    ]
    for number, (who, exercise, cause) in enumerate(reports):
        monkeypatch.setattr(time, "time", lambda number=number: start + 20 * number)
        for _ in range(2):  # a report that is sent again counts once
            roster.report(people[who], str(number), exercise, cause)
    roster.set_hand(people[3], True)
    monkeypatch.setattr(time, "time", lambda: start + 240)
    shown = board.of_the_class(roster, COURSE, with_names=True)
    assert shown["lessons"][1:] == [["1", "3", "3"], ["2", "1", "0"]]
    assert ("lost task, in b (2" in shown["commonest"], "12." in shown["headline"]) == (True, True)
    assert [(row[0], row[4]) for row in shown["people"][1:3]] == [("z", ""), ("w", "4 min")]
    with pseudo_language():
        shown = board.of_the_class(roster, COURSE, with_names=False)
        assert not english_in(str([*board.WORDS.values(), *shown.values()]))


def test_the_projectors_view_has_no_names(roster):
    roster.set_hand(roster.join("Somebody", None), True)
    assert "Somebody" not in str(board.of_the_class(roster, COURSE, with_names=False))


def test_two_of_one_name_are_told_apart(roster):
    assert [roster.join("x", None).name for _ in range(3)] == ["x", "x (2)", "x (3)"]


@pytest.mark.parametrize("name", ["=1+1", "@x", "-2", 'a;=B1,"c"', "ñ"])
def test_a_name_stays_text_in_a_spreadsheet(roster, name):
    roster.report(roster.join(name, None), "1", "+a", None)
    text = roster.as_csv().decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text)))[1][0].replace("'", "") == name
    for separator in ",;":
        cells = list(csv.reader(io.StringIO(text), delimiter=separator))[1]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_a_whole_last_line_without_its_newline_is_kept(tmp_path):
    text = Path(__file__).with_name("room_v1.jsonl").read_bytes()
    (path := tmp_path / "room.jsonl").write_bytes(text.rstrip())
    with closing(Roster(path)) as roster:
        roster.join("next", None)
    assert path.read_bytes().startswith(text)
    with closing(Roster(path)) as roster:
        assert (len(roster.attendees), len(roster.scores)) == (2, 1)
