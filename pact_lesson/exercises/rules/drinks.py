"""A learner's first lines of asyncio, judged in the words of the kitchen."""

from ..parts import Finding, Trial
from ..scenarios.kitchen import DRINKS
from ..words import times
from .timing import SLACK


def all_ready(trial: Trial) -> Finding | None:
    run = trial.run
    for span in run.spans:
        if span.end > run.duration + SLACK or span.status == "cancelled":
            text = f"your function ended at {run.duration:.2f} s, before the {DRINKS[span.task]}"
            return Finding("drink not ready", f"{text} was ready. Use `await` to wait for it.")
    return None


def each_once(trial: Trial) -> Finding | None:
    for number, drink in enumerate(DRINKS[: trial.expected.total]):
        made = sum(span.task == number for span in trial.run.spans)
        if made == 0:
            return Finding("missing drink", f"the {drink} was never brewed.")
        if made > 1:
            return Finding("repeated drink", f"the {drink} was brewed {times(made)}, not once.")
    return None


def on_time(trial: Trial) -> Finding | None:
    spans = {span.task: span for span in trial.run.spans}
    in_order = any(span.start for span in trial.expected.spans)
    for right in trial.expected.spans:
        start = spans[right.task].start
        if abs(start - right.start) <= SLACK:
            continue
        text = f"the {DRINKS[right.task]} started at {start:.2f} s, instead of {right.start:.2f} s."
        if in_order:
            advice = "Start the tea at once, and start the coffee when the tea is ready."
            return Finding("order of drinks", f"{text} {advice}")
        if any(abs(other.end - start) <= SLACK for other in spans.values()):
            advice = "It waited until the other drink was ready. Start both before you wait."
            return Finding("one after the other", f"{text} {advice}")
        return Finding("late start", text)
    return None


def served_at_once(trial: Trial) -> Finding | None:
    extra = trial.run.duration - trial.expected.duration
    if extra <= SLACK:
        return None
    return Finding("wait at the end", f"everything was ready, but you waited {extra:.2f} s more.")
