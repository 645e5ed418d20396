"""What the board shows, as tables of plain text. `pages/board.js` only lays them out."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ..course import Lesson
from ..words import language, say, say_counted
from .game import STYLES, Score
from .roll import Attendee, Roll

LATELY = 300  # seconds
WORDS = {
    "title": say("board-title", "The room"),
    "qr": say("board-qr", "The room's address, as a QR code"),
    "class": say("board-class", "The class"),
    "game": say("board-game", "The game"),
    "names": say("board-names", "Show names"),
    "csv": say("board-csv", "Save as CSV"),
    "helped": say("board-helped", "Helped"),
    "classmates": say("board-classmates", "Simulated classmates"),
    "seconds": say("board-seconds", "Seconds"),
    "start_at_once": say("board-start-at-once", "Start a round: retry at once"),
    "start_back_off": say("board-start-back-off", "Start a round: back off"),
    "offline": say("board-offline", "The room does not answer. This page keeps trying."),
    "no_token": say("board-no-token", "Open the board by the link that the room has printed."),
    "hand_title": say("hand-title", "Ask for help"),
    "hand_up": say("hand-up", "The instructor can see that you would like help."),
    "hand_down": say("hand-down", "You have not asked for help."),
    "hand_lower": say("hand-lower", "I no longer need help"),
}


def _table(headings: Iterable[object], rows: Iterable[Iterable[object]]) -> list[list[str]]:
    return [[str(cell) for cell in row] for row in (headings, *rows)]


def _minutes(since: float | None) -> object:
    if since is None:
        return ""
    return say("board-minutes", "{count} min", count=int(time.time() - since) // 60)


def _mistake(attendee: Attendee) -> str:
    cause = attendee.latest and attendee.latest.cause
    return language().gettext(cause) if cause else ""


def of_the_class(roll: Roll, course: Sequence[Lesson], with_names: bool) -> dict[str, Any]:
    titles = {name: lesson.title for lesson in course for name in lesson.exercises}
    everyone = list(roll.attendees.values())

    def lesson_of(attendee: Attendee) -> str:
        if attendee.latest is None:
            return str(say("board-not-begun", "No check yet"))
        return titles.get(attendee.latest.exercise, str(say("board-elsewhere", "Another notebook")))

    there = Counter(map(lesson_of, everyone))
    stuck = Counter(lesson_of(each) for each in everyone if each.stuck_since)
    in_order = [title for title in dict.fromkeys([*titles.values(), *there]) if title in there]
    headline = say(
        "board-headline",
        "In the room: {people}. Asking for help: {hands}. Checks so far: {checks:,}.",
        people=len(everyone),
        hands=sum(each.hand_since is not None for each in everyone),
        checks=sum(len(each.reports) for each in everyone),
    )
    # Those who have asked for help come first, and then those who have been stuck longest.
    now = time.time()
    shown = sorted(everyone, key=lambda each: (each.hand_since or now, each.stuck_since or now))
    shown = shown if with_names else []
    lesson = say("board-lesson", "Lesson")
    return {
        "headline": str(headline),
        "commonest": str(_commonest(everyone)),
        "lessons": _table(
            (lesson, say("board-people", "People"), say("board-stuck", "Not passed yet")),
            ((title, there[title], stuck[title]) for title in in_order),
        ),
        "people": _table(
            (
                say("board-name", "Name"),
                lesson,
                say("board-exercise", "Exercise"),
                say("board-mistake", "Mistake"),
                say("board-stuck-for", "Stuck for"),
                say("board-passed", "Passed"),
                say("board-hand-for", "Asked for help"),
            ),
            (
                (
                    each.name,
                    lesson_of(each),
                    each.latest.exercise if each.latest else "",
                    _mistake(each),
                    _minutes(each.stuck_since),
                    len(each.passed),
                    _minutes(each.hand_since),
                )
                for each in shown
            ),
        ),
        "hands": [each.hand if each.hand_since else None for each in shown],
    }


def _commonest(everyone: list[Attendee]) -> object:
    """Each attendee counts once, by their latest check, however often they have run it."""
    mistakes = Counter(
        (each.latest.exercise, _mistake(each))
        for each in everyone
        if each.latest and each.latest.cause and each.latest.time > time.time() - LATELY
    )
    for (exercise, mistake), count in mistakes.most_common(1):
        return say_counted(
            "board-commonest",
            "The commonest mistake just now: {mistake}, in {exercise} ({count} person).",
            "The commonest mistake just now: {mistake}, in {exercise} ({count} people).",
            count=count,
            mistake=mistake,
            exercise=exercise,
        )
    return ""


def of_the_rounds(scores: Sequence[Score]) -> list[list[str]]:
    def row(number: int, score: Score) -> list[object]:
        players = say(
            "board-with-simulated", "{players} ({simulated} simulated)", **score._asdict()
        )
        fairness = say("board-fair", "{fairness:.0%} (each {least} to {most})", **score._asdict())
        return [
            f"{number}. {STYLES[score.style]}",
            players if score.simulated else score.players,
            score.quota,
            score.seconds,
            score.done,
            score.wasted,
            fairness,
        ]

    headings = (
        say("board-round", "Round"),
        say("board-players", "Players"),
        say("board-quota", "Quota"),
        WORDS["seconds"],
        say("board-done", "Work done"),
        say("board-wasted", "Calls wasted"),
        say("board-fairness", "Fairness"),
    )
    return _table(headings, [row(*each) for each in enumerate(scores, 1)][-4:])
