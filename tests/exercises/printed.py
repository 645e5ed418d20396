"""The notebooks' exercise cells, run as a kernel runs them."""

import itertools
import json
import linecache
import re
import sys
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple
from unittest import mock

from helpers import NOTEBOOKS, ROOT

from pact_lesson.exercises import check

LAST_LINE = re.compile(r'\n*check\("(\w+)", (\w+)\)\s*$')
_numbers = itertools.count()


def run_cell(source, names):
    """Python keeps the text of a cell, so `check` can quote it."""
    filename = f"<cell {next(_numbers)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    exec(compile(source, filename, "exec"), names)
    return names


def code_cells(path):
    return [
        ("".join(cell["source"]), cell["metadata"].get("tags", []))
        for cell in json.loads(path.read_bytes())["cells"]
        if cell["cell_type"] == "code"
    ]


@cache
def names_in(path):
    cells, names = code_cells(path), {}
    run_cell(next(source for source, _ in cells if "exercises import check" in source), names)
    for source, tags in cells:
        if "definition" in tags:
            run_cell(LAST_LINE.sub("", source), names)
    return names


class Cell(NamedTuple):
    path: object
    exercise: str
    function_name: str
    source: str  # without the check
    tags: list

    def function(self, source=None):
        return run_cell(source or self.source, dict(names_in(self.path)))[self.function_name]

    def verdict(self, source=None):
        return check(self.exercise, self.function(source))

    def changed(self, *pairs):
        """The verdict after replacing the first text with the second, the third with the fourth."""
        source = self.source
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in source
            source = source.replace(old, new)
        return self.verdict(source)


def checked_cells(paths):
    return [
        Cell(path, *found.groups(), source[: found.start()] + "\n", tags)
        for path in paths
        for source, tags in code_cells(path)
        if (found := LAST_LINE.search(source))
    ]


def tagged(tag):
    return {cell.exercise: cell for cell in CELLS if tag in cell.tags}


CELLS = checked_cells(NOTEBOOKS)
SOLUTIONS, SKELETONS, REPAIRS = map(tagged, ("solution", "exercise", "repair"))
RELEASED = checked_cells(sorted(ROOT.glob("tests/released/v*/*.ipynb")))


def answer(exercise, source):
    """The verdict on a cell that defines `f`, in the notebook of that exercise."""
    cell = SOLUTIONS[exercise]
    return cell._replace(function_name="f").verdict(source.lstrip("\n"))


def lines_shown(verdict):
    findings = (verdict.finding, verdict.hint, verdict.clue)
    return {place.line for finding in findings if finding for place in finding.places}


@contextmanager
def proofs():
    """A list that gets each edited function that a hint stands on."""
    module, repaired = sys.modules[check.__module__], []

    def prove(*arguments, usual=module.prove):
        if proof := usual(*arguments):
            repaired.append(proof.repaired)
        return proof

    with mock.patch.object(module, "prove", prove):
        yield repaired


def without_hints():
    """The search for a hint takes most of a verdict's time."""
    return mock.patch.object(sys.modules[check.__module__], "prove", lambda *_: None)
