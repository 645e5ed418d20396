"""What matters in an instructor's own exercise. Each gets a Run, and says what is wrong with it."""

from collections.abc import Callable

from ..control.arguments import not_negative, whole
from ..i18n import Message, say
from ..simulation.runs.run import TOLERANCE, Run
from .rules.timing import waits_before_retries

Requirement = Callable[[Run], Message | str | None]


def finish_within(seconds: float) -> Requirement:
    not_negative("seconds", seconds)

    def requirement(run: Run) -> Message | None:
        if run.duration <= seconds + TOLERANCE:
            return None
        return say(
            "Your function took {took:.2f} s. The most allowed is {most:g} s.",
            id="must-finish",
            took=run.duration,
            most=seconds,
        )

    return requirement


def be_refused_at_most(calls: int) -> Requirement:
    whole("calls", calls, least=0)

    def requirement(run: Run) -> Message | None:
        if run.refused <= calls:
            return None
        return say(
            "The service refused {refused} of your calls. The most allowed is {most}.",
            id="must-not-be-refused",
            refused=run.refused,
            most=calls,
        )

    return requirement


def wait_before_a_retry(seconds: float) -> Requirement:
    not_negative("seconds", seconds)

    def requirement(run: Run) -> Message | None:
        shortest = min((wait for _, wait in waits_before_retries(run)), default=seconds)
        if shortest >= seconds - TOLERANCE:
            return None
        return say(
            "Your function tried a call again after {wait:.2f} s. It must wait at least "
            "{least:g} s.",
            id="must-wait",
            wait=shortest,
            least=seconds,
        )

    return requirement
