"""How long a lesson takes, by a fixed rule. Run this file to see the counts behind each figure."""

import difflib
import re
from typing import NamedTuple

from pact_lesson.course.files import MINUTES, Course
from pact_lesson.course.outline import CHECK
from pact_lesson.course.selection import COURSES, DEFAULT, cells_in
from pact_lesson.exercises import solution

FOLD = re.compile(r"(?s)<details><summary>(.*?)</summary>(?:(?!<details>).)*?</details>")
CODE = re.compile(r"(?ms)^```\w*\n(.*?)^```$")
ROW = re.compile(
    r"(?m)^(?P<start>\| (?:`(?P<name>\w+)`|(?:(?P<course>talk|short) )?"
    r"(?P<first>\d\d)(?:-(?P<last>\d\d))?) \| )\d+ \|"
)
LONG_IMPORT = re.compile(r"(?m)^from \S+ import \([^)]*\)")
# These lines are in every lesson, and nobody studies them.
ROUTINE = re.compile(r"""(import|from) \w|(check|solution)\(["']""")


class Counts(NamedTuple):
    words: int = 0  # that are in sight while every fold is closed
    lines_to_read: int = 0
    pictures: int = 0
    exercises: int = 0
    lines_to_write: int = 0
    projects: int = 0

    @property
    def minutes(self):
        reading = self.words / 100 + self.lines_to_read / 8 + 1.5 * self.pictures
        return round(reading + 2 * self.exercises + self.lines_to_write + 60 * self.projects)


def total(counts):
    return Counts(*map(sum, zip(*counts, strict=True)))


def of_cells(cells):
    return total(map(of_cell, cells))


def of_cell(cell):
    source = "".join(cell["source"])
    if cell["cell_type"] == "markdown":
        text = in_sight(source)
        words = [word for word in CODE.sub("", text).split() if re.search(r"\w", word)]
        return Counts(len(words), len(lines_of("".join(CODE.findall(text)))))
    read = sum(not ROUTINE.match(line) for line in lines_of(LONG_IMPORT.sub("", source)))
    if "check_job(" in source:
        return Counts(0, read, projects=1)
    has_image = any("image/png" in output.get("data", {}) for output in cell["outputs"])
    if exercise := CHECK.search(source):
        return Counts(0, read, has_image, 1, len(lines_to_write(source, exercise[1])))
    return Counts(0, read, has_image or "step_through(" in source)


def in_sight(markdown):
    """Of a fold, only its summary. Folds may be inside each other, so the innermost go first."""
    while (start := markdown.rfind("<details>")) >= 0:
        fold = FOLD.match(markdown, start)
        markdown = f"{markdown[:start]} {fold[1]} {markdown[fold.end() :]}"
    return markdown


def lines_of(code):
    return [line for line in code.splitlines() if line.strip()]


def lines_to_write(skeleton, exercise):
    """The lines of our answer that its skeleton lacks. The function's name doesn't matter."""
    given = [line.partition("  #")[0].strip() for line in lines_of(skeleton)]
    wanted = [line.strip() for line in lines_of(solution(exercise).code)[1:]]
    new = [line[2:] for line in difflib.ndiff(given, wanted) if line.startswith("+ ")]
    return new or ["a repair that only removes or moves a line"]


def in_course(course, notebook):
    return of_cells(cells_in(course, notebook["cells"]))


def write_into(notebook, name):
    """Put a lesson's minutes in its header and its first cell. Other pages have no minutes."""
    settings = notebook["metadata"].get("pact_lesson", {})
    if "minutes" not in settings:
        return
    usual = settings["minutes"] = in_course(DEFAULT, notebook).minutes
    courses = (course for course, files in COURSES.items() if name.startswith(files))
    each = {course: in_course(course, notebook).minutes for course in courses}
    settings.pop("minutes_in", None)
    if others := {course: minutes for course, minutes in each.items() if minutes != usual}:
        settings["minutes_in"] = others
    first = notebook["cells"][0]
    first["source"] = MINUTES.sub(rf"\g<1>{usual}\g<3>", first["source"])


def in_the_guide(text):
    """In a table, a row that begins with a course, an elective or lessons has their minutes next.

    Lessons are written as `07` or `00-04`, and as `short 07-09` in another course.
    """
    outlines = {course: Course(selection=course).outline() for course in COURSES}

    def corrected(row):
        course, first, last = row["course"] or DEFAULT, row["first"], row["last"] or row["first"]
        if row["name"] in COURSES:
            course, first, last = row["name"], "00", "99"
        lessons = [
            lesson
            for lesson in outlines[course]
            if (first and first <= lesson.file[:2] <= last)
            or lesson.file == f"elective_{row['name']}.ipynb"
        ]
        return f"{row['start']}{sum(each.minutes for each in lessons)} |" if lessons else row[0]

    return ROW.sub(corrected, text)


def main():
    print("words, lines to read, pictures, exercises, lines to write, projects, and minutes")
    for name in COURSES:
        course = Course(selection=name)
        core = [lesson.file for lesson in course.outline() if lesson.is_core]
        rows = {file: of_cells(course.notebook(file)["cells"]) for file in core}
        for label, counts in {**rows, f"The course {name}": total(rows.values())}.items():
            print(f"{label:24}", *(f"{each:5}" for each in (*counts, counts.minutes)))
        print()


if __name__ == "__main__":
    main()
