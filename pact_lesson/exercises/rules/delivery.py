"""Work that must be done exactly once. The scenario's facts say what was `lost` or done `twice`."""

from collections import Counter

from ...i18n import say, say_counted
from ..parts import CaseResult, Finding, found
from .outcome import as_the_service_said


def none_twice(trial: CaseResult) -> Finding | None:
    if not (twice := trial.run.facts["twice"]):
        return None
    text = say(
        "Sent more than once: {rows}. A repeated call is safe only if it has an "
        "idempotency key, and the first call had the same key.",
        id="done-twice",
        rows=trial.names(twice),
    )
    return found("done twice", text, in_picture=False)  # a timeline can't show this


def none_lost(trial: CaseResult) -> Finding | None:
    run = trial.run
    lost = [row for row in run.facts["lost"] if row not in trial.expected.facts["lost"]]
    if trial.expected.error or not lost:
        return None
    text = say("Never sent: {rows}.", id="never-sent", rows=trial.names(lost))
    made = [number for number, span in enumerate(run.spans) if span.task == lost[0]]
    row = trial.name(lost[0])
    if not made:
        why = say("There was no call for {rows}.", id="no-call", rows=row)
    elif run.spans[made[-1]].status == "succeeded":
        why = say("The call for {row} had a key that was already used.", row=row)
    else:
        why = say_counted(
            "There was {count} attempt for {row}, which ended with `{error}`.",
            "There were {count} attempts for {row}, and the last ended with `{error}`.",
            count=len(made),
            row=row,
            error=as_the_service_said(run.details.error[made[-1]], run) or "CancelledError",
        )
    return found("lost task", text, why)


def no_retry_after_fatal_error(trial: CaseResult, errors: tuple[str, ...]) -> Finding | None:
    """No call is repeated after an error that begins with one of these texts."""
    ended = zip(trial.run.spans, trial.run.details.error, strict=True)
    told = Counter((span.task, error) for span, error in ended if error.startswith(errors))
    for row, error in (each for each, times in told.items() if times > 1):
        text = say(
            "The call for {row} was tried again after `{error}`. That error will never go away.",
            id="retried-bad",
            row=trial.name(row),
            error=as_the_service_said(error, trial.run).replace("`", "'").rstrip("."),
        )
        return found("retried needlessly", text)
    return None


def few_attempts(trial: CaseResult, most: int) -> Finding | None:
    for row, times in Counter(span.task for span in trial.run.spans).items():
        if times > most:
            text = say(
                "There were {times} attempts for {row}. The most allowed is {most}.",
                id="over-the-attempts",
                times=times,
                row=trial.name(row),
                most=most,
            )
            return found("too many attempts", text)
    return None
