"""When each task started, and when the function ended."""

from itertools import pairwise

from ...i18n import Message, say, say_counted
from ...simulation.runs.run import Load, Run, Span
from ..parts import CaseResult, Finding, found

SLACK = 0.004  # seconds; less than would show in a message
POLLING = 0.5  # seconds that a loop may take to notice that the tasks have stopped


def start_order(trial: CaseResult) -> Finding | None:
    for (task, start), (later, early) in pairwise(sorted(starts(trial.run).items())):
        if early < start - SLACK:
            text = say(
                "Task {later} started before task {task}. The tasks should start in their order.",
                id="start-order",
                later=later,
                task=task,
            )
            return found("order of starts", text)
    return None


def at_once(trial: CaseResult) -> Finding | None:
    for span in (span for span in trial.run.spans if span.start > SLACK):
        text = say(
            "The call for {row} started at {start:.2f} s. All the calls should start at 0 s.",
            id="late-start",
            row=trial.name(span.task),
            start=span.start,
        )
        return found("late start", text)
    return None


def in_batches(trial: CaseResult) -> Finding | None:
    """Each task must start when the solution's does. A series is batches of one."""
    got, wanted = starts(trial.run), starts(trial.expected)
    wrong = [task for task in wanted if task in got and abs(got[task] - wanted[task]) > SLACK]
    if not wrong:
        return None
    if width(trial.run) == 1 and (finding := too_few(trial)):
        return finding
    start, due = got[min(wrong)], wanted[min(wrong)]
    # Tasks that take no time leave no way to tell one batch from the next.
    if all(span.start < span.end for span in trial.expected.spans):
        for moment in sorted({moment for moment in wanted.values() if moment <= due}):
            size, right = (_starting(run, moment) for run in (trial.run, trial.expected))
            if size and size != right and (size > right or start > due):
                text = say_counted(
                    "The batch at {start:.2f} s had {count} task, instead of {right}.",
                    "The batch at {start:.2f} s had {count} tasks, instead of {right}.",
                    id="batch-size",
                    count=size,
                    start=moment,
                    right=right,
                )
                return found("size of a batch", text)
    return _mistimed(trial, min(wrong), start, due)


def _mistimed(trial: CaseResult, task: int, start: float, due: float) -> Finding:
    seen = say(
        "Task {task} started at {start:.2f} s, instead of {due:.2f} s.",
        id="mistimed",
        task=task,
        start=start,
        due=due,
    )
    earlier = {span.task: span for span in trial.expected.spans if span.start < due - SLACK}
    if not earlier:
        nothing = say("There is nothing to wait for before it.")
        return found("wait at the start", seen, nothing)
    before = [span for span in trial.run.spans if span.task in earlier]
    pause = due - max(span.end for span in earlier.values())
    if pause <= SLACK:
        rule = say("It should start as soon as the previous work has ended.")
    elif period := trial.case.options.get("period"):
        rule = say(
            "The previous batch started at {began:.2f} s, and the period of {period:.2f} s "
            "should be counted from that moment.",
            began=max(span.start for span in before),
            period=period,
        )
    else:
        rule = say(
            "The previous work ended at {ended:.2f} s, and the wait of {pause:.2f} s should be "
            "counted from that moment.",
            ended=max(span.end for span in before),
            pause=pause,
        )
    if pause > SLACK and abs(start - (due - pause)) <= SLACK:
        return found("wait too short", seen, rule, say("This task started without that wait."))
    if start > due:
        return found("wait too long", seen, rule)
    return (
        found("wait too short", seen, rule)
        if pause > SLACK
        else found("started too early", seen, rule)
    )


def too_few(trial: CaseResult) -> Finding | None:
    peak, wanted = width(trial.run), width(trial.expected)
    if peak >= wanted or trial.run.error:
        return None
    text = say_counted(
        "Only {count} call ran at a time, but {wanted} should run at the same time.",
        "Only {count} calls ran at a time, but {wanted} should run at the same time.",
        id="too-few",
        count=peak,
        wanted=wanted,
    )
    return found("too few at once", text)


def wait_between(ended: float, start: float, number: int, wanted: float) -> Finding | None:
    """Judge the wait from the end of one attempt to the start of attempt `number`."""
    if (wait := start - ended) < -SLACK:
        text = say(
            "Attempt {number} started while the attempt before it was still running.",
            id="attempts-overlap",
            number=number,
        )
        return found("attempts overlap", text)
    if abs(wait - wanted) <= SLACK:
        return None
    text = say(
        "The wait before attempt {number} was {wait:.2f} s, instead of {wanted:.2f} s.",
        id="attempt-wait",
        number=number,
        wait=wait,
        wanted=wanted,
    )
    if wait > wanted:
        return found("wait too long", text)
    return found("wait too short", text)


def how_the_waits_grew(run: Run, number: int) -> Message:
    """For waits that should double, when the one before attempt `number` is wrong."""
    waits = [wait for _, wait in waits_before_retries(run)][: number - 1]
    if number == 2:
        return say("Work out by hand what your code gives for the first wait.")
    if max(waits) - min(waits) <= SLACK:
        return say("The wait did not grow. It must double after each failure.", id="no-doubling")
    return say("Each wait must be twice as long as the one before it.")


def wait_at_end(trial: CaseResult) -> Finding | None:
    run = trial.run
    extra = run.duration - run.working[1]
    if extra <= SLACK + (POLLING if trial.expected.cancelled else 0):
        return None
    text = say(
        "Your function waited {extra:.2f} s at the end, when it had nothing left to start.",
        id="wait-at-end",
        extra=extra,
    )
    return found("wait at the end", text, in_picture=False)


def waits_before_retries(run: Run) -> list[tuple[int, float]]:
    """For each call that repeats an earlier one: its task, and the wait since that one ended."""
    pairs = pairwise(sorted(run.spans))
    return [(one.task, again.start - one.end) for one, again in pairs if one.task == again.task]


def calls_alike(run: Run, expected: Run) -> int:
    """How many calls, from the first, start as they do in the expected run."""
    pairs = list(zip(by_start(run), by_start(expected), strict=False))
    differ = (a.task != b.task or abs(a.start - b.start) > SLACK for a, b in pairs)
    return next((number for number, differs in enumerate(differ) if differs), len(pairs))


def by_start(run: Run) -> list[Span]:
    return sorted(run.spans, key=lambda span: (round(span.start, 3), span.task))


def width(run: Run) -> int:
    """The most calls that were open at once."""
    return Load.of_spans(run.spans).peak


def starts(run: Run) -> dict[int, float]:
    return {span.task: span.start for span in run.spans}


def _starting(run: Run, moment: float) -> int:
    return sum(abs(span.start - moment) <= SLACK for span in run.spans)
