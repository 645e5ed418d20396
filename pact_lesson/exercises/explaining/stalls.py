"""A function that never ends: it waits for ever, or goes round for ever."""

import ast
from collections import Counter

from .. import source
from ..parts import Finding, Trial, Wait

# The method that is waiting, and what that means.
WAITING = {
    "Semaphore.acquire": "This line waits for a semaphore that has no free slot, and nothing "
    "will release one. Each `acquire` needs exactly one `release`.",
    "Lock.acquire": "This line waits for a lock that nothing will release.",
    "Queue.join": "This line waits until `task_done()` has been called for each item of the queue.",
    "Queue.put": "This line waits for room in a full queue, and nothing will take an item out.",
    "Queue.get": "This line waits for an item from an empty queue, and nothing will put one in.",
    "Event.wait": "This line waits for an event that nothing will set.",
}


def deadlock(trial: Trial) -> Finding:
    text = f"your function stopped at {trial.run.duration:.2f} s, and would wait for ever."
    for method, meaning in WAITING.items():
        for wait in trial.stuck:
            if wait.inside == method and wait.places:
                if method == "Semaphore.acquire" and trial.run.failed:
                    return kept_slot(trial)
                finding = Finding("deadlock", f"{text} {meaning}").at(wait.places[-1])
                return _taken_twice(finding, trial) if method == "Semaphore.acquire" else finding
    places = [wait.places[-1] for wait in trial.stuck if wait.places]
    return Finding("deadlock", f"{text} Nothing is left that could end its wait.").at(*places[-1:])


def _taken_twice(finding: Finding, trial: Trial) -> Finding:
    taken = [
        (place, ast.unparse(node.value))
        for place, node in source.at_home(trial.function)
        if isinstance(node, ast.Attribute) and node.attr == "acquire"
    ]
    if len(taken) != 2 or taken[0][1] != taken[1][1]:
        return finding
    text = "Your function acquires in two lines, so each piece of work takes two slots."
    return finding.adding(f"{text} Keep only one of them.", *(place for place, _ in taken))


def kept_slot(trial: Trial) -> Finding:
    places = [w.places[-1] for w in trial.stuck if w.places and w.inside in WAITING]
    return Finding(
        "slot not returned",
        "after calls had failed, the other calls waited for ever for a free slot. A call that "
        "fails must give its slot back too. Do that in a `finally` block.",
    ).at(*places[:1])


def real_wait(waits: list[Wait]) -> Finding:
    text = "your function uses a thread or a real connection, which the simulation cannot run."
    return Finding("real wait", f"{text} This exercise needs neither.").at(*waits[0].places[-1:])


def endless(trial: Trial, waits: list[Wait]) -> Finding:
    text = "your function did not end, so the check stopped it."
    for number, calls in Counter(span.task for span in trial.run.spans).most_common(1):
        if calls > 20 and trial.noun == "task":
            text += f" It called task {number} again and again."
    # The outermost loop, because chance decides which inner line was running.
    for place in (place for wait in waits for place in wait.places):
        for node in place.nodes():
            if isinstance(node, ast.While):
                advice = "It never left this loop. Look at what should make the loop stop."
                return Finding("no end", f"{text} {advice}").at(place.of(node))
    run = trial.run
    if run.duration > 3 * trial.expected.end and 2 * run.cancelled > len(run.spans):
        seen = "Most of its calls were cancelled before their reply came. Give a reply more time."
        return Finding("no end", f"{text} {seen}")
    return Finding("no end", f"{text} Look for a loop that never stops.")
