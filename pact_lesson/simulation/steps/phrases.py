"""What is said about each thing that a task can wait for. The values are `filled` in later."""

from typing import NamedTuple

from ...words import Text, say, say_counted


class Phrases(NamedTuple):
    pause: Text  # the step in which a task pauses
    waiting: Text  # beside the task's name, while it waits
    woken: Text  # the step in which tasks become ready
    ready: Text  # beside the task's name, until its turn
    # For common waits, a pause sentence that includes the end time: (plain, naming the call).
    until: tuple[Text, Text] | None = None


SLEEP = Phrases(
    say("step-waits-sleep", "{task} waits for its sleep to end."),
    say("step-waiting-sleep", "for its sleep to end"),
    say_counted(
        "step-woken-sleep",
        "{tasks} is ready, because the sleep is over.",
        "{tasks} are ready, because the sleep is over.",
        count=1,
    ),
    say("step-ready-sleep", "the sleep is over"),
    (
        say("step-waits-sleep-until", "{task} waits for its sleep to end, at {time}."),
        say("step-waits-sleep-inside", "{task} waits in `{call}` for its sleep to end, at {time}."),
    ),
)
REPLY = Phrases(
    say("step-waits-reply", "{task} waits for the service's reply."),
    say("step-waiting-reply", "for the service's reply"),
    say_counted(
        "step-woken-reply",
        "{tasks} is ready, because the service has replied.",
        "{tasks} are ready, because the service has replied.",
        count=1,
    ),
    say("step-ready-reply", "the service has replied"),
    (
        say("step-waits-reply-until", "{task} waits for the service's reply, at {time}."),
        say(
            "step-waits-reply-inside",
            "{task} waits in `{call}` for the service's reply, at {time}.",
        ),
    ),
)
TURN = Phrases(
    say("step-waits-turn", "{task} waits for its next turn."),
    say("step-waiting-turn", "for its next turn"),
    say_counted(
        "step-woken-turn",
        "{tasks} is ready, because it only let the others go first.",
        "{tasks} are ready, because they only let the others go first.",
        count=1,
    ),
    say("step-ready-turn", "it only let the others go first"),
)
NEXT = Phrases(
    say("step-waits-next", "{task} waits for the next result of `as_completed`."),
    say("step-waiting-next", "for the next result of `as_completed`"),
    say_counted(
        "step-woken-next",
        "{tasks} is ready, because one of the asyncio tasks has ended.",
        "{tasks} are ready, because one of the asyncio tasks has ended.",
        count=1,
    ),
    say("step-ready-next", "one of the asyncio tasks has ended"),
)
WAIT_FOR = Phrases(
    say("step-waits-wait-for", "{task} waits for the work given to `wait_for`."),
    say("step-waiting-wait-for", "for the work given to `wait_for`"),
    say_counted(
        "step-woken-wait-for",
        "{tasks} is ready, because that work has ended.",
        "{tasks} are ready, because that work has ended.",
        count=1,
    ),
    say("step-ready-wait-for", "that work has ended"),
)
STOPPING = Phrases(
    say("step-waits-stopping", "{task} waits for `wait_for` to finish cancelling."),
    say("step-waiting-stopping", "for `wait_for` to finish cancelling"),
    say_counted(
        "step-woken-stopping",
        "{tasks} is ready, because `wait_for` has finished cancelling.",
        "{tasks} are ready, because `wait_for` has finished cancelling.",
        count=1,
    ),
    say("step-ready-stopping", "`wait_for` has finished cancelling"),
)
SEMAPHORE = Phrases(
    say("step-waits-semaphore", "{task} waits for a slot in the semaphore."),
    say("step-waiting-semaphore", "for a slot in the semaphore"),
    say_counted(
        "step-woken-semaphore",
        "{tasks} is ready, because a slot in the semaphore is free.",
        "{tasks} are ready, because a slot in the semaphore is free.",
        count=1,
    ),
    say("step-ready-semaphore", "a slot in the semaphore is free"),
)
LOCK = Phrases(
    say("step-waits-lock", "{task} waits for the lock."),
    say("step-waiting-lock", "for the lock"),
    say_counted(
        "step-woken-lock",
        "{tasks} is ready, because the lock was released.",
        "{tasks} are ready, because the lock was released.",
        count=1,
    ),
    say("step-ready-lock", "the lock was released"),
)
EVENT = Phrases(
    say("step-waits-event", "{task} waits for the event to be set."),
    say("step-waiting-event", "for the event to be set"),
    say_counted(
        "step-woken-event",
        "{tasks} is ready, because the event was set.",
        "{tasks} are ready, because the event was set.",
        count=1,
    ),
    say("step-ready-event", "the event was set"),
)
CONDITION = Phrases(
    say("step-waits-condition", "{task} waits for the condition."),
    say("step-waiting-condition", "for the condition"),
    say_counted(
        "step-woken-condition",
        "{tasks} is ready, because the condition was notified.",
        "{tasks} are ready, because the condition was notified.",
        count=1,
    ),
    say("step-ready-condition", "the condition was notified"),
)
BARRIER = Phrases(
    say("step-waits-barrier", "{task} waits for the other asyncio tasks to reach the barrier."),
    say("step-waiting-barrier", "for the other asyncio tasks to reach the barrier"),
    say_counted(
        "step-woken-barrier",
        "{tasks} is ready, because the barrier has opened.",
        "{tasks} are ready, because the barrier has opened.",
        count=1,
    ),
    say("step-ready-barrier", "the barrier has opened"),
)
GET = Phrases(
    say("step-waits-get", "{task} waits for an item from the queue."),
    say("step-waiting-get", "for an item from the queue"),
    say_counted(
        "step-woken-get",
        "{tasks} is ready, because an item was put in the queue.",
        "{tasks} are ready, because an item was put in the queue.",
        count=1,
    ),
    say("step-ready-get", "an item was put in the queue"),
)
PUT = Phrases(
    say("step-waits-put", "{task} waits for space in the queue."),
    say("step-waiting-put", "for space in the queue"),
    say_counted(
        "step-woken-put",
        "{tasks} is ready, because the queue has space.",
        "{tasks} are ready, because the queue has space.",
        count=1,
    ),
    say("step-ready-put", "the queue has space"),
)
JOIN = Phrases(
    say("step-waits-join", "{task} waits for every item of the queue to be done."),
    say("step-waiting-join", "for every item of the queue to be done"),
    say_counted(
        "step-woken-join",
        "{tasks} is ready, because every item of the queue is done.",
        "{tasks} are ready, because every item of the queue is done.",
        count=1,
    ),
    say("step-ready-join", "every item of the queue is done"),
)
GROUP = Phrases(
    say("step-waits-group", "{task} waits for the asyncio tasks of its `TaskGroup`."),
    say("step-waiting-group", "for the asyncio tasks of its `TaskGroup`"),
    say_counted(
        "step-woken-group",
        "{tasks} is ready, because its `TaskGroup` has ended.",
        "{tasks} are ready, because their `TaskGroup` has ended.",
        count=1,
    ),
    say("step-ready-group", "its `TaskGroup` has ended"),
)
THREAD = Phrases(
    say("step-waits-thread", "{task} waits for its thread."),
    say("step-waiting-thread", "for its thread"),
    say_counted(
        "step-woken-thread",
        "{tasks} is ready, because the function on the thread has returned.",
        "{tasks} are ready, because the function on the thread has returned.",
        count=1,
    ),
    say("step-ready-thread", "the function on the thread has returned"),
)
WAIT = Phrases(
    say("step-waits-wait", "{task} waits for the asyncio tasks given to `asyncio.wait`."),
    say("step-waiting-wait", "for the asyncio tasks given to `asyncio.wait`"),
    say_counted(
        "step-woken-wait",
        "{tasks} is ready, because `asyncio.wait` has its answer.",
        "{tasks} are ready, because `asyncio.wait` has its answer.",
        count=1,
    ),
    say("step-ready-wait", "`asyncio.wait` has its answer"),
)
GATHER = Phrases(
    say("step-waits-gather", "{task} waits for the asyncio tasks given to `gather`."),
    say("step-waiting-gather", "for the asyncio tasks given to `gather`"),
    say_counted(
        "step-woken-gather",
        "{tasks} is ready, because `gather` has its answer.",
        "{tasks} are ready, because `gather` has its answer.",
        count=1,
    ),
    say("step-ready-gather", "`gather` has its answer"),
)
TASK = Phrases(
    say("step-waits-task", "{task} waits for `{awaited}` to end."),
    say("step-waiting-task", "for `{awaited}` to end"),
    say_counted(
        "step-woken-task",
        "{tasks} is ready, because the asyncio task that it awaits has ended.",
        "{tasks} are ready, because the asyncio task that they await has ended.",
        count=1,
    ),
    say("step-ready-task", "the asyncio task that it awaits has ended"),
)
FUNCTION = Phrases(
    say("step-waits-function", "{task} waits for `{awaited}`."),
    say("step-waiting-function", "for `{awaited}`"),
    say_counted(
        "step-woken-function",
        "{tasks} is ready, because the wait inside `{awaited}` is over.",
        "{tasks} are ready, because the wait inside `{awaited}` is over.",
        count=1,
    ),
    say("step-ready-function", "the wait inside `{awaited}` is over"),
)
RESULT = Phrases(
    say("step-waits-result", "{task} waits for a result."),
    say("step-waiting-result", "for a result"),
    say_counted(
        "step-woken-result",
        "{tasks} is ready, because the result has come.",
        "{tasks} are ready, because the result has come.",
        count=1,
    ),
    say("step-ready-result", "the result has come"),
)

# These can end any wait.
TIMED_OUT = say_counted(
    "step-woken-timed-out",
    "{tasks} is ready, because its time limit has passed.",
    "{tasks} are ready, because their time limit has passed.",
    count=1,
)
BY_CANCELLATION = say_counted(
    "step-woken-cancelled",
    "{tasks} is ready, because what it awaits was cancelled.",
    "{tasks} are ready, because what they await was cancelled.",
    count=1,
)
BY_FAILURE = say_counted(
    "step-woken-failed",
    "{tasks} is ready, because what it awaits has failed.",
    "{tasks} are ready, because what they await has failed.",
    count=1,
)
READY_TIMED_OUT = say("step-ready-timed-out", "its time limit has passed")
