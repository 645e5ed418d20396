"""Notebook 13's script, stopped in the ways that people stop it."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from helpers import cells

from pact_lesson import DeleteUsers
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


def stopped(command, results, how):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while results.read_text().count("\n") < 5:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(how)
        return process.communicate(timeout=60)[0]


def saved(results):
    records = [json.loads(line) for line in results.read_text().splitlines()]
    return sorted((record["user"], record.get("result")) for record in records)


def test_after_ctrl_c_no_call_is_repeated(job):
    command, results, server = job
    assert "Run it again" in stopped(command, results, signal.SIGINT)
    assert sorted([*dict(saved(results)), *server.remaining()]) == list(range(60))
    subprocess.run(command, check=True)
    assert saved(results) == [(user, "deleted") for user in range(60)]


def test_after_a_kill_no_call_is_lost(job):
    command, results, server = job
    stopped(command, results, signal.SIGKILL)
    with results.open("a") as file:
        file.write('{"user": 59, "res')
    subprocess.run(command, check=True)
    assert [user for user, _ in saved(results)] == list(range(60))
    assert "already gone" in dict(saved(results)).values()
    assert server.remaining() == []


def test_a_file_that_is_not_its_own_is_left_alone(job):
    command, results, server = job
    for text in ("my notes\nwithout an end", "one line without an end"):
        results.write_text(text)
        assert subprocess.run(command, stderr=subprocess.DEVNULL).returncode != 0
        assert (results.read_text(), len(server.remaining())) == (text, 60)
