"""What is ended as endless, what is not, and the stop button."""

import asyncio
import gc
import itertools
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from random import Random

import pytest
from helpers import as_on_windows

from pact_lesson import (
    DeleteUsers,
    Endless,
    InsertRows,
    ProcessFile,
    Rate,
    across_seeds,
    pact,
    pool,
    results_so_far,
    run_virtual,
    simulate,
)
from pact_lesson.simulation.clock import guard, memory, session

REAL_SLEEP = [time.sleep]  # in a list, where a simulation doesn't find it


def on_another_thread(function):
    with ThreadPoolExecutor() as other:
        return other.submit(function).result()


@pytest.fixture(params=["timer", "windows", "tracing"])
def where(request, monkeypatch):
    if request.param == "windows":
        monkeypatch.setattr(session, "start_ticks", as_on_windows)
    run_virtual(asyncio.sleep(0))  # on Windows, the first run starts the guard's thread
    return on_another_thread if request.param == "tracing" else lambda function: function()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(sys.modules[simulate.__module__], "PATIENCE", 0.1)


async def sleeps_for_ever():
    while True:
        await asyncio.sleep(1)


async def never_awaits():
    while True: pass  # noqa: E701  # fmt: skip


async def catches_everything():
    while True:
        try:  # noqa: SIM105
            sum(range(100))
        except:  # noqa: E722
            pass


async def counts_for_ever():
    for _ in itertools.count():
        time.sleep(1)


async def ignores_cancellation():
    while True:
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(1)


@pytest.mark.parametrize(
    "endless",
    [sleeps_for_ever, never_awaits, catches_everything, counts_for_ever, ignores_cancellation],
)
def test_endless_code_is_stopped_without_a_new_thread(endless, where):
    def attempt():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(threading.Thread, "start", None)
            with pytest.raises(Endless, match="endless"):
                run_virtual(endless(), patience=0.05)
        return sys.gettrace()

    assert where(attempt) is None


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_making_coroutines_without_end_is_stopped_in_little_memory(where):
    gc.collect()  # the guard watches net growth, and other tests' garbage would make room
    made = []

    async def hoards(tasks):
        while True:
            made.append(tasks[0]())

    with pytest.raises(Endless, match="memory"):
        where(partial(simulate, hoards))
    size = len(made) * sys.getsizeof(made[0])
    while made:
        made.pop().close()
    assert size < 400e6


def test_retrying_without_a_limit_is_endless(impatient):
    async def stubborn(tasks):
        while True:
            await asyncio.gather(tasks[0](), return_exceptions=True)

    with pytest.raises(Endless, match="retry without a limit"):
        simulate(stubborn, DeleteUsers(failing=[0]))


def test_a_breakpoint_is_not_endless(where):
    async def paused():
        laps = 0
        while (laps := laps + 1) < 10_000:
            if laps == 5000:
                REAL_SLEEP[0](0.5)
        return laps

    assert where(lambda: run_virtual(paused(), patience=0.1)) == 10_000


def test_a_slow_processor_gets_longer(monkeypatch):
    async def works():
        until = time.thread_time() + 0.3
        while time.thread_time() < until:
            pass
        return "done"

    monkeypatch.setattr(guard, "work_done", lambda: 50 * time.thread_time())
    assert run_virtual(works(), patience=1) == "done"


def test_a_long_download_is_progress(impatient):
    assert simulate(pool, ProcessFile(chunk_size=1), concurrency=25).complete


def test_a_large_job_has_room_to_set_itself_up(impatient, monkeypatch):
    async def flood(db):
        await db.connect()
        await db.create_table()
        await asyncio.gather(*map(db.insert, range(db.rows)), return_exceptions=True)

    monkeypatch.setattr(guard, "BYTES", 100)
    assert simulate(flood, InsertRows(30_000)).refused == 29_900


def test_a_while_loop_may_do_a_large_job():
    async def main():
        todo, results = [partial(asyncio.sleep, 1, [number]) for number in range(150_000)], []

        async def worker():
            while todo:
                results.append(await todo.pop()())

        await asyncio.gather(*(worker() for _ in range(25)))
        return len(results), len([["a b".count(" ")] for _ in range(1_000_000)])

    assert run_virtual(main()) == (150_000, 1_000_000)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems say less of their memory")
