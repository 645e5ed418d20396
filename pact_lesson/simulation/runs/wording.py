"""The words of a Run that depend on its scenario: the job's verb, and the quota's period."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from ...words import Text, filled, say, say_counted

Label = Text | str  # a plain str is an instructor's own wording, and is shown as it is
PAIR = say("run-labels", "{first}, {second}")


def in_a_row(labels: Iterable[Label]) -> Label:
    """Join the labels with commas, keeping each one translatable."""

    def join(first: Label, second: Label) -> Label:
        return filled(PAIR, first=first, second=second)

    return reduce(join, given) if (given := list(labels)) else ""


def by_period(per: float, second: Text, minute: Text, hour: Text, other: Text) -> Text:
    """Pick the label for `per`. Each unit has its own, since grammar can vary with the unit."""
    return filled({1.0: second, 60.0: minute, 3600.0: hour}.get(per, other), per=per)


@dataclass(frozen=True)
class Verb:
    """Every label that says what a job does to its items. The counts are `filled` in later."""

    heading: Label
    score: Text
    unanswered: Text
    too_late: Text
    one_too_late: Text  # the status of a single call

    def __str__(self) -> str:
        return str(self.heading)

    @classmethod
    def of(cls, verb: "Verb | Label") -> "Verb":
        """Return a Verb as it is, or build one by putting a single word into generic labels."""
        if isinstance(verb, Verb):
            return verb
        general = (filled(text, verb=verb) for text in _GENERAL)
        return cls(verb, *general)


_GENERAL = (
    say_counted(
        "run-own-score", "{count:,} of {total:,} {verb}", "{count:,} of {total:,} {verb}", count=0
    ),
    say_counted(
        "run-own-unanswered",
        "{count:,} {verb}, awaiting the reply",
        "{count:,} {verb}, awaiting the reply",
        count=0,
    ),
    say_counted(
        "run-own-too-late",
        "{count:,} cancelled, and {verb} anyway",
        "{count:,} cancelled, and {verb} anyway",
        count=0,
    ),
    say("run-own-one-too-late", "cancelled, and {verb} anyway"),
)
DONE = Verb(
    say("run-done", "done"),
    say_counted(
        "run-done-score", "{count:,} of {total:,} done", "{count:,} of {total:,} done", count=0
    ),
    say_counted(
        "run-done-unanswered",
        "{count:,} done, awaiting the reply",
        "{count:,} done, awaiting the reply",
        count=0,
    ),
    say_counted(
        "run-done-too-late",
        "{count:,} cancelled, and done anyway",
        "{count:,} cancelled, and done anyway",
        count=0,
    ),
    say("run-done-one-too-late", "cancelled, and done anyway"),
)
DELETED = Verb(
    say("run-deleted", "deleted"),
    say_counted(
        "run-deleted-score",
        "{count:,} of {total:,} deleted",
        "{count:,} of {total:,} deleted",
        count=0,
    ),
    say_counted(
        "run-deleted-unanswered",
        "{count:,} deleted, awaiting the reply",
        "{count:,} deleted, awaiting the reply",
        count=0,
    ),
    say_counted(
        "run-deleted-too-late",
        "{count:,} cancelled, and deleted anyway",
        "{count:,} cancelled, and deleted anyway",
        count=0,
    ),
    say("run-deleted-one-too-late", "cancelled, and deleted anyway"),
)
INSERTED = Verb(
    say("run-inserted", "inserted"),
    say_counted(
        "run-inserted-score",
        "{count:,} of {total:,} inserted",
        "{count:,} of {total:,} inserted",
        count=0,
    ),
    say_counted(
        "run-inserted-unanswered",
        "{count:,} inserted, awaiting the reply",
        "{count:,} inserted, awaiting the reply",
        count=0,
    ),
    say_counted(
        "run-inserted-too-late",
        "{count:,} cancelled, and inserted anyway",
        "{count:,} cancelled, and inserted anyway",
        count=0,
    ),
    say("run-inserted-one-too-late", "cancelled, and inserted anyway"),
)
PROCESSED = Verb(
    say("run-processed", "processed"),
    say_counted(
        "run-processed-score",
        "{count:,} of {total:,} processed",
        "{count:,} of {total:,} processed",
        count=0,
    ),
    say_counted(
        "run-processed-unanswered",
        "{count:,} processed, awaiting the reply",
        "{count:,} processed, awaiting the reply",
        count=0,
    ),
    say_counted(
        "run-processed-too-late",
        "{count:,} cancelled, and processed anyway",
        "{count:,} cancelled, and processed anyway",
        count=0,
    ),
    say("run-processed-one-too-late", "cancelled, and processed anyway"),
)
SENT = Verb(
    say("run-sent", "sent"),
    say_counted(
        "run-sent-score", "{count:,} of {total:,} sent", "{count:,} of {total:,} sent", count=0
    ),
    say_counted(
        "run-sent-unanswered",
        "{count:,} sent, awaiting the reply",
        "{count:,} sent, awaiting the reply",
        count=0,
    ),
    say_counted(
        "run-sent-too-late",
        "{count:,} cancelled, and sent anyway",
        "{count:,} cancelled, and sent anyway",
        count=0,
    ),
    say("run-sent-one-too-late", "cancelled, and sent anyway"),
)
SUMMARISED = Verb(
    say("run-summarised", "summarised"),
    say_counted(
        "run-summarised-score",
        "{count:,} of {total:,} summarised",
        "{count:,} of {total:,} summarised",
        count=0,
    ),
    say_counted(
        "run-summarised-unanswered",
        "{count:,} summarised, awaiting the reply",
        "{count:,} summarised, awaiting the reply",
        count=0,
    ),
    say_counted(
        "run-summarised-too-late",
        "{count:,} cancelled, and summarised anyway",
        "{count:,} cancelled, and summarised anyway",
        count=0,
    ),
    say("run-summarised-one-too-late", "cancelled, and summarised anyway"),
)
