"""The notebooks' exercise cells, run as a kernel runs them."""

import json
import re
from functools import cache
from typing import NamedTuple

from exercises.answers import run_cell
from helpers import NOTEBOOKS, ROOT

from pact_lesson.exercises import check, solution

LAST_LINE = re.compile(r'\n*check\("(\w+)", (\w+)\)\s*$')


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
        for line in re.findall(r"(?m)^\w+ = ours\(.*", source):
            run_cell(line, names)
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


def checked_cells(paths):
    return [
        Cell(path, *found.groups(), source[: found.start()] + "\n", tags)
        for path in paths
        for source, tags in code_cells(path)
        if (found := LAST_LINE.search(source))
    ]


def solution_cells():
    """As if the attendee had opened each fold, and pasted its code into a cell."""
    for path in NOTEBOOKS:
        for source, _ in code_cells(path):
            if found := re.fullmatch(r'solution\("(\w+)"\)', source):
                code = solution(found[1]).code
                yield Cell(path, found[1], re.search(r"def (\w+)", code)[1], code, [])


def tagged(tag):
    return {cell.exercise: cell for cell in CELLS if tag in cell.tags}


CELLS = checked_cells(NOTEBOOKS)
SKELETONS, REPAIRS = map(tagged, ("exercise", "repair"))
SOLUTIONS = {cell.exercise: cell for cell in solution_cells()}
RELEASED = checked_cells(sorted(ROOT.glob("tests/released/v*/*.ipynb")))
