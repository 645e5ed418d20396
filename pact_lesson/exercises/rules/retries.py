"""One task, tried again and again."""

from ..explaining.suspects import missed_by_except
from ..parts import Finding, Trial
from ..words import brief, count
from .timing import SLACK


def each_attempt(trial: Trial) -> Finding | None:
    """Its start and its length, so that the first attempt to go wrong gets the blame."""
    ended = rightly_ended = 0.0
    pairs = zip(trial.run.spans, trial.expected.spans, strict=False)
    for number, (span, right) in enumerate(pairs, start=1):
        wait, wanted = span.start - ended, right.start - rightly_ended
        if number == 1 and wait > SLACK:
            text = f"attempt 1 started at {wait:.2f} s. It should start at once."
            return Finding("wait at the start", text, moment=0)
        if wait < -SLACK:
            text = f"attempt {number} started while attempt {number - 1} was still running."
            return Finding("attempts overlap", text)
        if abs(wait - wanted) > SLACK:
            text = f"the wait before attempt {number} was {wait:.2f} s, instead of {wanted:.2f} s."
            cause = "wait too long" if wait > wanted else "wait too short"
            return Finding(cause, text, moment=ended if wait > SLACK else None)
        took, allowed = span.end - span.start, right.end - right.start
        if took > allowed + SLACK:
            text = f"attempt {number} ran for {took:.2f} s. It should be cancelled after"
            return Finding("not cancelled", f"{text} {allowed:.2f} s.")
        if took < allowed - SLACK:
            text = f"attempt {number} was cancelled after {took:.2f} s. It should run for"
            return Finding("cancelled needlessly", f"{text} {allowed:.2f} s.")
        ended, rightly_ended = span.end, right.end
    return None


def too_many_attempts(trial: Trial) -> Finding | None:
    made, right = len(trial.run.spans), trial.expected
    wanted = len(right.spans)
    if made <= wanted:
        return None
    if right.error is None:
        text = f"attempt {wanted} succeeded, but the task was called again."
        return Finding("repeated task", f"{text} Return its result, whatever that result is.")
    if wanted < trial.case.options["attempts"]:
        return Finding(
            "wrong except",
            f"attempt {wanted} raised {type(right.error).__name__}, and the task was called "
            "again. That error must not be retried. Catch only the class that the exercise names.",
        )
    text = f"the task was called {made} times. The most allowed is {wanted}."
    return Finding("too many attempts", text)


def too_few_attempts(trial: Trial) -> Finding | None:
    run, wanted = trial.run, len(trial.expected.spans)
    if len(run.spans) >= wanted:
        return None
    if run.error and (finding := missed_by_except(run.error)):
        return finding
    ending = f"raised {brief(run.error)}" if run.error else f"returned {brief(run.results)}"
    text = f"your function {ending} after {count(len(run.spans), 'attempt')}."
    return Finding("gave up early", f"{text} It should make {count(wanted, 'attempt')} here.")
