"""`resumable` in a real process, which is killed."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from random import Random

import pytest

from pact_lesson import saved

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")


def stopped(command, results, how, after=5):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while results.read_bytes().count(b"\n") <= after:
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(how)
        return process.communicate(timeout=60)[0]


def run(command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


LOGS_ITS_CALLS = """
import asyncio, os, sys, uuid
from pact_lesson.control import resumable

log = os.open(sys.argv[2], os.O_WRONLY | os.O_APPEND | os.O_CREAT)

async def call(item):
    os.write(log, f"{item[0]}\\n".encode())
    await asyncio.sleep(item[0] % 3 / 500)
    return "x" * (item[0] % 50 * 200)

items = ((number, uuid.UUID(int=number)) for number in range(int(sys.argv[3])))
print(asyncio.run(resumable(call, items, sys.argv[1], 8)))
"""


def test_killed_at_random_moments_it_loses_nothing_and_repeats_only_open_calls(tmp_path):
    results, log, dice = tmp_path / "results.jsonl", tmp_path / "calls", Random(0)
    results.touch()
    command = [sys.executable, "-c", LOGS_ITS_CALLS, results, log]
    done, were_open = set(), Counter()
    for _ in range(12):
        log.write_text("")
        stopped([*command, "1000000"], results, signal.SIGKILL, len(done) + dice.randrange(2, 99))
        called = [int(number) for number in log.read_text().split()]
        before, done = done, {number for (number, _), _ in saved(results)}
        assert before.isdisjoint(called)
        assert before <= done <= before | set(called)
        assert len(set(called) - done) <= 8
        were_open.update(set(called) - done)
    total = max(done | set(were_open)) + 1
    assert run([*command, str(total)]).stdout == f"All {total:,} done.\n"
    assert sorted(number for (number, _), _ in saved(results)) == list(range(total))
    assert were_open
