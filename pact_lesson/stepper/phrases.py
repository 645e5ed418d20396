"""What is said about each thing that a task can wait for."""

from typing import NamedTuple

from ..i18n import Message, say


class Phrases(NamedTuple):
    awaited: Message  # it completes "{task} waits ..."
    reason: Message  # it completes "{task} is ready, because ..."


SLEEP = Phrases(say("for its sleep to end"), say("the sleep is over"))
REPLY = Phrases(say("for the service's reply"), say("the service has replied"))
TURN = Phrases(say("for its next turn"), say("the others have had their turns"))
NEXT = Phrases(
    say("for the next result of `as_completed`"), say("one of the asyncio tasks has ended")
)
WAIT_FOR = Phrases(say("for the work given to `wait_for`"), say("that work has ended"))
STOPPING = Phrases(
    say("for `wait_for` to finish cancelling"), say("`wait_for` has finished cancelling")
)
SEMAPHORE = Phrases(say("for a slot in the semaphore"), say("a slot in the semaphore is free"))
LOCK = Phrases(say("for the lock"), say("the lock was released"))
EVENT = Phrases(say("for the event to be set"), say("the event was set"))
CONDITION = Phrases(say("for the condition"), say("the condition was notified"))
BARRIER = Phrases(
    say("for the other asyncio tasks to reach the barrier"), say("the barrier has opened")
)
GET = Phrases(say("for an item from the queue"), say("an item was put in the queue"))
PUT = Phrases(say("for space in the queue"), say("the queue has space"))
JOIN = Phrases(
    say("for every item of the queue to be done"), say("every item of the queue is done")
)
GROUP = Phrases(say("for the asyncio tasks of its `TaskGroup`"), say("the `TaskGroup` has ended"))
THREAD = Phrases(say("for its thread"), say("the function on the thread has returned"))
WAIT = Phrases(
    say("for the asyncio tasks given to `asyncio.wait`"), say("`asyncio.wait` has its answer")
)
GATHER = Phrases(say("for the asyncio tasks given to `gather`"), say("`gather` has its answer"))
TASK = Phrases(say("for `{awaited}` to end"), say("`{awaited}` has ended"))
FUNCTION = Phrases(say("for `{awaited}`"), say("the wait inside `{awaited}` is over"))
RESULT = Phrases(say("for a result"), say("the result has come"))

# These reasons can end any wait.
TIMED_OUT = say("the time limit has passed")
BY_CANCELLATION = say("what was awaited has been cancelled")
BY_FAILURE = say("what was awaited has failed")
