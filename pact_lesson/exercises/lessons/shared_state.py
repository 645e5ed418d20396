"""A variable that several workers use, across an `await`."""

import asyncio
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random

from ...control import pool
from ...i18n import Message, say, say_counted
from ...simulation.errors import ServiceError
from ..cases import SEVEN, durations, pick, random_cases, scripted
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import ALL_DONE, AT_ONCE, calls, limits, outcome
from ..running.loop import stop
from ..script import AnyTask, Script, Scripted, Tasks
from ..values import numbered

AMOUNTS = (1, 20, 300, 4000, 50_000, -7)  # the digits of a sum show which amounts are in it
LOG_IN, LIFETIME = 0.15, 2.0  # seconds


async def _add_up(tasks: Tasks) -> int:
    total = 0

    async def add(task: AnyTask) -> None:
        nonlocal total
        amount = await task()
        total += amount

    await asyncio.gather(*[add(task) for task in tasks])
    return total


def _sums() -> list[Case]:
    def make(dice: Random) -> Case:
        return scripted(Script(durations(dice, pick(dice, range(4, 12))), results=AMOUNTS))

    chosen = (SEVEN[:3], SEVEN[:1], (), (0, 0.2, 0, 0.1))
    return [*(scripted(Script(each, results=AMOUNTS)) for each in chosen), *random_cases(make, 4)]


add_up = exercise(_add_up, _sums(), rules=AT_ONCE)


@dataclass(frozen=True, repr=False)
class Mail(Scripted):
    """`read` needs a token from `log_in`, and a token expires."""

    count: int
    is_slow: bool = False  # whether the first error comes only after the next token has expired

    handle = "mail"

    @cached_property
    def log_ins(self) -> list[float]:
        """When each began. A token is a position in this list."""
        return []

    @cached_property
    def _errors(self) -> list[int]:
        """The letters that were read with an expired token."""
        return []

    @property
    def letters(self) -> list[int]:
        return list(range(self.count))

    @property
    def size(self) -> int:
        return self.count

    async def log_in(self) -> str:
        now = self.recorder.now()
        if self.log_ins and now < self.log_ins[-1] + LIFETIME:
            text = say(
                "Your function logged in at {moment:.2f} s, although the token from the log-in at "
                "{before:.2f} s was still good. A worker may log in only if nobody else is "
                "logging in, and nobody has got a new token since this worker last looked. The "
                "new token must then be kept for all the workers.",
                id="needless-log-in",
                moment=now,
                before=self.log_ins[-1],
            )
            stop(found("needless log-in", text))
        self.log_ins.append(now)
        token = f"token-{len(self.log_ins)}"
        await asyncio.sleep(LOG_IN)
        return token

    async def read(self, letter: int, token: str) -> str:
        began = {f"token-{number}": time for number, time in enumerate(self.log_ins, 1)}
        if token not in began:
            raise TypeError(f"read needs a token from log_in, not {token!r}")
        with self.recorder.call(letter):
            has_expired = self.recorder.now() >= began[token] + LIFETIME
            self._errors.extend([letter] * has_expired)
            is_late = self.is_slow and has_expired and len(self._errors) == 1
            await asyncio.sleep(3 * LIFETIME if is_late else SEVEN[letter % len(SEVEN)])
            if has_expired:
                raise PermissionError("The token has expired.") from ServiceError()
        return f"letter {letter}"


async def _read_together(mail: Mail) -> list[str]:
    token = None
    lock = asyncio.Lock()

    async def read(letter: int) -> str:
        nonlocal token
        async with lock:
            if token is None:
                token = await mail.log_in()
        return await mail.read(letter, token)

    return await asyncio.gather(*[read(letter) for letter in mail.letters])


async def _read_all(mail: Mail, concurrency: int) -> list[str]:
    token = await mail.log_in()
    lock = asyncio.Lock()

    async def read(letter: int) -> str:
        nonlocal token
        while True:
            used = token
            try:
                return await mail.read(letter, used)
            except PermissionError:
                async with lock:
                    if token == used:
                        token = await mail.log_in()

    return await pool([partial(read, letter) for letter in mail.letters], concurrency)


def _so_many_letters(count: int) -> Message:
    return say_counted("{count} letter", "{count} letters", count=count)


def _mailbox(count: int, concurrency: int) -> Case:
    about = _so_many_letters(count)
    return Case((about,), Mail(count), {"concurrency": concurrency}, twists=count < 30)


def _logs_in_for_a_letter(trial: CaseResult) -> Finding | None:
    if trial.run.total or not trial.given.log_ins:
        return None
    text = say("Your function logged in, although there was no letter to read.")
    return found("needless log-in", text)


LETTERS = numbered(say_counted("letter {rows}", "letters {rows}"))
read_together = exercise(
    _read_together,
    [Case((_so_many_letters(count),), Mail(count), twists=count < 2) for count in (3, 50, 1, 0)],
    rules=(*ALL_DONE, _logs_in_for_a_letter, outcome.results, limits.too_slow),
    row_names=LETTERS,
)
TWO_EXPIRIES = say("one error comes so late that the next token has expired too")
read_all = exercise(
    _read_all,
    [
        *(_mailbox(*each) for each in ((30, 3), (60, 4), (450, 50), (12, 1), (1, 3), (0, 3))),
        Case((TWO_EXPIRIES,), Mail(30, is_slow=True), {"concurrency": 3}, twists=1),
    ],
    rules=(
        outcome.escaped,
        calls.left_running,
        calls.too_many,
        calls.lost,
        outcome.results,
        limits.too_slow,
    ),
    row_names=LETTERS,
)
