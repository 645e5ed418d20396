"""`resumable` in a real process, which gets Ctrl-C or SIGTERM."""

import os
import signal
import subprocess
import sys

import pytest

from pact_lesson import saved

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")

# The twelfth call sends the signals, so that no test depends on how fast the computer is.
PROGRAM = """
import asyncio, os, signal, sys
from pact_lesson.control import last_report, resumable

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may be running under nohup
SIGNALS, calls = [int(number) for number in sys.argv[1:]], []

async def call(item):
    calls.append(item)
    if len(calls) == 12:
        for number in SIGNALS:
            os.kill(os.getpid(), number)
            await asyncio.sleep(0.01)
    await asyncio.sleep(60 if len(SIGNALS) > 1 and len(calls) >= 12 else 0.02)

async def job(name):
    try:
        await resumable(call, range(40), name, 8)
        print("went on after", name)
    finally:
        await asyncio.sleep(0.05 if name == "a" else 0.15)
        print("cleaned up", name)

async def in_turn():
    for name in "abc":
        await job(name)

async def in_a_group():
    async with asyncio.TaskGroup() as group:
        for name in "ab":
            group.create_task(job(name))

try:
    {start}
finally:
    print("calls", len(calls), "done", last_report("a").done if {was_ended} else "")
"""
STATUS = {signal.SIGINT: -signal.SIGINT, signal.SIGTERM: 143}
SIGHUP = 1


def run(folder, start, *signals, was_ended=True):
    program = PROGRAM.format(start=start, was_ended=was_ended)
    command = [sys.executable, "-c", program, *(str(int(each)) for each in signals)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=50)


@pytest.mark.parametrize("number", STATUS)
@pytest.mark.parametrize(
    "start", ["asyncio.run(in_turn())", "asyncio.new_event_loop().run_until_complete(in_turn())"]
)
def test_a_signal_saves_every_call_and_ends_the_program(tmp_path, start, number):
    ended, done = run(tmp_path, start, number), len(list(saved(tmp_path / "a")))
    assert ended.stdout == f"cleaned up a\ncalls {done} done {done}\n"
    assert f"a: {done} done, 0 failed. Stopped early: it was interrupted" in ended.stderr
    assert (ended.returncode, os.listdir(tmp_path)) == (STATUS[number], ["a"])
    assert number == signal.SIGINT or "Traceback" not in ended.stderr


def test_closing_the_terminal_saves_every_call(tmp_path):
    ended, done = run(tmp_path, "asyncio.run(in_turn())", SIGHUP), len(list(saved(tmp_path / "a")))
    assert (ended.returncode, ended.stdout) == (129, f"cleaned up a\ncalls {done} done {done}\n")


@pytest.mark.parametrize("number", STATUS)
def test_jobs_side_by_side_all_save_and_their_finally_blocks_run_whole(tmp_path, number):
    ended = run(tmp_path, "asyncio.run(in_a_group())", number)
    a, b = (len(list(saved(tmp_path / name))) for name in "ab")
    assert ended.stdout == f"cleaned up a\ncleaned up b\ncalls {a + b} done {a}\n"
    assert (ended.returncode, ended.stderr.count("Stopped early")) == (STATUS[number], 2)


@pytest.mark.parametrize("number", STATUS)
def test_a_second_signal_cancels_the_open_calls(tmp_path, number):
    ended = run(tmp_path, "asyncio.run(in_turn())", number, number)
    assert (ended.returncode, ended.stdout.splitlines()[0]) == (STATUS[number], "cleaned up a")
    assert "had begun and were cancelled" in ended.stderr


@pytest.mark.parametrize("number", STATUS)
@pytest.mark.parametrize(
    "install",
    [
        "signal.signal(SIGNALS[0], lambda *_: print('heard'))",
        "loop.add_signal_handler(SIGNALS[0], print, 'heard')",
    ],
)
def test_a_handler_of_the_programs_own_is_called_once_and_decides(tmp_path, install, number):
    start = f"loop = asyncio.new_event_loop(); {install}; loop.run_until_complete(job('a'))"
    ended = run(tmp_path, start, number, was_ended=False)
    done = len(list(saved(tmp_path / "a")))
    assert ended.stdout == f"heard\nwent on after a\ncleaned up a\ncalls {done} done \n"
    assert (ended.returncode, done < 40) == (0, True)
