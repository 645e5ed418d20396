"""Two things that every exercise meets: a cancellation, and an error that nobody expects.

Code that knows nothing of them passes. Only code that swallows them fails.
"""

from dataclasses import replace
from itertools import pairwise

from ..i18n import say
from ..simulation.errors import Deadlock
from ..simulation.runs.run import TOLERANCE, Run
from . import ideas
from .parts import Case, CaseResult, Finding, found
from .rules.outcome import same
from .rules.timing import POLLING, SLACK
from .running.answer_run import CANCELLED
from .running.loop import Stopped
from .script import OtherError
from .values import flattened, short_repr


def cases(ordinary: Case, run: Run) -> list[Case]:
    """Copies of an ordinary case: some are cancelled midway, and in others one call fails."""
    calls = [(span.start, span.end) for span in run.spans if span.end > span.start]
    waits = [(end, start) for (_, end), (start, _) in pairwise(calls) if start > end + SLACK]
    moments = dict.fromkeys((start + end) / 2 for start, end in (calls[0], (waits or calls)[-1]))
    cancelled = say("the whole job is cancelled")
    surprised = say("one call raises an error of a class that nobody expects")
    return [
        *(replace(ordinary, about=(*ordinary.about, cancelled), cancel_at=at) for at in moments),
        *(
            replace(ordinary, about=(*ordinary.about, surprised), surprise=call)
            for call in dict.fromkeys((0, len(run.spans) // 2))
        ),
    ]


def bad_habit(trial: CaseResult) -> Finding | None:
    moment = trial.case.cancel_at
    return _hides_the_error(trial) if moment is None else _ignores_cancellation(trial, moment)


def _ignores_cancellation(trial: CaseResult, moment: float) -> Finding | None:
    run = trial.run
    new_calls = any(s.start > moment - TOLERANCE and s.end > moment + SLACK for s in run.spans)
    allowed = moment + SLACK if new_calls else trial.expected.duration + POLLING
    if run.duration > allowed:
        seen = say(
            "The job was cancelled at {moment:.2f} s, but your function went on until {end:.2f} s.",
            id="cancelled-went-on",
            moment=moment,
            end=run.duration,
        )
    elif run.duration < moment or run.results is CANCELLED:
        return None
    elif isinstance(run.error, Stopped | Deadlock):
        return None  # its cleanup went wrong, which the exercise's own rules may judge
    else:
        seen = say(
            "The job was cancelled at {moment:.2f} s, but the `CancelledError` did not come out "
            "of your function.",
            id="cancelled-kept",
            moment=moment,
        )
    idea = ideas.CANCELLATION_MUST_PASS
    return found("cancellation ignored", seen, idea=idea, in_picture=run.duration > allowed)


def _hides_the_error(trial: CaseResult) -> Finding | None:
    run, right = trial.run, trial.expected
    if run.error is not None or len(run.spans) <= (trial.case.surprise or 0):
        return None
    if any(isinstance(each, OtherError) for each in flattened(run.results)):
        return None
    if right.error is None and same(run.results, right.results):
        return None
    return found(
        "swallowed error",
        say(
            "A call raised `OtherError`, but your function returned `{got}` as if nothing had "
            "happened. In a real job, that hides a bug or loses work. Catch or retry only the "
            "errors that you know how to handle. An asyncio task that nobody awaits hides its "
            "error too.",
            id="surprise-hidden",
            got=short_repr(run.results),
        ),
    )
