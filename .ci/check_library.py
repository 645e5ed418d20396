"""Run by the Python of an environment in which only the library was installed."""

import asyncio
from functools import partial
from importlib.metadata import distributions
from pathlib import Path

import pact_control
from pact_control import Rate, pool

assert [each.name for each in distributions()] == ["pact-control"]
ours, theirs = Path(__file__).parents[1] / "pact_lesson/control", Path(pact_control.__file__).parent
for path in [*ours.glob("*.py"), ours / "py.typed"]:
    assert (theirs / path.name).read_bytes() == path.read_bytes(), path.name

tasks = [partial(asyncio.sleep, 0, number) for number in range(5)]
assert asyncio.run(pool(tasks, 2, rate=Rate(2, per=0.01))) == [0, 1, 2, 3, 4]
print("The library installs alone, and works.")
