"""The database and the file."""

from ...simulation.scenarios.process_file import ProcessFile
from ..explaining.suspects import lost_update
from ..parts import Finding, Trial
from ..words import brief, numbered

MOST_LINES_HELD = 150  # room for a queue of 100, the running calls and a chunk


def every_step(trial: Trial) -> Finding | None:
    run = trial.run
    for step in ("connect", "create_table"):
        if step not in run.facts["steps"]:
            return Finding("missing step", f"`db.{step}()` was never called.")
    if not run.facts["connected"]:
        return None
    text = "the connection was still open when your function ended."
    if run.error:
        text += (
            " An error ended the function before `db.disconnect()` ran. Put everything after "
            "`db.connect()` in a `try` block, and disconnect in its `finally` block."
        )
    else:
        text += " `db.disconnect()` was never called."
    return Finding("connection left open", text)


def all_finished(trial: Trial) -> Finding | None:
    cut = sorted(span.task for span in trial.run.spans if span.status == "cancelled")
    if not cut or trial.expected.error:
        return None
    text = f"the work on {numbered(trial.noun, cut)} was cancelled. It should run to its end."
    return Finding("cancelled needlessly", text)


def small_memory(trial: Trial) -> Finding | None:
    file = trial.case.scenario
    assert isinstance(file, ProcessFile)
    held = trial.run.facts["memory"] // file.line_length
    if held <= MOST_LINES_HELD:
        return None
    return Finding(
        "too much held",
        f"at one moment, {held} lines had been read and were not yet processed. The most "
        f"allowed is {MOST_LINES_HELD}. The loop that reads the file must itself wait while "
        "all the workers are busy.",
    )


def no_lost_update(trial: Trial) -> Finding | None:
    got, wanted = trial.run.results, trial.expected.results
    if not isinstance(got, int) or got >= wanted or not (place := lost_update(trial.function)):
        return None
    if len(set(trial.run.details.caller)) == 1:
        return None
    return Finding(
        "lost update",
        f"your function returned {brief(got)}, instead of {wanted}. This line reads the shared "
        "value, then waits, and then writes it. That overwrites what the other workers wrote "
        "during the wait. Await the amount on a line of its own, and use it on the next line.",
    ).at(place)
