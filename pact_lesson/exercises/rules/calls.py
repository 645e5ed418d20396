"""Which tasks ran, how often, how many at once, and how they ended."""

from collections import Counter

from ...simulation.runs.run import Run
from ..parts import Finding, Trial
from ..words import brief, count, numbered, times
from .timing import POLLING, SLACK, width


def repeated(trial: Trial) -> Finding | None:
    calls = _calls(trial.run)
    for task in sorted(calls):
        if calls[task] > 1:
            text = f"the call for {trial.noun} {task} was made {times(calls[task])}"
            if trial.noun == "task":
                text = f"task {task} was called {times(calls[task])}"
            text += ", instead of once."
            if missing := _missing(trial):
                text += f" There was no call for {numbered(trial.noun, missing)}."
            return Finding("repeated task", text)
    return None


def lost(trial: Trial) -> Finding | None:
    if not (missing := _missing(trial)):
        return None
    names = numbered(trial.noun, missing)
    text = f"{names} never ran" if trial.noun == "task" else f"there was no call for {names}"
    if trial.noun != "user":
        text += f" (the first {trial.noun} is number 0)"
    finding, got = Finding("lost task", f"{text}."), trial.run.results
    if trial.run.spans and trial.run.error is None and trial.noun == "task":
        last = trial.run.spans[-1].task
        return finding.adding(f"Your function returned {brief(got)}, after task {last}.")
    return finding if trial.run.spans else finding.adding("Your function made no call at all.")


def lost_without_error(trial: Trial) -> Finding | None:
    """For a statement that leaves open what becomes of the others when one fails."""
    return None if trial.run.error else lost(trial)


def left_running(trial: Trial) -> Finding | None:
    run = trial.run
    ended = f"your function ended at {run.duration:.2f} s"
    if run.outlived:
        late = [span for span in run.spans if span.end > run.duration]
        advice = "Your function must wait until every call that it started has ended."
        if all(span.status == "cancelled" for span in late):
            advice = (
                "`cancel()` only asks a task to stop, and stopping takes time. After you cancel "
                "them, wait for all of them: `await asyncio.gather(..., return_exceptions=True)`."
            )
        text = f"{ended}, but {count(run.outlived, 'call')} went on until {run.end:.2f} s."
        return Finding("work left running", f"{text} {advice}")
    if run.left_running:
        text = f"{ended}, and left {count(run.left_running, 'asyncio task')} unfinished."
        advice = "Await each task that you create, or cancel it and then await it."
        return Finding("work left running", f"{text} {advice}")
    return None


def too_many(trial: Trial) -> Finding | None:
    peak = width(trial.run)
    allowed = trial.case.options.get("concurrency", max(width(trial.expected), 1))
    if peak <= allowed:
        return None
    return Finding("too many at once", f"{peak} tasks ran at once. The most allowed is {allowed}.")


def not_wanted(trial: Trial) -> Finding | None:
    run, wanted = trial.run, _calls(trial.expected)
    for span in run.spans:
        if span.task in wanted:
            continue
        if trial.noun == "user":
            return Finding("wrong user", f"user {span.task} was deleted, and is not in the list.")
        text = f"task {span.task} started at {span.start:.2f} s, but it should not start at all."
        failures = [s for s in run.spans if s.status == "failed" and s.end <= span.start]
        if trial.expected.error and failures:
            text += f" Task {failures[0].task} had failed at {failures[0].end:.2f} s."
            others_run = any(s.start < span.start <= s.end for s in run.spans if s not in failures)
            if failures[0].end == span.start and others_run:
                text += " A task that fails must not give its slot to the next task."
        elif failures:
            text += f" By then, {count(len(failures), 'task')} had failed."
        return Finding("should not have started", text)
    return None


def cancellations(trial: Trial) -> Finding | None:
    wanted = {span.task: span for span in trial.expected.spans}
    for span in trial.run.spans:
        right, task = wanted[span.task], f"task {span.task}"
        if span.status == "cancelled" != right.status:
            text = f"{task} was cancelled at {span.end:.2f} s, but it should run to its end."
            return Finding("cancelled needlessly", text)
        if right.status == "cancelled" and (
            span.status != "cancelled" or span.end > right.end + POLLING
        ):
            last = max((s for s in wanted.values() if s.status != "cancelled"), key=lambda s: s.end)
            event = "failed" if last.status == "failed" else "finished"
            text = f"{task} ran on until {span.end:.2f} s. It should be cancelled at"
            return Finding(
                "not cancelled", f"{text} {last.end:.2f} s, when task {last.task} {event}."
            )
    return None


def cancelled_before_a_failure(trial: Trial) -> Finding | None:
    """For a statement that allows both cancelling the others and letting them finish."""
    return None if trial.run.failed else cancellations(trial)


def obeys_cancellation(trial: Trial) -> Finding | None:
    run, moment = trial.run, trial.case.cancel_at
    if moment is None:
        return None
    if run.end > moment + SLACK:
        seen = f"went on until {run.end:.2f} s"
    elif not isinstance(run.error, TimeoutError):  # which is what the cancellation turns into
        seen = "did not let the CancelledError out"
    else:
        return None
    return Finding(
        "cancellation ignored",
        f"the job was cancelled at {moment:.2f} s, but it {seen}. The cancellation must reach "
        "every worker, and must not be caught. `except Exception` lets it through, but `except:` "
        "and `except BaseException` catch it.",
    )


def worker_ended(trial: Trial) -> Finding | None:
    """A worker that makes no call after a failure, while tasks are still waiting."""
    run = trial.run
    workers = run.details.caller
    if len(set(workers)) > trial.case.options["concurrency"] or run.error:
        return None
    for number, span in enumerate(run.spans):
        started, due = (
            sum(other.start <= span.end + SLACK for other in each.spans)
            for each in (run, trial.expected)
        )
        is_its_last = workers[number] not in workers[number + 1 :]
        if span.status == "failed" and is_its_last and started < due:
            return Finding(
                "worker ended",
                f"task {span.task} failed at {span.end:.2f} s, and its worker never took "
                "another task. The worker must go on after an error: put the `try` inside "
                "the worker's loop, around one task, and do not leave the loop.",
            )
    return None


def _calls(run: Run) -> Counter[int]:
    return Counter(span.task for span in run.spans)


def _missing(trial: Trial) -> list[int]:
    return sorted(_calls(trial.expected).keys() - _calls(trial.run).keys())
