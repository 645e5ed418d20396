import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from helpers import now, virtual

from pact_lesson import Deadlock, Endless, run_virtual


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
        lambda: asyncio.wait_for(asyncio.to_thread(int), 5),
    ],
)
def test_a_deadlock_names_its_possible_causes(wait):
    with pytest.raises(Deadlock, match="to_thread"):
        run_virtual(wait())


async def sleeps_for_ever():
    while True:
        await asyncio.sleep(1)


async def never_awaits():
    while True:
        with suppress(Exception):
            pass


async def ignores_cancellation():
    while True:
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(1)


@pytest.mark.parametrize("endless", [sleeps_for_ever, never_awaits, ignores_cancellation])
def test_endless_code_is_stopped_on_any_thread(endless):
    threads = threading.active_count()
    with ThreadPoolExecutor() as other, pytest.raises(Endless, match="endless"):
        other.submit(run_virtual, endless(), patience=0.25).result()
    assert threading.active_count() == threads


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
        run_virtual(sleeps_for_ever)