def test_a_few_large_objects_without_end_are_stopped_too():
    batches, before = [], []

    async def hoards(tasks):
        before.append(memory.meter()())
        while tasks:
            batches.append(tasks[:1000])

    with pytest.raises(Endless, match="memory"):
        simulate(hoards, InsertRows())
    assert memory.meter()() - before[0] < 700e6  # 500 MB are allowed for this scenario
    batches.clear()


async def prints(lines):
    for number in lines:
        print(number)


def test_an_endless_loop_prints_a_few_lines_and_any_other_prints_all(capsys):
    with pytest.raises(Endless):
        run_virtual(prints(itertools.count()), patience=0.05)
    *shown, last = capsys.readouterr().out.splitlines()
    assert shown == [str(number) for number in range(30)]
    assert "more lines are not shown" in last
    run_virtual(prints(range(5000)))
    assert capsys.readouterr().out.split() == [str(number) for number in range(5000)]


UNDER_COVERAGE = """
import asyncio, threading, coverage
from pact_lesson import Endless, run_virtual
from pact_lesson.stepper.record import record_steps

async def endless():
    while True:
        try:
            sum(range(100))
        except:
            pass

async def short():
    await asyncio.sleep(1)
    print("covered")

def elsewhere():
    try:
        run_virtual(endless(), patience=0.05)
    except Endless:
        print("covered")

def steps():
    record_steps(short())
    print("covered")

measuring = coverage.Coverage(data_file=None)
measuring.start()
thread = threading.Thread(target=elsewhere, daemon=True)
thread.start()
thread.join(60)
steps()
measuring.stop()
print(*measuring.get_data().lines(__file__))
"""


def test_under_coverage_endless_code_is_ended_and_every_line_is_still_covered(tmp_path):
    (script := tmp_path / "job.py").write_text(UNDER_COVERAGE)
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True).stdout
    lines = enumerate(UNDER_COVERAGE.split("\n"), start=1)
    wanted = {str(number) for number, line in lines if '"covered"' in line}
    assert printed.count("covered") == 2
    assert wanted <= set(printed.split())


def test_ctrl_c_keeps_a_pools_results_as_under_asyncio_run():
    async def main():
        asyncio.get_running_loop().call_later(2.5, signal.raise_signal, signal.SIGINT)
        await pool([partial(asyncio.sleep, 1, number) for number in range(9)], 1)

    with pytest.raises(KeyboardInterrupt) as caught:
        run_virtual(main())
    first, second, cancelled = results_so_far(caught.value)
    assert (first, second, "may have happened" in str(cancelled)) == (0, 1, True)


def test_a_guard_that_is_slowed_down_still_lets_the_code_run(monkeypatch):
    def slow(self):
        until = time.thread_time() + 0.1
        while time.thread_time() < until:
            pass

    async def works():
        return sum(number for number in range(2_000_000))

    monkeypatch.setattr(guard.Guard, "objection", slow)
    assert run_virtual(works()) == 1_999_999_000_000


def state():
    handler, timer = signal.getsignal(signal.SIGINT), signal.getitimer(signal.ITIMER_PROF)
    running = asyncio._get_running_loop()
    return handler, timer, running, sys.get_asyncgen_hooks(), time.sleep, threading.active_count()


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer to press Stop")
@pytest.mark.parametrize(
    "work",
    [
        lambda: across_seeds(pact, DeleteUsers(3), seeds=10**5),
        lambda: across_seeds(pool, seeds=10**5, concurrency=9, rate=Rate(10)),
        lambda: run_virtual(sleeps_for_ever(), patience=99),
    ],
)
@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_the_stop_button_at_any_moment_leaves_everything_as_it_was(work, caplog):
    dice, before, expected = Random(0), state(), simulate(pact)
    usual = signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        for _ in range(100):
            with pytest.raises(KeyboardInterrupt):
                # It repeats, because Python drops a Ctrl-C that lands in any finalizer.
                signal.setitimer(signal.ITIMER_REAL, dice.uniform(0.0005, 0.005), 2)
                work()
            signal.setitimer(signal.ITIMER_REAL, 0)
            assert state() == before
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
    assert (simulate(pact), caplog.text) == (expected, "")
