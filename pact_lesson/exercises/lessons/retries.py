"""One task, tried again and again."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from ...control.arguments import Task
from ...i18n import Message, listed, say, say_counted
from ...simulation.errors import QuotaExceeded, Refused, ServiceError
from ...simulation.runs.strategy import Strategy
from ..cases import DRAWN, SEVEN, Choices, in_turn
from ..exercise import exercise
from ..parts import Case, CaseResult, Exercise, Finding, found
from ..rules import calls, outcome, timing
from ..rules.timing import SLACK
from ..script import AnyTask, OtherError, Scripted


class ScriptedReply(NamedTuple):
    seconds: float = 0.1
    error: type[Exception] | None = None
    retry_after: float | None = None

    def told(self, attempts: list[int]) -> Message:
        if self.error is None:
            return say_counted(
                "attempt {numbers} needs {seconds:g} s",
                "attempts {numbers} need {seconds:g} s",
                id="case-slow-attempts",
                count=len(attempts),
                numbers=listed(attempts),
                seconds=self.seconds,
            )
        asked = f"(retry_after={self.retry_after})" if self.retry_after else ""
        return say_counted(
            "attempt {numbers} raises `{error}`",
            "attempts {numbers} raise `{error}`",
            id="case-failing-attempts",
            count=len(attempts),
            numbers=listed(attempts),
            error=self.error.__name__ + asked,
        )


@dataclass(frozen=True, repr=False)
class Replies(Scripted):
    """One task, with a reply for each attempt. Any further attempt succeeds."""

    replies: tuple[ScriptedReply, ...]
    result: object

    def tasks(self) -> list[Task[Any]]:
        return [self.task]

    async def task(self) -> Any:
        attempt = len(self.recorder.calls)
        reply = self.replies[attempt] if attempt < len(self.replies) else ScriptedReply()
        with self.recorder.call(0):
            await asyncio.sleep(reply.seconds)
            if reply.error is QuotaExceeded:
                raise QuotaExceeded(f"attempt {attempt + 1} was refused", reply.retry_after)
            if reply.error:
                raise reply.error(f"attempt {attempt + 1} failed")
        return self.result


Setbacks = Callable[[int, int], list[ScriptedReply]]  # (count, variant) -> that many bad replies


def _case(
    replies: list[ScriptedReply], twists: int, result: object = "tea", **options: Any
) -> Case:
    alike = [reply._replace(seconds=0) if reply.error else reply for reply in replies]
    runs = groupby(range(1, len(replies) + 1), key=lambda attempt: alike[attempt - 1])
    about = [reply.told(list(attempts)) for reply, attempts in runs]
    if len(replies) < options["attempts"]:
        about += [say("the next attempt returns `{result!r}`", result=result)]
    return Case(tuple(about), Replies(tuple(replies), result), options, twists)


def _cases(setbacks: Setbacks, others: Sequence[type[Exception]], **choices: Choices) -> list[Case]:
    """`others` are errors that must not be retried."""
    usual = in_turn(choices, 0)
    numbers = (2, usual["attempts"] - 1, usual["attempts"], 0)
    cases = [_case(setbacks(number, 0), 0, **usual) for number in numbers]
    for turn in range(1, DRAWN):
        options = in_turn(choices, turn)
        cases.append(_case(setbacks(options["attempts"] - turn % 2, turn), 1, **options))
    for turn, error in enumerate(others):
        cases.append(_case([*setbacks(turn % 2, 0), ScriptedReply(error=error)], 1, **usual))
    return cases + [_case(setbacks(1, 0), 1, result, **usual) for result in (None, 0)]


def _refusals(waits: Sequence[float | None], **choices: Choices) -> list[Case]:
    """`waits` are the values of retry_after, which the refusals take in turn."""

    def refused(number: int, turn: int) -> list[ScriptedReply]:
        asked = [waits[(turn + n) % len(waits)] for n in range(number)]
        return [ScriptedReply(SEVEN[n % 7], QuotaExceeded, wait) for n, wait in enumerate(asked)]

    return _cases(refused, (ServiceError, Refused, OtherError), **choices)


def _timeouts(**choices: Choices) -> list[Case]:
    def slow(number: int, turn: int) -> list[ScriptedReply]:
        return [ScriptedReply((30, 3.2, 8)[(turn + n) % 3]) for n in range(number)]

    just_in_time = _case([ScriptedReply(30), ScriptedReply(1.95)], 1, attempts=3, seconds=2)
    return [*_cases(slow, (ServiceError, QuotaExceeded, OtherError), **choices), just_in_time]


def _each_attempt(trial: CaseResult) -> Finding | None:
    """Check each attempt's wait and length in order, and report the first that is wrong."""
    ended = rightly_ended = 0.0
    pairs = zip(trial.run.spans, trial.expected.spans, strict=False)
    for number, (span, right) in enumerate(pairs, start=1):
        if finding := timing.wait_between(ended, span.start, number, right.start - rightly_ended):
            if "backoff" in trial.case.options and number > 1 and span.start > ended - SLACK:
                return finding.and_says(timing.how_the_waits_grew(trial.run, number))
            return finding
        took, allowed = span.end - span.start, right.end - right.start
        if abs(took - allowed) > SLACK:
            text = say(
                "Attempt {number} ran for {took:.2f} s, instead of {allowed:.2f} s.",
                id="attempt-length",
                number=number,
                took=took,
                allowed=allowed,
            )
            if took > allowed:
                return found("not cancelled", text)
            return found("cancelled needlessly", text)
        ended, rightly_ended = span.end, right.end
    return None


