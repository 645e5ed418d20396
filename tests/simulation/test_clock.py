import ast
import asyncio
import re
import threading
import time
from contextlib import suppress

import aiosqlite
import pytest
from helpers import ROOT, now, virtual

from pact_lesson import Deadlock, run_virtual


@virtual
async def test_ten_tenths_make_exactly_one():
    for _ in range(10):
        await asyncio.sleep(0.1)
    assert asyncio.get_running_loop().time() == 1.0


@virtual
async def test_equal_timers_fire_in_the_order_they_were_set():
    fired = []
    for number in range(50):
        asyncio.get_running_loop().call_later(1, fired.append, number)
    await asyncio.sleep(2)
    assert fired == list(range(50))


@virtual
async def test_sleeping_off_a_rounding_error_ends():
    time = asyncio.get_running_loop().time
    for _ in range(100):
        await asyncio.sleep(0.1)
        began = time()
        while time() - began < 1:
            await asyncio.sleep(began + 1 - time())
    assert now() == pytest.approx(110)


def test_it_runs_inside_a_real_task_and_inside_itself():
    async def inner():
        with suppress(TimeoutError):
            async with asyncio.timeout(5), asyncio.TaskGroup() as group:
                group.create_task(asyncio.sleep(99))
        return now()

    async def outer():
        me = asyncio.current_task()
        result = run_virtual(inner())
        await asyncio.sleep(0)
        return result, asyncio.current_task() is me

    assert asyncio.run(outer()) == run_virtual(outer()) == (5, True)


@pytest.mark.parametrize(
    "wait",
    [
        lambda: asyncio.Event().wait(),
        lambda: asyncio.sleep(float("inf")),
        lambda: asyncio.wait_for(asyncio.open_connection("127.0.0.1", 9), 5),
    ],
)
def test_a_deadlock_names_its_possible_causes(wait):
    with pytest.raises(Deadlock, match="Sockets"):
        run_virtual(wait())


@virtual
async def test_threads_run_and_their_sleeps_overlap_on_the_virtual_clock():
    def blocking(seconds):
        began = time.monotonic()
        time.sleep(seconds)
        return round(time.monotonic() - began), threading.current_thread() is main

    main = threading.current_thread()
    calls = (asyncio.to_thread(blocking, seconds) for seconds in (0, 600, 3600))
    assert await asyncio.gather(*calls) == [(0, False), (600, False), (3600, False)]
    assert now() == 3600
    with pytest.raises(ValueError, match="invalid literal"):
        await asyncio.to_thread(int, "x")
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asyncio.to_thread(blocking, 9), 5)


@virtual
async def test_a_thread_that_waits_for_the_loop_gets_its_answer(monkeypatch):
    monkeypatch.setattr("pact_lesson.simulation.clock.threads.GRACE", 0.01)
    loop = asyncio.get_running_loop()

    def asks():
        return asyncio.run_coroutine_threadsafe(asyncio.sleep(0.1, "answer"), loop).result()

    assert await asyncio.to_thread(asks) == "answer"


def test_only_one_module_reaches_into_private_parts():
    """Any `thing._name` outside it is a name that the package defines."""
    trees = {
        path: ast.parse(path.read_bytes())
        for folder in ("simulation", "exercises")
        for path in (ROOT / "pact_lesson" / folder).rglob("*.py")
        if path.name != "internals.py"
    }
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    ours = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    ours |= {
        node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    }
    private = {node.attr for node in attributes if re.match("_[a-z]", node.attr)}
    of_named_tuples, of_pyodide = {"_asdict", "_fields", "_replace"}, {"_module"}
    assert private - ours <= of_named_tuples | of_pyodide


def test_ctrl_c_cleans_up_and_gets_through():
    cleaned = []

    async def background():
        try:
            await asyncio.sleep(99)
        finally:
            await asyncio.sleep(1)
            cleaned.append(now())

    async def main():
        other = asyncio.create_task(background())
        await asyncio.wait([other], timeout=1)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_virtual(main())
    assert cleaned == [2]
    assert run_virtual(asyncio.sleep(1, "works again")) == "works again"


def test_a_function_in_place_of_a_coroutine_shows_the_fix():
    with pytest.raises(TypeError, match=r"run_virtual\(main\(\)\)"):
        run_virtual(asyncio.sleep)


@pytest.mark.parametrize("seconds", [0.2, 60])
@virtual
async def test_spinning_until_a_task_is_done_ends_when_it_does(seconds):
    task = asyncio.create_task(asyncio.sleep(seconds))
    while not task.done():
        await asyncio.sleep(0)
    assert now() == pytest.approx(seconds, abs=0.002)


@virtual
async def test_spinning_until_a_time_ends_then():
    while now() < 0.5:
        await asyncio.sleep(0)
    assert now() == pytest.approx(0.5, abs=0.001)


@virtual
async def test_work_that_only_takes_turns_takes_no_time():
    for _ in range(20_000):
        await asyncio.sleep(0)
    assert now() == 0


@virtual
async def test_a_thread_cannot_sleep_backwards():
    with pytest.raises(ValueError, match="non-negative"):
        await asyncio.to_thread(lambda: time.sleep(-1))


@virtual
async def test_a_timeout_does_not_overtake_a_librarys_own_thread():
    async with asyncio.timeout(300), aiosqlite.connect(":memory:") as database:
        await database.execute("create table numbers (number)")
        await database.executemany("insert into numbers values (?)", zip(range(1000)))
        await asyncio.sleep(200)  # while the thread is idle, the clock still jumps
        async with database.execute("select count(*) from numbers") as rows:
            assert await rows.fetchone() == (1000,)
