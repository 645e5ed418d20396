"""One explanation of each common slip in asyncio, for the stepper and the checker to share."""

from ..words import say

NEVER_AWAITED = say(
    "slip-never-awaited",
    "Calling an `async def` function only makes a coroutine. It runs only when something awaits "
    "it.",
)
NOT_AWAITABLE = say(
    "slip-not-awaitable",
    "What follows `await` must be async. A list, another ordinary value or an ordinary "
    "function does not become async when you write `await` before it.",
)
MISSING_STAR = say(
    "slip-missing-star",
    "`gather` takes each coroutine as a separate argument. To give it a list or a generator, "
    "write `*` before that.",
)
BLOCKING_SLEEP = say(
    "slip-blocking-sleep",
    "`time.sleep` is an ordinary function, so the event loop does not get control back, and "
    "nothing else can run. `await asyncio.sleep(...)` lets the other asyncio tasks run.",
)
DEADLOCK = say(
    "slip-deadlock",
    "This is a deadlock: every asyncio task is waiting, and nothing can end any of the waits.",
)
REAL_WAIT = say(
    "slip-real-wait",
    "A simulation cannot wait for anything real, such as a network connection or another program.",
)
