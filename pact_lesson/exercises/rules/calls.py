"""Which tasks ran, how often, how many at once, and how they ended."""

from collections import Counter

from ...i18n import Message, say, say_counted
from ...simulation.runs.run import Run
from ..parts import CaseResult, Finding, found
from .timing import POLLING, width


def repeated(trial: CaseResult) -> Finding | None:
    for task, times in sorted(_calls(trial.run).items()):
        if times > 1:
            text = say(
                "The call for {row} was made {times} times, instead of once.",
                id="repeated",
                row=trial.name(task),
                times=times,
            )
            return found("repeated task", text, _no_call(trial))
    return None


def lost(trial: CaseResult) -> Finding | None:
    if (text := _no_call(trial)) is None:
        return None
    if not trial.run.spans:
        text = say("Your function made no call at all.", id="no-calls")
        for request in trial.run.facts.get("requests", [])[:1]:  # these have no row
            text = say(
                "Your function sent `{request}`, instead of `{wanted}`.",
                id="wrong-address",
                request=request.replace("`", "'"),
                wanted=trial.expected.facts["requests"][0],
            )
            return found("wrong argument", text, in_picture=False)
    others = sorted(_calls(trial.run).keys() - _calls(trial.expected).keys())
    if not others:
        return found("lost task", text)
    instead = say("There were calls for {rows} instead.", rows=trial.names(others))
    return found("lost task", text, instead)


def lost_without_error(trial: CaseResult) -> Finding | None:
    """Like `lost`, for exercises that allow skipping the other tasks after an error."""
    return None if trial.run.error else lost(trial)


def outlived(trial: CaseResult) -> Finding | None:
    run = trial.run
    if not run.outlived:
        return None
    seen = say_counted(
        "Your function ended at {ended:.2f} s, but {count} call ran until {end:.2f} s.",
        "Your function ended at {ended:.2f} s, but {count} calls ran until {end:.2f} s.",
        id="outlived",
        count=run.outlived,
        ended=run.duration,
        end=run.end,
    )
    rule = say("It must wait until every call that it started has ended.")
    if all(span.status == "cancelled" for span in run.spans if span.end > run.duration):
        rule = say("These calls were cancelled, but they were still cleaning up.")
    return found("work left running", seen, rule)


def left_running(trial: CaseResult) -> Finding | None:
    run = trial.run
    if run.outlived or not run.left_running:
        return outlived(trial)
    seen = say_counted(
        "Your function ended at {ended:.2f} s, and left {count} asyncio task unfinished.",
        "Your function ended at {ended:.2f} s, and left {count} asyncio tasks unfinished.",
        id="tasks-left",
        count=run.left_running,
        ended=run.duration,
    )
    rule = say("Await each task that you create, or cancel it and then await it.")
    return found("work left running", seen, rule)


def too_many(trial: CaseResult) -> Finding | None:
    peak = width(trial.run)
    allowed = trial.case.options.get("concurrency", max(width(trial.expected), 1))
    if peak <= allowed:
        return None
    text = say(
        "{peak} calls ran at once. The most allowed is {most}.",
        id="too-many",
        peak=peak,
        most=allowed,
    )
    why = None
    if len(trial.seen.semaphores) == 1:
        slots, _ = trial.seen.semaphores[0]
        why = say("Your semaphore has {slots} slots.", id="semaphore-size", slots=slots)
        if slots <= allowed:
            why = say(
                "Your semaphore is small enough, so some calls ran without a slot of their own. "
                "Each call must hold one slot, from its start to its end.",
                id="call-without-slot",
            )
    return found("too many at once", text, why)


def not_wanted(trial: CaseResult) -> Finding | None:
    run, wanted = trial.run, _calls(trial.expected)
    for span in (span for span in run.spans if span.task not in wanted):
        text = say(
            "The call for {row} started at {start:.2f} s, but it should not start at all.",
            id="not-wanted",
            row=trial.name(span.task),
            start=span.start,
        )
        failed = [s.task for s in run.spans if s.status == "failed" and s.end <= span.start]
        before = say_counted(
            "By then, {count} task had failed.",
            "By then, {count} tasks had failed.",
            count=len(failed),
        )
        return found("should not have started", text, before if failed else None)
    return None


def cancellations(trial: CaseResult) -> Finding | None:
    wanted = {span.task: span for span in trial.expected.spans}
    for span in trial.run.spans:
        right = wanted[span.task]
        if span.status == "cancelled" != right.status:
            return _cancelled_needlessly(trial, [span.task])
        is_late = span.status != "cancelled" or span.end > right.end + POLLING
        if right.status == "cancelled" and is_late:
            last = max((s for s in wanted.values() if s.status != "cancelled"), key=lambda s: s.end)
            text = say(
                "Task {task} ran until {end:.2f} s. It should be cancelled at {due:.2f} s, "
                "when task {other} ended.",
                id="not-cancelled",
                task=span.task,
                end=span.end,
                due=last.end,
                other=last.task,
            )
            return found("not cancelled", text)
    return None


def all_finished(trial: CaseResult) -> Finding | None:
    cut = sorted(span.task for span in trial.run.spans if span.status == "cancelled")
    all_should = not (trial.expected.error or trial.expected.cancelled)
    return _cancelled_needlessly(trial, cut) if cut and all_should else None


def _cancelled_needlessly(trial: CaseResult, rows: list[int]) -> Finding:
    text = say(
        "The work on {rows} was cancelled, but it should run to its end.",
        id="cancelled-needlessly",
        rows=trial.names(rows),
    )
    return found("cancelled needlessly", text)


def _calls(run: Run) -> Counter[int]:
    return Counter(span.task for span in run.spans)


def _no_call(trial: CaseResult) -> Message | None:
    if missing := sorted(_calls(trial.expected).keys() - _calls(trial.run).keys()):
        return say("There was no call for {rows}.", id="no-call", rows=trial.names(missing))
    return None
