"""The adapter in docs/production.md, on a real Redis."""

import asyncio
import re
import shutil
import subprocess
import sys
import time
from functools import partial
from random import Random

import pytest
from helpers import ROOT
from redis.asyncio import Redis

from pact_lesson import DeleteUsers, pool
from pact_lesson.real import accounts_server

PAGE = (ROOT / "docs/production.md").read_text(encoding="utf-8")
(ADAPTER,) = (code for code in re.findall(r"```python\n(.*?)```", PAGE, re.S) if "redis" in code)
exec(ADAPTER, adapter := {})
JOB = """
import sys, aiohttp
from functools import partial
from redis.asyncio import Redis
from pact_lesson import pool

async def main(url, server, part):
    async with Redis.from_url(url) as redis, aiohttp.ClientSession(server) as session:
        async def delete(user):
            async with session.delete(f"/users/{user}") as reply:
                return reply.status

        print("ready", flush=True)
        input()
        tasks = [partial(delete, user) for user in range(int(part), 60, 4)]
        print(*await pool(tasks, 10, rate=SharedRate(redis, "accounts", 20)))

asyncio.run(main(*sys.argv[1:]))
"""


class Server:
    def __init__(self, socket):
        self.socket, self.url = socket, f"unix://{socket}"

    def start(self):
        command = ["redis-server", "--port", "0", "--unixsocket", self.socket, "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while not self.socket.exists():
            assert self.process.poll() is None
            time.sleep(0.05)

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture
def redis(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    server = Server(tmp_path_factory.mktemp("redis") / "s")
    server.start()
    yield server
    server.stop()


def test_four_processes_keep_to_one_quota(redis):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with accounts_server(DeleteUsers(60, quota=20, latency=0.02)) as server:
        command = [sys.executable, "-c", ADAPTER + JOB, redis.url, server.url]
        jobs = [subprocess.Popen([*command, str(part)], **pipes) for part in range(4)]
        assert [job.stdout.readline() for job in jobs] == ["ready\n"] * 4
        for job in jobs:  # all at once, so that each would take the whole quota if it could
            print(file=job.stdin, flush=True)
        statuses = [status for job in jobs for status in job.communicate(timeout=60)[0].split()]
        assert (statuses, server.remaining()) == (["200"] * 60, [])


@pytest.mark.parametrize("away", [0, 0.5])
def test_it_waits_for_a_redis_that_restarts_and_still_keeps_to_the_quota(redis, away):
    api = DeleteUsers(10, quota=5, latency=0)

    async def main():
        async with Redis.from_url(redis.url) as client:
            run = partial(pool, concurrency=5, rate=adapter["SharedRate"](client, "accounts", 5))
            await run(api.tasks()[:5])
            redis.stop()
            asyncio.get_running_loop().call_later(away, redis.start)
            await run(api.tasks()[5:])

    asyncio.run(main())
    assert api.remaining == []


def test_a_cancelled_job_leaves_nothing_that_holds_up_the_next(redis):
    dice, task = Random(0), partial(asyncio.sleep, 0)

    async def main():
        async with Redis.from_url(redis.url) as client:
            rate = adapter["SharedRate"](client, "accounts", 10**6)
            for _ in range(60):
                job = asyncio.create_task(pool([task] * 1000, 5, rate=rate))
                await asyncio.sleep(dice.uniform(0, 0.005))
                job.cancel()
                await asyncio.wait([job])
            assert await pool([task], 1, rate=rate) == [None]
            return await client.keys()

    assert asyncio.run(main()) == [b"rate:accounts"]
