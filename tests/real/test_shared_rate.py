"""The adapter in docs/production.md, on a real Redis."""

import re
import shutil
import subprocess
import sys
import time

import pytest
from helpers import ROOT

from pact_lesson import DeleteUsers
from pact_lesson.real import accounts_server

JOB = """
import asyncio, sys, aiohttp
from functools import partial
from pact_lesson import pool

async def main(redis, server, part):
    async with shared_rate(redis, "accounts", 20) as rate, aiohttp.ClientSession(server) as session:
        async def delete(user):
            async with session.delete(f"/users/{user}") as reply:
                return reply.status

        print("ready", flush=True)
        input()
        tasks = [partial(delete, user) for user in range(int(part), 60, 4)]
        print(*await pool(tasks, 10, rate=rate))

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.fixture
def redis(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    socket = tmp_path_factory.mktemp("redis") / "s"
    command = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while not socket.exists():
                assert server.poll() is None
                time.sleep(0.05)
            yield f"unix://{socket}"
        finally:
            server.terminate()


def test_four_processes_keep_to_one_quota(redis):
    page = (ROOT / "docs/production.md").read_text(encoding="utf-8")
    (adapter,) = re.findall(r"```python\n(.*?)```", page, re.S)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with accounts_server(DeleteUsers(60, quota=20, latency=0.02)) as server:
        command = [sys.executable, "-c", adapter + JOB, redis, server.url]
        jobs = [subprocess.Popen([*command, str(part)], **pipes) for part in range(4)]
        assert [job.stdout.readline() for job in jobs] == ["ready\n"] * 4
        for job in jobs:  # all at once, so that each would take the whole quota if it could
            print(file=job.stdin, flush=True)
        statuses = [status for job in jobs for status in job.communicate(timeout=60)[0].split()]
        assert (statuses, server.remaining()) == (["200"] * 60, [])