def _number_of_attempts(trial: CaseResult) -> Finding | None:
    run, right = trial.run, trial.expected
    made, wanted = len(run.spans), len(right.spans)
    if made == wanted:
        return None
    count = say_counted(
        "Your function made {count} attempt, instead of {wanted}.",
        "Your function made {count} attempts, instead of {wanted}.",
        id="attempts-made",
        count=made,
        wanted=wanted,
    )
    if made < wanted and run.error:
        name = type(run.error).__name__
        text = say("`{error}` came out of your function too soon.", error=name)
        return found("gave up early", count, text)
    if made < wanted:
        return found("gave up early", count)
    if right.error is None:
        text = say("It called the task again after a success.")
        return found("repeated task", count, text)
    if wanted < trial.case.options["attempts"]:
        name = type(right.error).__name__
        text = say("It called the task again after `{error}`.", error=name)
        return found("wrong except", count, text)
    return found("too many attempts", count)


_HOW_IT_ENDS = (
    outcome.escaped,
    outcome.swallowed,
    calls.left_running,
    timing.wait_at_end,
    outcome.wrong_error,
    outcome.results,
)


def _of_one_task(solution: Strategy, cases: list[Case]) -> Exercise:
    rules = (_each_attempt, _number_of_attempts, *_HOW_IT_ENDS)
    return exercise(solution, cases, rules=rules, first_argument=attrgetter("task"))


async def with_retries(task: AnyTask, attempts: int, backoff: float) -> Any:
    for failures in range(attempts - 1):
        try:
            return await task()
        except QuotaExceeded:
            await asyncio.sleep(backoff * 2**failures)
    return await task()


async def _on_time(task: AnyTask, attempts: int, seconds: float) -> Any:
    for _ in range(attempts):
        try:
            async with asyncio.timeout(seconds):
                return await task()
        except TimeoutError:
            pass
    raise TimeoutError


async def _or_none(task: AnyTask, seconds: float) -> Any:
    try:
        async with asyncio.timeout(seconds):
            return await task()
    except TimeoutError:
        return None


async def _obey(task: AnyTask, attempts: int) -> Any:
    for _ in range(attempts - 1):
        try:
            return await task()
        except QuotaExceeded as error:
            await asyncio.sleep(error.retry_after or 1)
    return await task()


keep_trying = _of_one_task(
    with_retries, _refusals((None,), attempts=(4, 2, 7, 1, 3), backoff=(0.5, 2, 0.1))
)
on_time = _of_one_task(_on_time, _timeouts(attempts=(4, 2, 6, 1, 3), seconds=(2, 0.5, 3)))
obey = _of_one_task(_obey, _refusals((5, 2, None, 0.5, 90), attempts=(4, 2, 6, 1, 3)))
or_none = exercise(
    _or_none,
    [
        Case((reply.told([1]),), Replies((reply,), "tea"), {"seconds": seconds})
        for reply, seconds in (
            (ScriptedReply(0.5), 2),
            (ScriptedReply(30), 2),
            (ScriptedReply(0.8), 0.5),
            (ScriptedReply(2.9), 3),
            (ScriptedReply(error=ServiceError), 2),
        )
    ],
    rules=(calls.repeated, calls.lost, _each_attempt, *_HOW_IT_ENDS),
    first_argument=attrgetter("task"),
)
