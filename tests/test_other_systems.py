"""Conditions that attendees' laptops have, and a developer's computer may lack."""

import asyncio
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack

import httpx2
import pytest
from helpers import project_solutions

from pact_lesson.exercises import check_job

COMMAND = [sys.executable, "-m", "pact_lesson"]
# Each is run before the command, in its process.
LIMITS = {
    "macOS": "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, 10_240))",
    "no way up": "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))",
    "Windows": """
import selectors
from pact_lesson.practice import listening
class Select(selectors.DefaultSelector):
    def select(self, timeout=None):
        if len(self.get_map()) > 512:
            raise ValueError("too many file descriptors in select()")
        return super().select(timeout)
selectors.DefaultSelector = Select
listening.most_connections = lambda: listening.ON_WINDOWS
""",
}


@pytest.mark.skipif(os.name != "posix", reason="imitates the limits of other systems")
@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize(
    ("arguments", "path"),
    [(["room", "--no-site"], "/room/pages/room.css"), (["practice"], "/")],
    ids=["room", "practice"],
)
def test_a_server_serves_100_browsers_and_outlives_a_flood(limit, arguments, path, tmp_path):
    from pact_lesson.practice.listening import most_connections

    most_connections()  # this process needs the files too
    source = f"{LIMITS[limit]}\nfrom pact_lesson.cli import main\nmain({[*arguments, '--port=0']})"

    async def browser(address, everyone_has_loaded):
        async with httpx2.AsyncClient(verify=False, trust_env=False, timeout=60) as client:
            replies = await asyncio.gather(*[client.get(address + path) for _ in range(6)])
            await everyone_has_loaded.wait()  # with its connections still open
        return {reply.status_code for reply in replies}

    async def the_class(address):
        barrier = asyncio.Barrier(100)
        return await asyncio.gather(*[browser(address, barrier) for _ in range(100)])

    command = [sys.executable, "-c", source]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            found = (re.search(rb"http://[\d.]+:(\d+)", line) for line in server.stdout)
            address = next(filter(None, found))
            assert asyncio.run(the_class(address[0].decode())) == [{200}] * 100
            with ExitStack() as flood:
                for _ in range(700):
                    flood.enter_context(socket.create_connection(("127.0.0.1", int(address[1]))))
            assert httpx2.get(address[0].decode() + path, trust_env=False, timeout=60).is_success
        finally:
            server.kill()


def test_the_commands_print_in_a_windows_code_page(tmp_path):
    (tmp_path / "job.py").write_text('print("\N{ROCKET}")', "utf-8")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}}
    for arguments, said in (
        (["--copy-only", "--course=talk", "--dir=Łódź"], "?ód?"),
        (["check", "job.py"], "  ?"),
    ):
        done = subprocess.run([*COMMAND, *arguments], capture_output=True, **options)
        assert (said in done.stdout.decode("cp1252"), done.stderr) == (True, b"")


@pytest.mark.parametrize("real", [False, True])
def test_a_proxy_that_the_client_cannot_use_is_kept_from_the_script(real, tmp_path, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://proxy.invalid")
    (tmp_path / "job.py").write_text(
        project_solutions()[0].replace("    PROGRESS.touch()", "    return")
    )
    assert asyncio.run(check_job(tmp_path / "job.py", stages=3, real=real)).passed


def test_on_the_virtual_clock_a_script_may_handle_signals_and_read_the_fine_clock(tmp_path):
    start = """async def main():
    asyncio.get_running_loop().add_signal_handler(2, print)
    before = time.perf_counter()
    await asyncio.sleep(5)
    assert time.perf_counter() - before >= 5
"""
    source = "import time\n" + project_solutions()[0].replace("async def main():\n", start)
    (tmp_path / "job.py").write_text(source)
    assert asyncio.run(check_job(tmp_path / "job.py", stages=4, real=False)).passed
