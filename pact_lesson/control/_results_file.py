"""The file of a resumable job: a line that names the format, and then one for each outcome."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Any

FORMAT, VERSION = "pact-results", 1
START = b'{"item": '  # of every outcome's line
Record = dict[str, Any]
FilePath = str | os.PathLike[str]
_encode = json.JSONEncoder(ensure_ascii=False).encode


def read(path: FilePath) -> Iterator[Record]:
    """Each outcome. A last line that a kill cut short is left out."""
    with open(path, "rb") as file:
        for _, record in _lines(file, path):
            if record:
                yield record


class Writer:
    """Adds to a file that no other job is using. Call `read` first."""

    def __init__(self, file: FileIO, path: FilePath) -> None:
        self._file, self._path = file, path
        self._size = 0  # up to the end of the last whole line

    def read(self) -> Iterator[Record]:
        """Each outcome. Only when all has turned out to be ours is the file's end put right."""
        last = b""
        with open(self._path, "rb") as file:
            for last, record in _lines(file, self._path):
                self._size += len(last)
                if record:
                    yield record
        if not self._size:
            self._file.truncate(0)
            self.add({"format": FORMAT, "version": VERSION})
        elif not last.endswith(b"\n"):
            self._write(b"\n")
        elif self._size < os.fstat(self._file.fileno()).st_size:
            self._file.truncate(self._size)

    def add(self, record: Record) -> None:
        # A lone surrogate, as in an odd file name, comes out as JSON's own escape for it.
        self._write(f"{_encode(record)}\n".encode(errors="backslashreplace"))

    def _write(self, line: bytes) -> None:
        """Straight to the system, so that a kill loses nothing."""
        written = 0
        try:
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError:  # the disk is full, say: half a line would spoil the next
            self._file.truncate(self._size)
            raise
        self._size += written


@contextmanager
def writing(path: FilePath) -> Iterator[Writer]:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "ab", buffering=0) as file:
        try:
            _lock(file)
        except (BlockingIOError, PermissionError):
            raise ValueError(f"Another job is using {path}. Let it end, or stop it.") from None
        try:
            yield Writer(file, path)
        finally:
            os.fsync(file.fileno())


def _lines(file: Iterable[bytes], path: FilePath) -> Iterator[tuple[bytes, Record | None]]:
    """Each whole line from the first that isn't blank, with its outcome if it has one."""
    blank, begun = b"", False
    for number, line in enumerate(file, start=1):
        if not line.strip():
            blank += line
            continue
        try:
            record = json.loads(line)
        except ValueError:
            record = None
        record = record if isinstance(record, dict) else {}
        if not begun:
            _check_header(record, path)
        elif "item" not in record or not record.keys() & {"result", "error"}:
            # After a power cut, the end of a file may be zeros.
            if not line.endswith(b"\n") and START.startswith(line.rstrip(b"\0")[: len(START)]):
                return
            raise ValueError(
                f"Line {number} of {path} is not an outcome. Correct or delete that line. "
                "The file has not been changed."
            )
        yield blank + line, record if begun else None
        blank, begun = b"", True


def _check_header(header: Record, path: FilePath) -> None:
    if header.get("format") != FORMAT:
        raise ValueError(f"{path} is not a file of results, so it was left alone. Name a new file.")
    if header.get("version") != VERSION:
        raise ValueError(
            f"{path} has format version {header.get('version')}, and this release reads "
            f"{VERSION}. Upgrade the library."
        )


def _lock(file: FileIO) -> None:
    """The system frees this lock when the process ends, however it ends."""
    if sys.platform == "win32":
        import msvcrt

        file.seek(2**31 - 2)  # nobody can read a locked byte there, so take one far past the end
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    elif sys.platform != "emscripten":  # a browser has no locks, and only one process
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
