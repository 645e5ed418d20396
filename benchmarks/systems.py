"""The guard's way on Windows against its way on Linux, on this computer."""

import time
from unittest.mock import patch

from exercises.answers import changed
from helpers import as_on_windows

from pact_lesson import InsertRows, pool, simulate
from pact_lesson.simulation.clock import session

ROUNDS = 7
WORK = {
    "a simulation of 20,000 tasks": lambda: simulate(pool, InsertRows(20_000), concurrency=25),
    "a verdict with a hint": lambda: changed("pact", "number > 0", "number > 1"),
}


def seconds(work, start_ticks):
    with patch.object(session, "start_ticks", start_ticks):
        started = time.perf_counter()
        work()
        return time.perf_counter() - started


def measure():
    print("\nWindows' guard against Linux's: the best of", ROUNDS)
    for name, work in WORK.items():
        ways = session.start_ticks, as_on_windows
        rounds = [[seconds(work, way) for way in ways] for _ in range(ROUNDS)]
        linux, windows = map(min, zip(*rounds, strict=True))
        print(f"  {name:30} {linux:.3f} s, {windows:.3f} s, {windows / linux:.2f} x")
        yield f"{name} takes at most 1.3 x on Windows' path", windows <= 1.3 * linux
