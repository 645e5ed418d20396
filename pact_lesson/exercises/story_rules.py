"""Mistakes that belong to one story: the database, two limits, retries, the file, the search."""

from itertools import pairwise

from ..simulation.runs.run import TOLERANCE, Run
from .exercise import Case, Finding
from .rules import SLACK, brief

TWO_LIMITS = ((5, 1), (12, 10))  # calls, seconds


def steps_in_order(run: Run, expected: Run, case: Case) -> Finding | None:
    early = run.failed > expected.failed and (run.outlived or "CONSTRAINT" not in repr(run.error))
    if early or "NOT_CONNECTED" in repr(run.error):
        return Finding(
            "steps out of order",
            f"the database was used while it had no connection or no table, and {run.done} of "
            f"{run.total} rows went in. "
            "Await each step: connect, create, all inserts, disconnect.",
        )
    return None


def disconnected(run: Run, expected: Run, case: Case) -> Finding | None:
    if not run.facts["connected"]:
        return None
    why = "" if run.error is None else " The error skipped the disconnect: use `finally`."
    return Finding("connection left open", f"the connection was still open at the end.{why}")


def all_done(run: Run, expected: Run, case: Case) -> Finding | None:
    if expected.error is not None or run.done == run.total:
        return None
    missing = [task for task, status in enumerate(run.statuses) if status != "succeeded"]
    text = f"only {run.done} of {run.total} were {run.verb}. Missing: {brief(missing)}."
    return Finding("lost task", text)


def both_limits(run: Run, expected: Run, case: Case) -> Finding | None:
    starts = sorted(span.start for span in run.spans)
    for calls, per in TWO_LIMITS:
        for first, last in zip(starts, starts[calls:], strict=False):
            if last - first < per - TOLERANCE:
                text = f"{calls + 1} calls started within {last - first:.2f} s, from {first:.2f} s."
                return Finding("rate passed", f"{text} The limit is {calls} in {per} s.")
    return None


def backs_off(run: Run, expected: Run, case: Case) -> Finding | None:
    return _waits(run, expected, least=0.5, most=1.5, spare=0)


def obeys(run: Run, expected: Run, case: Case) -> Finding | None:
    return _waits(run, expected, least=1, most=1, spare=1)


def _waits(run: Run, expected: Run, least: float, most: float, spare: float) -> Finding | None:
    pairs = zip(pairwise(run.spans), pairwise(expected.spans), strict=True)
    for attempt, ((failure, again), (before, after)) in enumerate(pairs, start=2):
        wait, wanted = again.start - failure.end, after.start - before.end
        text = f"attempt {attempt} came {wait:.2f} s after the refusal, instead of {wanted:.2f} s."
        if wait < wanted * least - SLACK:
            return Finding("wait too short", text)
        if wait > wanted * most + spare + SLACK:
            return Finding("wait too long", text)
    return None


def whole_lines(run: Run, expected: Run, case: Case) -> Finding | None:
    if not run.failed:
        return None
    text = f"{run.failed} of the pieces given to process() were not one whole line."
    return Finding("not a line", f"{text} A chunk can end anywhere: use lines().")


def small_memory(run: Run, expected: Run, case: Case) -> Finding | None:
    held, allowed = run.facts["memory"], 4 * expected.facts["memory"]
    if held <= allowed:
        return None
    text = f"{held:,} bytes of the file were held at once, and up to {allowed:,} passes."
    return Finding("too much held", f"{text} Read only as fast as the work is done.")


def right_direction(run: Run, expected: Run, case: Case) -> Finding | None:
    limit, values = run.facts["limit"], run.facts["values"]
    ends = (case.options["low"], case.options.get("high"))  # trying these is never wrong
    for value, following in pairwise(values):
        worked = value <= limit
        if following not in ends and (following < value if worked else following > value):
            text = f"{value:g} {'worked' if worked else 'failed'}, so the limit is "
            text += f"{'higher' if worked else 'lower'}, but the next probe was {following:g}."
            return Finding("wrong direction", text)
    return None


def few_probes(run: Run, expected: Run, case: Case) -> Finding | None:
    if run.total <= expected.total + 3:
        return None
    return Finding(
        "too many probes", f"it made {run.total} probes, where {expected.total} are enough."
    )


def close_below(run: Run, expected: Run, case: Case) -> Finding | None:
    limit, best, precision = run.facts["limit"], run.results, case.options["precision"]
    if not isinstance(best, int | float):
        return Finding("no result", f"it returned {brief(best)}, instead of a number.")
    if best > limit:
        text = f"it returned {best:g}, which fails: the limit is {limit:g}."
        return Finding("unsafe answer", f"{text} Return a value that worked.")
    if limit - best > precision:
        text = f"it returned {best:g}, more than {precision:g} below the limit of {limit:g}."
        return Finding("not close enough", text)
    return None
