"""The file of a resumable job: a line that names the format, and then one for each outcome."""

import json
import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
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

    def __init__(self, path: FilePath) -> None:
        self._path = Path(path).absolute()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self._open()
        self._size = 0  # up to the end of the last whole line
        self.was_changed = False  # by somebody else, so it may have lost outcomes

    def read(self) -> Iterator[Record]:
        """Yield each outcome. Repair a cut-off last line only after the rest has proved valid."""
        last, size = b"", 0
        with open(self._path, "rb") as file:
            for last, record in _lines(file, self._path):
                size += len(last)
                if record:
                    yield record
        self._size = self._file.truncate(size)
        if not size:
            self._write({"format": FORMAT, "version": VERSION})
        elif not last.endswith(b"\n"):
            self._size += self._file.write(b"\n")

    def add(self, record: Record) -> None:
        if not self._is_as_we_left_it():  # an editor saves by putting a new file in its place
            self.was_changed = True
            self._file.close()
            self._file = self._open()
            deque(self.read(), maxlen=0)
        self._write(record)

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                os.fsync(self._file.fileno())

    def _open(self) -> FileIO:
        file = FileIO(self._path, "a")
        try:
            _lock(file)
        except (BlockingIOError, PermissionError):
            file.close()
            raise ValueError(
                f"Another job is using {self._path}. Let it end, or stop it."
            ) from None
        self._identity = os.fstat(file.fileno())
        return file

    def _is_as_we_left_it(self) -> bool:
        try:
            now = self._path.stat()
        except FileNotFoundError:
            return False
        return os.path.samestat(now, self._identity) and now.st_size == self._size

    def _write(self, record: Record) -> None:
        """Write without buffering, so that killing the process loses nothing."""
        # A lone surrogate, as in an odd file name, comes out as JSON's own escape for it.
        line, written = f"{_encode(record)}\n".encode(errors="backslashreplace"), 0
        try:
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError:  # the disk is full, say: half a line would spoil the next
            self._file.truncate(self._size)
            raise
        self._size += written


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

        file.seek(2**31 - 2)  # Windows blocks reads of a locked byte, so lock one past the end
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    elif sys.platform != "emscripten":  # a browser has no locks, and only one process
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
