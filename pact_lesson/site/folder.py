"""Putting a site into a folder, where it replaces only what an earlier build put there."""

import shutil
from pathlib import Path

from .tools import BuildError

RECORD = ".pact-lesson-site"  # the files of the last build, one on each line


def check_folder(folder: Path) -> None:
    if not folder.exists() or (folder / RECORD).is_file():
        return
    if not folder.is_dir():
        raise BuildError(f"{folder} is a file. Name a new or empty folder.")
    if any(path.name != ".git" for path in folder.iterdir()):
        raise BuildError(f"{folder} has files that aren't a site's. Name a new or empty folder.")


def replace_site(folder: Path, built: Path) -> None:
    record = folder / RECORD
    old = set(record.read_text("utf-8").splitlines()) if record.exists() else set()
    new = _files(built)
    folder.mkdir(parents=True, exist_ok=True)
    # Written first, so that a build that is stopped half-way can be run again.
    record.write_text("\n".join(sorted(old | new)), "utf-8")
    for name in (old - new) & _files(folder):
        (folder / name).unlink()
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(built / name, folder / name)
    record.write_text("\n".join(sorted(new)), "utf-8")


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
