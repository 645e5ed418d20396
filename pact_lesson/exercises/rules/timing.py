"""When each task started, and when the function ended."""

from itertools import pairwise

from ...simulation.runs.run import Load, Run
from ..parts import Finding, Rule, Trial
from ..words import count, nth, numbered

SLACK = 0.004  # seconds; less than would show in a message
POLLING = 0.5  # seconds that a loop may take to notice that the tasks have stopped


def start_order(trial: Trial) -> Finding | None:
    for (task, start), (later, early) in pairwise(sorted(_starts(trial.run).items())):
        if early < start - SLACK:
            text = f"task {later} started before task {task}. Start the tasks in their order."
            return Finding("order of starts", text)
    return None


def at_once(trial: Trial) -> Finding | None:
    for span in trial.run.spans:
        if span.start > SLACK:
            text = f"the call for {trial.noun} {span.task} started at {span.start:.2f} s."
            return Finding(
                "late start", f"{text} All the calls should start at once, at 0 s.", moment=0
            )
    return None


def in_groups(group: str) -> Rule:
    """For tasks that start together. `group` is "batch", or "task" for groups of one."""

    def rule(trial: Trial) -> Finding | None:
        starts, wanted = _starts(trial.run), _starts(trial.expected)
        wrong = [t for t in wanted if t in starts and abs(starts[t] - wanted[t]) > SLACK]
        if not wrong:
            return None
        task = min(wrong)
        start, due = starts[task], wanted[task]
        if width(trial.run) == 1 and (finding := too_few(trial)):
            return finding
        # Tasks that take no time leave no way to tell one group from the next.
        if group == "task" or any(span.start == span.end for span in trial.expected.spans):
            last = f"task {task - 1}" if group == "task" else f"the {group} before it"
            return _mistimed(trial, f"task {task}", last, start, due)
        moments = sorted(set(wanted.values()))
        number = moments.index(due) + 1
        for each, moment in enumerate(moments[:number], start=1):
            size, right = (_starting(run, moment) for run in (trial.run, trial.expected))
            if size and size != right and (size > right or start > due):
                text = f"{nth(each, group)} started with {count(size, 'task')}, instead of {right}."
                return Finding(f"size of a {group}", text)
        members = numbered("task", sorted(t for t in wanted if wanted[t] == due))
        this = f"{nth(number, group)} ({members})"
        return _mistimed(trial, this, f"the {group} before it", start, due)

    return rule


def _mistimed(trial: Trial, this: str, last: str, start: float, due: float) -> Finding:
    seen = f"{this} started at {start:.2f} s, instead of {due:.2f} s."
    earlier = {span.task: span for span in trial.expected.spans if span.start < due - SLACK}
    if not earlier:
        text = f"{seen} There is nothing to wait for before it."
        return Finding("wait at the start", text, moment=0)
    before = [span for span in trial.run.spans if span.task in earlier]
    began, ended = max(span.start for span in before), max(span.end for span in before)
    pause = due - max(span.end for span in earlier.values())
    if pause <= SLACK:
        seen += f" It should start as soon as {last} has ended."
    elif period := trial.case.options.get("period"):
        seen += f" {last.capitalize()} started at {began:.2f} s, and the period of"
        seen += f" {period:.2f} s should be counted from that moment."
    else:
        seen += f" {last.capitalize()} ended at {ended:.2f} s, and the wait of {pause:.2f} s"
        seen += " should be counted from that moment."
    if start > due:
        return Finding("wait too long", seen, moment=due)
    if pause > SLACK and abs(start - ended) <= SLACK:
        seen += " Your function did not wait at all between them."
    return Finding("wait too short" if pause > SLACK else "started too early", seen)


def idle_worker(trial: Trial) -> Finding | None:
    starts = _starts(trial.run)
    for span in trial.expected.spans:
        if starts.get(span.task, 0) > span.start + SLACK:
            if finding := too_few(trial):
                return finding
            text = f"a worker was free at {span.start:.2f} s, but task {span.task} started only at"
            return Finding("idle worker", f"{text} {starts[span.task]:.2f} s.", moment=span.start)
    return None


def too_few(trial: Trial) -> Finding | None:
    peak, wanted = width(trial.run), width(trial.expected)
    if peak >= wanted or trial.run.error:
        return None
    text = f"only {count(peak, 'call')} ran at a time, but {wanted} should run at the same time."
    return Finding("too few at once", text, moment=trial.run.working[0])


def width(run: Run) -> int:
    return Load.of_spans(run.spans).peak


def too_slow(trial: Trial) -> Finding | None:
    run, best = trial.run, trial.expected.duration
    allowed = best * 1.15 + 0.1
    if run.duration <= allowed or run.error or trial.expected.error:
        return None
    text = f"your function took {run.duration:.2f} s. The job can be done in {best:.2f} s"
    return Finding("too slow", f"{text}, and the most allowed is {allowed:.2f} s.")


def wait_at_end(trial: Trial) -> Finding | None:
    return _ending(trial, POLLING if trial.expected.cancelled else 0)


def long_wait_at_end(trial: Trial) -> Finding | None:
    return _ending(trial, POLLING)


def _ending(trial: Trial, allowed: float) -> Finding | None:
    run = trial.run
    extra = run.duration - run.working[1]
    if extra <= allowed + SLACK:
        return None
    after = " after its last call had ended" if run.spans else ""
    text = f"your function waited {extra:.2f} s{after}, although it had nothing left to start."
    return Finding("wait at the end", text, moment=run.working[1])


def _starts(run: Run) -> dict[int, float]:
    return {span.task: span.start for span in run.spans}


def _starting(run: Run, moment: float) -> int:
    return sum(abs(span.start - moment) <= SLACK for span in run.spans)
