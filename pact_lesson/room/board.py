"""What the board shows, as tables of plain text. `pages/board.js` only lays them out."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ..course.outline import Lesson
from ..i18n import language, say, say_counted
from .game import STYLES, Score
from .roster import Attendee, Roster

LATELY = 300  # seconds
WORDS = {
    "title": say("The room"),
    "qr": say("The room's address, as a QR code"),
    "class": say("The class"),
    "game": say("The game"),
    "names": say("Show names"),
    "csv": say("Save as CSV"),
    "helped": say("Helped"),
    "remove": say("Remove"),
    "confirm_remove": say("Remove this person from the board?"),
    "vote": say("The vote"),
    "question": say("Question"),
    "open_vote": say("Open the vote"),
    "close_vote": say("Close the vote"),
    "code": say("The room's code"),
    "enter": say("Enter"),
    "no_vote": say("No vote is open. The next question will appear here."),
    "choose": say("Choose an answer. Your vote is anonymous."),
    "counted": say("Your vote is counted. You can change it until the vote is closed."),
    "classmates": say("Simulated classmates"),
    "seconds": say("Seconds"),
    "start_at_once": say("Start a round: retry at once"),
    "start_back_off": say("Start a round: back off"),
    "offline": say("The room does not answer. This page keeps trying."),
    "no_token": say("Open the board by the link that the room has printed."),
    "hand_title": say("Ask for help"),
    "hand_up": say("The instructor can see that you would like help."),
    "hand_down": say("You have not asked for help."),
    "hand_lower": say("I no longer need help"),
}


def _table(headings: Iterable[object], rows: Iterable[Iterable[object]]) -> list[list[str]]:
    return [[str(cell) for cell in row] for row in (headings, *rows)]


def _minutes(since: float | None) -> object:
    if since is None:
        return ""
    return say("{count} min", count=int(time.time() - since) // 60)


def _mistake(attendee: Attendee) -> str:
    cause = attendee.latest and attendee.latest.cause
    return language().gettext(cause) if cause else ""


def of_the_class(roster: Roster, course: Sequence[Lesson], with_names: bool) -> dict[str, Any]:
    titles = {name: lesson.title for lesson in course for name in lesson.exercises}
    everyone = roster.present

    def lesson_of(attendee: Attendee) -> str:
        if attendee.latest is None:
            return str(say("No check yet"))
        return titles.get(attendee.latest.exercise, str(say("Another notebook")))

    there = Counter(map(lesson_of, everyone))
    stuck = Counter(lesson_of(each) for each in everyone if each.stuck_since)
    in_order = [title for title in dict.fromkeys([*titles.values(), *there]) if title in there]
    headline = say(
        "In the room: {people}. Asking for help: {hands}. Checks so far: {checks:,}.",
        people=len(everyone),
        hands=sum(each.hand_since is not None for each in everyone),
        checks=sum(len(each.reports) for each in everyone),
    )
    # Those who have asked for help come first, and then those who have been stuck longest.
    now = time.time()
    shown = sorted(everyone, key=lambda each: (each.hand_since or now, each.stuck_since or now))
    shown = shown if with_names else []
    lesson = say("Lesson")
    return {
        "headline": str(headline),
        "commonest": str(_commonest(everyone)),
        "lessons": _table(
            (lesson, say("People"), say("Not passed yet")),
            ((title, there[title], stuck[title]) for title in in_order),
        ),
        "people": _table(
            (
                say("Name"),
                lesson,
                say("Exercise"),
                say("Mistake"),
                say("Stuck for"),
                say("Passed"),
                say("Asked for help"),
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
        "numbers": [each.number for each in shown],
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
            "The commonest mistake just now: {mistake}, in {exercise} ({count} person).",
            "The commonest mistake just now: {mistake}, in {exercise} ({count} people).",
            count=count,
            mistake=mistake,
            exercise=exercise,
        )
    return ""


def of_the_rounds(scores: Sequence[Score]) -> list[list[str]]:
    def row(number: int, score: Score) -> list[object]:
        players = say("{players} ({simulated} simulated)", **score._asdict())
        fairness = say("{fairness:.0%} (each {least} to {most})", **score._asdict())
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
        say("Round"),
        say("Players"),
        say("Quota"),
        WORDS["seconds"],
        say("Work done"),
        say("Calls wasted"),
        say("Fairness"),
    )
    return _table(headings, [row(*each) for each in enumerate(scores, 1)][-4:])
