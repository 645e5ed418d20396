"""The ideas that beginners most often get wrong. Each is explained here once, and in one lesson."""

from typing import NamedTuple

from ..i18n import Message, say
from ..simulation import slips


class Idea(NamedTuple):
    explanation: Message
    lesson: str  # the name of its file, without the ending
    heading: str  # as the lesson's Markdown has it


CALL_ONLY_MAKES_A_COROUTINE = Idea(slips.NEVER_AWAITED, "00_setup", "## A function that can pause")
ONLY_ASYNC_THINGS_ARE_AWAITED = Idea(
    slips.NOT_AWAITABLE, "00_setup", "## A function that can pause"
)
SLEEP_BLOCKS = Idea(slips.BLOCKING_SLEEP, "00_setup", "## Waiting without `await`")
GATHER_NEEDS_A_STAR = Idea(slips.MISSING_STAR, "01_gather", "## Many calls")
AWAITS_DO_NOT_OVERLAP = Idea(
    say(
        "Calling an async function does not start it, and an `await` does not go on until its "
        "work has ended. So awaits that follow each other never overlap. To run several things "
        "at once, give them to one `gather`, or make an asyncio task of each before you wait.",
        id="idea-overlap",
    ),
    "00_setup",
    "## Waiting together",
)
AWAIT_GOES_OUTSIDE = Idea(
    say(
        "`gather` and `create_task` need work that has not been awaited yet, but here they got "
        "a finished result. An `await` before each call runs that call to its end first. Leave "
        "those out, and await only the whole.",
        id="idea-await-outside",
    ),
    "00_setup",
    "## Waiting together",
)
STARTING_IS_NOT_WAITING = Idea(
    say(
        "`gather` and `create_task` start work, and return at once. What they return is not the "
        "result. To wait for the work and get its result, you must await what they return.",
        id="idea-not-waited-for",
    ),
    "00_setup",
    "## Starting work in the background",
)
TASK_IS_NOT_ITS_RESULT = Idea(
    say(
        "An asyncio task is not its result. `.result()` gives that, but only when the task has "
        "ended. So something must wait for it first, such as the `TaskGroup` that made it.",
        id="idea-result",
    ),
    "05_stopping",
    "## A `TaskGroup` does both parts",
)
TASKS_START_BY_THEMSELVES = Idea(
    say(
        "Everything that is given to `gather` or `create_task` starts by itself, at once. It does "
        "not wait until you await it.",
        id="idea-start-at-once",
    ),
    "00_setup",
    "## Starting work in the background",
)
LOOP_IS_RUNNING = Idea(
    say(
        "An event loop is already running your function, and a second one cannot run inside it. "
        "Use `await` instead.",
        id="idea-second-loop",
    ),
    "00_setup",
    "## A function that can pause",
)
TASK_IS_A_FUNCTION = Idea(
    say(
        "A function and a call of it are different things. `await`, `gather` and `create_task` "
        "need the call, with its round brackets. Code that makes the call later needs the "
        "function itself: its name alone, or `partial(function, argument)`.",
        id="idea-task-is-a-function",
    ),
    "02_series",
    "## Work that has not started",
)
LAMBDA_READS_LATE = Idea(
    say(
        "A `lambda` or an inner function reads its variables when it runs, and by then the loop "
        "may have moved on. `partial` keeps the values that they have now.",
        id="idea-lambda",
    ),
    "02_series",
    "## Work that has not started",
)
COROUTINE_RUNS_ONCE = Idea(
    say(
        "A coroutine can run only once. To run the work again, call the function again, which "
        "makes a new coroutine.",
        id="idea-runs-once",
    ),
    "02_series",
    "## Work that has not started",
)
ERRORS_ARE_RAISED = Idea(
    say(
        "When a call fails, `await` and `gather` raise its error. To keep the error as a result, "
        "catch it with `except`, or give `gather` the argument `return_exceptions=True`.",
        id="idea-collect-errors",
    ),
    "01_gather",
    "## Errors in `gather`",
)
FAILURE_STOPS_NO_OTHER = Idea(
    say(
        "When one call fails, the others do not stop by themselves. `gather` does not cancel "
        "them, not even inside the block of a `TaskGroup`. A `TaskGroup` cancels the asyncio "
        "tasks that were made with its own `create_task`, when one of those raises an error.",
        id="idea-others-go-on",
    ),
    "05_stopping",
    "## A `TaskGroup` does both parts",
)
CANCELLING_ONLY_ASKS = Idea(
    say(
        "`cancel()` only asks an asyncio task to stop. It has stopped only when you have waited "
        "for it.",
        id="idea-cancel-asks",
    ),
    "05_stopping",
    "## Cancelling",
)
CANCELLATION_MUST_PASS = Idea(
    say(
        "A timeout and the stop button both work by cancelling, so code that catches a "
        "cancellation cannot be stopped. `except Exception` lets it through. `except:`, "
        "`except BaseException` and `except CancelledError` catch it.",
        id="idea-cancellation",
    ),
    "06_pact",
    "## Collecting the errors",
)
SEMAPHORE_IS_NOT_A_RATE = Idea(
    say(
        "A limit on how many calls are open is not a limit on the calls in a second. If the next "
        "call starts as soon as a reply is back, quick replies break the quota.",
        id="idea-not-a-rate",
    ),
    "08_rate_limits",
    "## A semaphore is not a rate",
)
LIMIT_MUST_BE_SHARED = Idea(
    say(
        "Your function made a new semaphore for each call. A semaphore limits only the calls "
        "that share it, so make it once.",
        id="idea-not-shared",
    ),
    "08_rate_limits",
    "## A semaphore is not a rate",
)
UPDATE_GETS_LOST = Idea(
    say(
        "At every `await`, a shared variable may change. A line that reads the variable, then "
        "waits, and then writes it, overwrites what the other workers wrote during the wait.",
        id="idea-lost-update",
    ),
    "15_shared_state",
    "## Step through it",
)
BAD_STATUS_RAISES_NOTHING = Idea(
    say(
        "A reply with a bad status is still a reply, so the client raises no error for it. Your "
        "own code has to look at the status.",
        id="idea-bad-status",
    ),
    "11_http",
    "## The client",
)
REPLY_IS_NOT_ITS_DATA = Idea(
    say(
        "A reply is not the data itself. It also has a status and headers. `reply.json()` gives "
        "the data.",
        id="idea-json",
    ),
    "11_http",
    "## The client",
)
CLIENT_HAS_ITS_OWN_ERRORS = Idea(
    say(
        "The client has two kinds of error. If no reply comes in time, it raises an "
        "`httpx2.TransportError`, which is not a `TimeoutError`. For every bad status, also 429 "
        "and 503, `raise_for_status()` raises an `httpx2.HTTPStatusError`. An `except` for one "
        "kind does not catch the other.",
        id="idea-client-errors",
    ),
    "11_http",
    "## What each status means for us",
)
SHARED_CLIENT = Idea(
    say(
        "Your function put the `Idempotency-Key` into `client.headers`. All the calls share that "
        "client, so a retry is sent with the key of another customer. Give each call its own "
        "key, with the argument `headers=`.",
        id="idea-shared-client",
    ),
    "12_one_call",
    "## Making a call safe to repeat",
)
