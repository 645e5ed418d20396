"""Starts `pact-lesson room` as a process, for the tests and the benchmark."""

import re
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

import httpx2


class Room(NamedTuple):
    address: str
    code: str
    board: str  # the instructor's link
    process: subprocess.Popen

    @property
    def token(self):
        return self.board.partition("#")[2]

    def client(self, secret=None, kind=httpx2.Client):
        headers = {"Authorization": f"Bearer {secret or self.token}"}
        return kind(base_url=f"{self.address}/room", headers=headers, trust_env=False, timeout=60)

    def ask(self, path, body=None, secret=None):
        with self.client(secret) as client:
            return client.get(path) if body is None else client.post(path, json=body)

    def join(self, name):
        return self.ask("/join", {"code": self.code, "name": name}, "none").json()


@contextmanager
def opened(folder, *options, before=()):
    command = [sys.executable, "-m", "pact_lesson", "room", "--dir", folder, "--port=0", *options]
    with subprocess.Popen([*before, *command], stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            said = ""
            while "/room/board#" not in said:
                line = process.stdout.readline()
                assert line, said
                said += line
            address, board = re.findall(r"http://\S+", said)
            yield Room(address, re.search(r" ([A-Z]{6})\n", said)[1], board, process)
        finally:
            process.kill()
