"""One explanation of each common slip in asyncio, for the stepper and the checker to share."""

from ..i18n import say

NEVER_AWAITED = say(
    "Calling an `async def` function only makes a coroutine. It runs only when something awaits "
    "it.",
    id="slip-never-awaited",
)
NOT_AWAITABLE = say(
    "What follows `await` must be async. A list, another ordinary value or an ordinary "
    "function does not become async when you write `await` before it.",
    id="slip-not-awaitable",
)
MISSING_STAR = say(
    "`gather` takes each coroutine as a separate argument. To give it a list or a generator, "
    "write `*` before that.",
    id="slip-missing-star",
)
BLOCKING_SLEEP = say(
    "`time.sleep` is an ordinary function, so the event loop does not get control back, and "
    "nothing else can run. `await asyncio.sleep(...)` lets the other asyncio tasks run.",
    id="slip-blocking-sleep",
)
DEADLOCK = say(
    "This is a deadlock: every asyncio task is waiting, and nothing can end any of the waits.",
    id="slip-deadlock",
)
REAL_WAIT = say(
    "A simulation cannot wait for anything real, such as a network connection or another program.",
    id="slip-real-wait",
)
