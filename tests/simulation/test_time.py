"""Code that uses the `time` module, on the virtual clock."""

import asyncio
import importlib
import logging.handlers
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from time import monotonic, sleep

import pytest
import tenacity
from helpers import Boom, now, virtual

from pact_lesson import DeleteUsers, run_virtual, simulate


@pytest.mark.parametrize(
    "clock",
    [
        lambda: time.monotonic(),
        lambda: time.time(),
        lambda: monotonic(),
        lambda: time.monotonic_ns() / 1e9,
        lambda: time.time_ns() / 1e9,
    ],
)
def test_ten_steps_a_second_apart_take_nine(clock):
    async def steps():
        began = clock()
        for step in range(10):
            await asyncio.sleep(began + step - clock())
        return now()

    assert run_virtual(steps()) == pytest.approx(9)


def test_sleep_blocks_every_task_and_takes_no_real_time():
    async def blocks(seconds):
        sleep(seconds)

    async def main():
        await asyncio.gather(asyncio.sleep(1), blocks(3600), blocks(1800))
        return now()

    assert run_virtual(main()) == 5400


def test_a_call_arrives_while_its_sender_is_blocked():
    async def blocks(tasks):
        sent = asyncio.create_task(tasks[0]())
        await asyncio.sleep(0)
        time.sleep(2)
        await asyncio.gather(sent, tasks[1]())

    assert simulate(blocks, DeleteUsers(2, quota=1, transit=0.1)).complete


@virtual
async def test_waiting_by_reading_the_clock_ends():
    until = time.monotonic() + 0.25
    while time.monotonic() < until:
        pass
    assert now() == pytest.approx(0.25, abs=0.001)


@virtual
async def test_tenacity_stops_after_its_delay():
    @tenacity.retry(stop=tenacity.stop_after_delay(10), wait=tenacity.wait_fixed(3), reraise=True)
    async def fails():
        raise Boom

    with pytest.raises(Boom):
        await fails()
    assert now() == 12


class TokenBucket:
    def __init__(self, size):
        self.size = self.tokens = size
        self.last = time.monotonic()

    async def take(self):
        while True:
            moment = time.monotonic()
            self.tokens = min(self.size, self.tokens + (moment - self.last) * self.size)
            self.last = moment
            if self.tokens >= 1:
                self.tokens -= 1
                return
            await asyncio.sleep((1 - self.tokens) / self.size)


def test_a_hand_written_bucket_made_beforehand_keeps_its_rate():
    bucket = TokenBucket(10)

    async def limited(tasks):
        for task in tasks:
            await bucket.take()
            await task()

    run = simulate(limited, DeleteUsers(window="token-bucket", latency=0))
    assert (run.complete, run.duration) == (True, pytest.approx(9, abs=0.001))


def test_other_threads_and_later_code_get_the_real_clock():
    real = (time.monotonic, time.sleep, monotonic, time.perf_counter)

    async def main():
        time.sleep(10**6)
        with ThreadPoolExecutor() as other:
            assert time.perf_counter is real[-1]
            return time.monotonic() - other.submit(lambda: time.monotonic()).result()

    assert run_virtual(main()) > 10**5
    assert (time.monotonic, time.sleep, monotonic, time.perf_counter) == real


def test_a_simulated_week_deletes_no_real_logs(tmp_path):
    backups = [tmp_path / f"job.log.2020-01-0{day}" for day in (1, 2)]
    for backup in backups:
        backup.touch()
    handler = logging.handlers.TimedRotatingFileHandler(tmp_path / "job.log", "D", backupCount=2)

    async def week():
        for _ in range(7):
            await asyncio.sleep(86_400)
            handler.handle(logging.makeLogRecord({"msg": "another day"}))

    run_virtual(week())
    handler.close()
    assert set(tmp_path.iterdir()) == {*backups, tmp_path / "job.log"}


LIMITER = """
import asyncio, time
from time import monotonic

class Clock:
    timer = time.monotonic

async def wait(seconds):
    until = monotonic() + seconds
    while monotonic() < until:
        await asyncio.sleep(until - monotonic())
"""


@pytest.fixture(params=["", "site-packages"])
def limiter(request, tmp_path, monkeypatch):
    """Imports a module of the user's, or an installed one."""
    (folder := tmp_path / request.param).mkdir(exist_ok=True)
    (folder / (name := f"limiter_{len(request.param)}_{tmp_path.name}.py")).write_text(LIMITER)
    monkeypatch.syspath_prepend(folder)
    yield lambda: importlib.import_module(name[:-3])
    del sys.modules[name[:-3]]


def test_a_module_that_imports_from_time_follows_the_clock(limiter):
    async def main():
        await module.wait(2)
        return now()

    module = limiter()
    assert run_virtual(main()) == pytest.approx(2)
    assert module.monotonic is time.monotonic


def test_a_module_first_imported_in_a_simulation_works_in_it_and_after_it(limiter):
    async def main():
        began = limiter().Clock().timer()
        await asyncio.sleep(3600)
        return limiter().Clock().timer() - began

    assert run_virtual(main()) == pytest.approx(3600)
    assert limiter().Clock().timer() == pytest.approx(time.monotonic(), abs=60)
