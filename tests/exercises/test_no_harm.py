"""The search for a hint runs code that nobody has read, so it must leave the user's data alone."""

import pytest
from exercises.answers import run_cell, without_hints
from exercises.printed import SOLUTIONS

from pact_lesson.exercises import check
from pact_lesson.exercises.repair.copies import NotPlain, plain_copy

WRONG = """
async def f(tasks):
    {}
    return [task() for task in tasks]
"""
HOLDERS = """
import dataclasses, functools, sqlite3, sys, types
from pathlib import Path

file, log = Path(path), sys.__stdout__
space = types.SimpleNamespace(file=file)
nested = {"files": [file]}
read = open

def helper():
    Path(path).touch()

@functools.cache
def cached():
    return file.read_text()

class Settings:
    def __init__(self, source):
        self.source = source

class Noisy(Exception):
    def __init__(self):
        file.touch()

settings, store = Settings(file), Settings(sqlite3.connect(":memory:"))
"""


@pytest.mark.parametrize(
    "way_out",
    [
        "open(path, 'a').close()",
        "read(path).close()",
        "__import__('os').stat(path)",
        "from pathlib import Path as P; P(path).touch()",
        "Path(path).touch()",
        "log.write('')",
        "helper()",
        "cached()",
        "Noisy()",
        "space.file.read_text()",
        "nested['files'][0].read_text()",
        "settings.source.read_text()",
        "store.source.execute('select 1')",
    ],
)
def test_no_edit_is_run_of_a_function_that_can_reach_files(way_out, tmp_path):
    (path := tmp_path / "notes").write_text("mine")
    names = run_cell(HOLDERS, {"path": str(path), "__name__": "__main__"})
    assert check("one_by_one", run_cell(WRONG.format(way_out), names)["f"]).hint is None
    assert check("one_by_one", run_cell(WRONG.format("pass"), names)["f"]).hint
    assert path.read_text() == "mine"
    names["store"].source.close()


EARLIER_CELL = """
import collections, contextlib, functools

log = []
by_name, groups = {"a": log}, collections.defaultdict(list, a=log)
add, bound = log.append, functools.partial(log.append, 1)

def note():
    log.append(1)

def with_default(where=log):
    where.append(1)

def make(where):
    return lambda: where.append(1)

@contextlib.contextmanager
def noting():
    log.append(1)
    yield

closure, note.entries = make(log), log
"""


@pytest.mark.parametrize(
    "line",
    [
        "log.append(1)",
        "note()",
        "by_name['a'].append(1)",
        "groups['a'].append(1)",
        "add(1)",
        "bound()",
        "with_default()",
        "closure()",
        "note.entries.append(1)",
        "with noting(): pass",
    ],
)
def test_edits_change_only_copies_of_the_attendees_data(line):
    def entries_and_hint():
        names = run_cell(WRONG.format(line), run_cell(EARLIER_CELL, {"__name__": "__main__"}))
        hint = check("one_by_one", names["f"]).hint
        return len(names["log"]), hint

    with without_hints():
        without_a_search, _ = entries_and_hint()
    entries, hint = entries_and_hint()
    assert (entries, hint.id) == (without_a_search, "hint-await")


def test_an_edit_that_removes_a_variable_does_not_reach_a_global_of_that_name():
    source = """
results = ["mine"]
async def f(tasks):
    results = []
    for task in tasks:
        results.append(await task())
    return None if tasks else 3.5
"""
    names = run_cell(source, {"__name__": "__main__"})
    assert not check("one_by_one", names["f"])
    assert names["results"] == ["mine"]


def test_the_helpers_that_a_lesson_gives_do_not_rule_out_a_hint():
    def can_be_copied(cell):
        try:
            return bool(plain_copy(cell.function()))
        except NotPlain:
            return False

    without = [name for name, cell in SOLUTIONS.items() if not can_be_copied(cell)]
    assert without == ["with_statuses"]  # it makes a real client
