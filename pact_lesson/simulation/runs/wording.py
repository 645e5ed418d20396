"""The words of a Run that depend on its scenario: the job's verb, and the quota's period."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from ...i18n import Message, filled, say, say_counted

Label = Message | str  # a plain str is an instructor's own wording, and is shown as it is
PAIR = say("{first}, {second}")


def in_a_row(labels: Iterable[Label]) -> Label:
    """Join the labels with commas, keeping each one translatable."""

    def join(first: Label, second: Label) -> Label:
        return filled(PAIR, first=first, second=second)

    return reduce(join, given) if (given := list(labels)) else ""


def by_period(
    per: float, second: Message, minute: Message, hour: Message, other: Message
) -> Message:
    """Pick the label for `per`. Each unit has its own, since grammar can vary with the unit."""
    return filled({1.0: second, 60.0: minute, 3600.0: hour}.get(per, other), per=per)


@dataclass(frozen=True)
class Verb:
    """Every label that says what a job does to its items. The counts are `filled` in later."""

    heading: Label
    score: Message
    unanswered: Message
    too_late: Message
    one_too_late: Message  # the status of a single call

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
    say_counted("{count:,} of {total:,} {verb}", count=0),
    say_counted("{count:,} {verb}, awaiting the reply", count=0),
    say_counted("{count:,} cancelled, and {verb} anyway", count=0),
    say("cancelled, and {verb} anyway"),
)
DONE = Verb(
    say("done", id="tasks"),
    say_counted("{count:,} of {total:,} done", count=0),
    say_counted("{count:,} done, awaiting the reply", count=0),
    say_counted("{count:,} cancelled, and done anyway", count=0),
    say("cancelled, and done anyway"),
)
DELETED = Verb(
    say("deleted"),
    say_counted("{count:,} of {total:,} deleted", count=0),
    say_counted("{count:,} deleted, awaiting the reply", count=0),
    say_counted("{count:,} cancelled, and deleted anyway", count=0),
    say("cancelled, and deleted anyway"),
)
INSERTED = Verb(
    say("inserted"),
    say_counted("{count:,} of {total:,} inserted", count=0),
    say_counted("{count:,} inserted, awaiting the reply", count=0),
    say_counted("{count:,} cancelled, and inserted anyway", count=0),
    say("cancelled, and inserted anyway"),
)
PROCESSED = Verb(
    say("processed"),
    say_counted("{count:,} of {total:,} processed", count=0),
    say_counted("{count:,} processed, awaiting the reply", count=0),
    say_counted("{count:,} cancelled, and processed anyway", count=0),
    say("cancelled, and processed anyway"),
)
SENT = Verb(
    say("sent"),
    say_counted("{count:,} of {total:,} sent", count=0),
    say_counted("{count:,} sent, awaiting the reply", count=0),
    say_counted("{count:,} cancelled, and sent anyway", count=0),
    say("cancelled, and sent anyway"),
)
SUMMARISED = Verb(
    say("summarised"),
    say_counted("{count:,} of {total:,} summarised", count=0),
    say_counted("{count:,} summarised, awaiting the reply", count=0),
    say_counted("{count:,} cancelled, and summarised anyway", count=0),
    say("cancelled, and summarised anyway"),
)
