import asyncio
import functools
import json
import re
from pathlib import Path

from pact_lesson import run_virtual
from pact_lesson.simulation.clock import alarms, ticks

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def now():
    return round(asyncio.get_running_loop().time(), 6)


def virtual(test):
    """Run an async test on the virtual clock, and fail it if it leaves a task behind."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        async def main():
            await test(*args, **kwargs)
            assert asyncio.all_tasks() == {asyncio.current_task()}

        run_virtual(main())

    return run


class Boom(Exception):
    pass


class Jobs:
    """Tasks that return their number, and a log of what they did. A duration of 0 never awaits."""

    def __init__(self, durations, fails=(), cleanup=0):
        self.starts, self.started, self.cancelled = [], [], []
        self.open = self.peak = 0
        self.errors = {index: Boom(index) for index in fails}
        self.cleanup = cleanup
        self.tasks = [functools.partial(self.run, *job) for job in enumerate(durations)]

    async def run(self, index, duration):
        self.starts.append(now())
        self.started.append(index)
        self.open += 1
        self.peak = max(self.peak, self.open)
        try:
            if duration:
                await asyncio.sleep(duration)
        except asyncio.CancelledError:
            await asyncio.sleep(self.cleanup)
            self.cancelled.append(index)
            raise
        finally:
            self.open -= 1
        if index in self.errors:
            raise self.errors[index]
        return index


def flaky(starts, *errors, duration=0):
    """A task that raises each of `errors` in turn, and then works."""
    errors = list(errors)

    async def task():
        starts.append(now())
        await asyncio.sleep(duration)
        if errors:
            raise errors.pop(0)
        return "ok"

    return task


def come_back_in(seconds):
    error = Boom()
    error.retry_after = seconds
    return error


async def from_list(items):
    for item in items:
        yield item


def _all_cells(prefix):
    (path,) = (path for path in NOTEBOOKS if path.name.startswith(prefix))
    return json.loads(path.read_bytes())["cells"]


def prose(prefix):
    return "\n".join("".join(c["source"]) for c in _all_cells(prefix) if c["cell_type"] != "code")


def project_solutions():
    """The first project's two printed scripts: in plain asyncio, and with the library."""
    return [last_script("18"), last_script("19")]


def last_script(prefix):
    return re.findall(r"```python\n(.*?)```", prose(prefix), re.S)[-1]


def cells(prefix, *tags):
    """The sources of a notebook's code cells: all of them, or those with one of the tags."""
    return [
        "".join(cell["source"])
        for cell in _all_cells(prefix)
        if cell["cell_type"] == "code"
        and (not tags or set(tags) & set(cell["metadata"].get("tags", [])))
    ]


def defined_in(prefix, *tags):
    """What a notebook imports, and defines in its cells with these tags."""
    names = {}
    imports = next(
        source for source in cells(prefix) if re.search(r"pact_lesson(.room)? import", source)
    )
    for source in [imports, *cells(prefix, "definition", *tags)]:
        exec(source, names)
    return names


def as_on_windows(tick):
    """In place of `start_ticks`."""
    return ticks.by_signal(tick, alarms.thread_alarm)
