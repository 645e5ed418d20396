"""Notebook 13's script, stopped in the ways that people stop it."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from random import Random

import pytest
from helpers import cells

from pact_lesson import DeleteUsers, saved
from pact_lesson.real import accounts_server

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")


@pytest.fixture
def job(tmp_path):
    """The command, its file of results, and its server."""
    (cell,) = cells("13", "script")
    source = cell.partition("\n")[2].replace("Rate(10)", "Rate(1000)")
    (script := tmp_path / "job.py").write_text(source)
    (results := tmp_path / "results.jsonl").touch()
    with accounts_server(DeleteUsers(60, quota=1000, latency=(0.2, 0.5))) as server:
        yield [sys.executable, script, server.url, results], results, server


def stopped(command, results, how, after=5):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while results.read_bytes().count(b"\n") <= after:
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(how)
        return process.communicate(timeout=60)[0]


def run(command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_after_ctrl_c_no_call_is_repeated(job):
    command, results, server = job
    assert "Run it again" in stopped(command, results, signal.SIGINT)
    assert sorted([*dict(saved(results)), *server.remaining()]) == list(range(60))
    assert "All 60 done." in run(command).stdout
    assert sorted(saved(results)) == [(user, "deleted") for user in range(60)]


def test_after_a_kill_no_call_is_lost(job):
    command, results, server = job
    stopped(command, results, signal.SIGKILL)
    assert run(command).returncode == 0
    assert sorted(user for user, _ in saved(results)) == list(range(60))
    assert "already gone" in dict(saved(results)).values()
    assert server.remaining() == []


def test_a_file_that_is_not_its_own_is_left_alone(job):
    command, results, server = job
    results.write_text(text := '{"my": "settings"}')
    assert "not a file of results" in run(command).stderr
    assert (results.read_text(), len(server.remaining())) == (text, 60)


def test_a_wrong_address_is_shown_and_spoils_no_later_run(job):
    command, results, server = job
    wrong = run([*command[:2], f"{server.url}/v2", results])
    assert (wrong.returncode, "404" in wrong.stdout, list(saved(results))) == (1, True, [])
    assert "20 items in a row" in wrong.stdout
    assert (run(command).returncode, server.remaining()) == (0, [])


def test_without_arguments_it_says_what_it_needs(job):
    assert run(job[0][:2]).stderr == "Run it like this: python job.py URL RESULTS_FILE\n"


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
