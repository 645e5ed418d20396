"""The file of a resumable job: a line that names the format, and then one for each outcome."""

import json
import os
import textwrap
from collections import deque
from collections.abc import Iterable, Iterator
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

from ._lock import lock, unlock
from ._values import from_json, key_of

FORMAT, VERSION = "pact-results", 2
STARTS = (b'{"item": ', b'{"format": ')  # every line that we write begins with one of these
Record = dict[str, Any]
FilePath = str | os.PathLike[str]
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Line(NamedTuple):
    number: int
    end: int  # where in the file the next line begins
    text: bytes
    record: Record  # an outcome has the key "item". Any other record is a header


def read(file: Iterable[bytes], path: FilePath) -> Iterator[Line]:
    """Each line that isn't blank. A last line that a kill cut short is left out."""
    end, has_begun = 0, False
    for number, text in enumerate(file, start=1):
        end += len(text)
        if not text.strip():
            continue
        # After a power cut, the end of a file may be zeros.
        may_be_cut = has_begun and not text.endswith(b"\n")
        written = text.rstrip(b"\0") if may_be_cut else text
        try:
            record = json.loads(written.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            if not (may_be_cut and error.reason == "unexpected end of data"):
                raise _not_utf_8(number, path) from None
            record = None
        except ValueError:
            record = None
        record = record if isinstance(record, dict) else {}
        if not has_begun or "format" in record:
            _check_header(record, path)
        elif "item" not in record or record.keys().isdisjoint(("result", "error", "unsaved")):
            if may_be_cut and any(start.startswith(written[: len(start)]) for start in STARTS):
                return
            raise ValueError(
                f"Line {number} of {path} is not an outcome. Correct or delete that line. "
                "The file has not been changed."
            )
        has_begun = True
        yield Line(number, end - len(text) + len(written), written, record)


class Writer:
    """Adds to a file that no other job is using. Go through `read` first."""

    def __init__(self, path: FilePath, job_version: Any) -> None:
        """`job_version` is the user's `version`, as JSON."""
        self._path, self._job_version = str(Path(path).absolute()), job_version
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        self._file = self._open()
        self._size = 0  # up to the end of the last whole line
        self.was_changed = False  # by somebody else, so it may have lost outcomes

    def read(self) -> Iterator[Record]:
        """Yield each outcome. The file is changed only after all of it has proved valid."""
        header = last = None
        has_results = False
        with open(self._path, "rb") as file:
            for last in read(file, self._path):
                if "item" in last.record:
                    has_results = has_results or "error" not in last.record
                    yield last.record
                else:
                    header = last
        if header and "job" in header.record and has_results:
            self._check_job_version(header)
        self._size = self._file.truncate(last.end if last else 0)
        if last and not last.text.endswith(b"\n"):
            self._size += self._file.write(b"\n")
        # The file only grows, so a later header takes the place of an earlier one.
        ours = {"format": FORMAT, "version": VERSION}
        if self._job_version is not None:
            ours["job"] = self._job_version
        if not header or header.record != ours:
            self._write(ours)
        # On some file systems, a file gets another identity when it is no longer empty.
        self._identity = os.fstat(self._file.fileno())

    def add(self, record: Record) -> None:
        if not self._is_as_we_left_it():  # an editor saves by putting a new file in its place
            self.was_changed = True
            self.close()
            self._file = self._open()
            deque(self.read(), maxlen=0)
        self._write(record)

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                os.fsync(self._file.fileno())
                unlock(self._file)

    def _check_job_version(self, header: Line) -> None:
        if key_of(header.record["job"]) != key_of(self._job_version):
            theirs, ours = (
                textwrap.shorten(repr(from_json(each)), 300)
                for each in (header.record["job"], self._job_version)
            )
            raise ValueError(
                f"{self._path} has the results of the version {theirs}, and this run has {ours}. "
                "To go on with that job, pass the same version. To start again, name a new file. "
                f'If the results are still good, delete "job" and its value from line '
                f"{header.number}. The file has not been changed."
            )

    def _open(self) -> FileIO:
        file = FileIO(self._path, "a")
        if not lock(file):
            file.close()
            raise ValueError(f"Another job is using {self._path}. Let it end, or stop it.")
        return file

    def _is_as_we_left_it(self) -> bool:
        try:
            now = os.stat(self._path)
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


def _not_utf_8(number: int, path: FilePath) -> ValueError:
    return ValueError(
        f"Line {number} of {path} is not UTF-8 text. If this is your file of results, a program "
        "has saved it in another encoding, such as UTF-16 or Windows-1252 (cp1252). Save it as "
        "UTF-8 again, and no work is lost. The file has not been changed."
    )


def _check_header(header: Record, path: FilePath) -> None:
    if header.get("format") != FORMAT:
        raise ValueError(f"{path} is not a file of results, so it was left alone. Name a new file.")
    if header.get("version") not in range(1, VERSION + 1):
        raise ValueError(
            f"{path} has format version {header.get('version')}, and this release reads up to "
            f"{VERSION}. Upgrade the library."
        )
