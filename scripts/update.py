"""Bring the notebooks, their outputs and minutes, and the catalogues up to date."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import catalogues
import lessons
import minutes

from pact_lesson.exercises.lessons import SKELETONS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--check", action="store_true", help="change nothing, and fail if anything is out of date")
    add(
        "--run",
        nargs="*",
        metavar="LESSON",
        help="also run these lessons, or all, after a change to the package. 07 names lesson 07",
    )
    add("--add-language", metavar="CODE", help="start empty catalogues, such as for fr")
    options = parser.parse_args()

    to_run = [] if options.run is None else chosen(options.run, parser)
    stale = []
    to_update = [name for name in lessons.names() if name in to_run or lessons.is_stale(name)]

    def write(path, text, name):
        if text != path.read_text("utf-8"):
            stale.append(name)
            if not options.check:
                path.write_text(text, "utf-8", newline="\n")
                print("Updated", name)

    # First, because the verdicts in a lesson's outputs depend on it.
    write(SKELETONS, lessons.skeletons(), SKELETONS.name)
    stale += to_update
    if not options.check:
        with ProcessPoolExecutor(2) as processes:
            for name in processes.map(update, to_update, [name in to_run for name in to_update]):
                print("Updated", name, flush=True)
        if options.add_language:
            catalogues.add_language(options.add_language)

    for path in sorted(lessons.FOLDER.parent.glob("docs/instructors*.md")):
        write(path, minutes.in_the_guide(path.read_text("utf-8")), path.name)
    for path in catalogues.paths():
        name, catalogue = f"{path.parent.name}/{path.name}", catalogues.merged(path)
        write(path, str(catalogue), name)
        if count := sum(not entry.translated() for entry in catalogue):
            print(f"{name}: {count} to translate. Until then, attendees see those in English.")
    if options.check and stale:
        sys.exit(f"Out of date: {', '.join(stale)}. Run scripts/update.py.")


def chosen(beginnings, parser):
    beginnings = tuple(Path(each).stem for each in beginnings) or ("",)
    for each in beginnings:
        if not any(name.startswith(each) for name in lessons.names()):
            parser.error(f"no lesson's name begins with {each!r}")
    return [name for name in lessons.names() if name.startswith(beginnings)]


def update(name, run_anyway):
    try:
        lessons.update(name, run_anyway)
    except Exception as error:  # such as a cell that raises
        sys.exit(f"Could not update {name}: {error}")
    return name


if __name__ == "__main__":
    main()
