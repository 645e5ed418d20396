"""Who is in the room, and what they have reported. Every change is a line in a file.

Format, version 1: JSON Lines. The first line has the format, the room's code and the instructor's
token. Each other line is an event, whose `kind` is one of the methods `_on_...` below.
"""

import csv
import io
import json
import os
import secrets
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from ..control._lock import lock, unlock
from .game import Score

FORMAT = {"format": "pact-room", "version": 1}
LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # without I and O, which look like digits
MOST_REPORTS = 5000  # of one attendee. Beyond that, only their first pass of an exercise is kept


@dataclass
class VerdictReport:
    time: float
    exercise: str
    cause: str | None


@dataclass
class Attendee:
    number: int
    secret: str
    hand: str
    name: str
    reports: dict[str, VerdictReport] = field(default_factory=dict)  # by id, in order
    passed: set[str] = field(default_factory=set)
    latest: VerdictReport | None = None
    stuck_since: float | None = None  # the first failure of the exercise that they are at
    hand_since: float | None = None
    has_left: bool = False  # their reports stay in the record


class Roster:
    def __init__(self, path: Path) -> None:
        self.attendees: dict[str, Attendee] = {}  # by secret
        self.scores: list[Score] = []
        path.parent.mkdir(parents=True, exist_ok=True)
        # Only its owner may read the file, since it has the secrets.
        self._file = io.FileIO(path, "a+", opener=partial(os.open, mode=0o600))
        try:
            if not lock(self._file):
                raise ValueError(f"Another room is using {path.parent}. Stop it, or use --dir.")
            self._read(path)
        except BaseException:
            self.close()
            raise

    def _read(self, path: Path) -> None:
        self._file.seek(0)
        *lines, cut_short = self._file.readall().split(b"\n")
        if lacks_its_end := _is_whole(cut_short):  # as some editors save a file
            lines, cut_short = [*lines, cut_short], b""
        if not (lines or cut_short):
            self.code = "".join(secrets.choice(LETTERS) for _ in range(6))
            self.token = secrets.token_urlsafe(16)
            return self._write({**FORMAT, "code": self.code, "token": self.token})
        try:
            first, *events = (json.loads(line) for line in lines if line.strip())
            if not FORMAT.items() <= first.items():
                raise ValueError
            self.code, self.token = first["code"], first["token"]
            for event in events:
                self._apply(event)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ValueError(f"{path} is not a room's file that this version can read") from None
        self._file.truncate(self._file.tell() - len(cut_short))  # its sender will repeat it
        self._file.write(b"\n" * lacks_its_end)

    def close(self) -> None:
        unlock(self._file)
        self._file.close()

    def _write(self, line: dict[str, Any]) -> None:
        self._file.write(json.dumps(line).encode() + b"\n")

    def _add(self, kind: str, **event: Any) -> None:
        self._write(event := {"kind": kind, **event})
        self._apply(event)

    def _apply(self, event: dict[str, Any]) -> None:
        getattr(self, f"_on_{event.pop('kind')}")(**event)

    def join(self, name: str, known: Attendee | None) -> Attendee:
        taken = {each.name for each in self.present if each is not known}
        names = (name, *(f"{name} ({n})" for n in range(2, len(taken) + 3)))
        secret = known.secret if known else secrets.token_urlsafe(16)
        hand = known.hand if known else secrets.token_urlsafe(16)
        self._add("join", secret=secret, hand=hand, name=next(n for n in names if n not in taken))
        return self.attendees[secret]

    def _on_join(self, secret: str, hand: str, name: str) -> None:
        new = Attendee(len(self.attendees) + 1, secret, hand, name)
        attendee = self.attendees.setdefault(secret, new)
        attendee.name, attendee.has_left = name, False

    @property
    def present(self) -> list[Attendee]:
        return [each for each in self.attendees.values() if not each.has_left]

    def leave(self, who: Attendee) -> None:
        self._add("leave", who=who.secret)

    def _on_leave(self, who: str) -> None:
        self.attendees[who].has_left, self.attendees[who].hand_since = True, None

    def report(
        self, who: Attendee, id: str, exercise: str, cause: str | None, age: float = 0
    ) -> None:
        """`age` is how many seconds ago the check was made."""
        is_news = cause is None and exercise not in who.passed and len(who.passed) < MOST_REPORTS
        if id not in who.reports and (len(who.reports) < MOST_REPORTS or is_news):
            self._add("report", who=who.secret, id=id, at=time.time() - age, what=[exercise, cause])

    def _on_report(self, who: str, id: str, at: float, what: list[Any]) -> None:
        attendee = self.attendees[who]
        report = attendee.reports[id] = VerdictReport(at, *what)
        if report.cause is None:
            attendee.passed.add(report.exercise)
            attendee.stuck_since = None
        elif not (attendee.stuck_since and attendee.latest and attendee.latest.exercise == what[0]):
            attendee.stuck_since = at
        attendee.latest = report

    def set_hand(self, who: Attendee, up: bool) -> None:
        if up != (who.hand_since is not None):
            self._add("hand", who=who.secret, since=time.time() if up else None)

    def _on_hand(self, who: str, since: float | None) -> None:
        self.attendees[who].hand_since = since

    def add_score(self, score: Score) -> None:
        self._add("score", **score._asdict())

    def _on_score(self, **score: Any) -> None:
        self.scores.append(Score(**score))

    def as_csv(self) -> bytes:
        table = csv.writer(text := io.StringIO())
        table.writerow(["name", "time", "exercise", "passed", "cause"])
        for each in self.attendees.values():
            for report in each.reports.values():
                when = datetime.fromtimestamp(report.time, UTC).isoformat(timespec="seconds")
                row = [each.name, when, report.exercise, str(not report.cause), report.cause or ""]
                table.writerow(map(_as_text, row))
            if not each.reports:
                table.writerow([_as_text(each.name)])
        return text.getvalue().encode("utf-8-sig")  # with the mark, Excel reads the accents


def _is_whole(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError:
        return False


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula. Some split cells at `;`."""
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(("=", "+", "-", "@")) else part
        for part in cell.split(";")
    )
