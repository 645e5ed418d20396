"""Rules that several lessons share. A rule says what it saw, and never guesses at the code."""

from ..parts import Rule
from . import calls, limits, outcome, timing


def of_a_job(*schedule: Rule) -> tuple[Rule, ...]:
    """The standard rules in the order of reporting, with the `schedule` rules in the middle."""
    return (
        calls.repeated,
        outcome.escaped,
        calls.left_running,
        calls.lost,
        calls.all_finished,
        outcome.lost_results,
        *schedule,
        calls.not_wanted,
        outcome.swallowed,
        calls.cancellations,
        timing.wait_at_end,
        outcome.wrong_error_of_any_task,
        outcome.results,
    )


def _unless_the_solution_has(what: str, rule: Rule) -> Rule:
    return lambda trial: None if getattr(trial.expected, what) else rule(trial)


AT_ONCE = of_a_job(timing.at_once)
IN_SERIES = of_a_job(calls.too_many, timing.start_order, timing.in_batches)
IN_BATCHES = of_a_job(timing.start_order, timing.in_batches)
ALL_DONE = (calls.repeated, outcome.escaped, calls.left_running, calls.lost, calls.all_finished)
# For an instructor's exercise. These always hold.
SAME_OUTCOME = (
    _unless_the_solution_has("retries", calls.repeated),
    outcome.escaped,
    calls.left_running,
    _unless_the_solution_has("error", calls.lost),
    outcome.swallowed,
    outcome.wrong_error_of_any_task,
    outcome.results,
)
# And these hold unless the instructor says what matters.
AS_WELL_AS_THE_SOLUTION = (
    _unless_the_solution_has("refused", limits.never_refused),
    *SAME_OUTCOME,
    limits.backs_off,
    limits.too_slow_apart_from_backing_off,
)
