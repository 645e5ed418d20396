"""A room on another host, and a room behind a proxy with HTTPS."""

import asyncio
import os
import shutil
import ssl
import subprocess
import sys
from contextlib import ExitStack

import aiohttp
import pytest
from aiohttp import web
from rooms import opened

from pact_lesson.course.files import Course
from pact_lesson.course.handout import hand_out

pytestmark = pytest.mark.thorough
ATTENDEE = """
import asyncio, sys
from pact_lesson.course.membership import Membership
from pact_lesson.room import join, play
address, code, token = sys.argv[1:]

async def job(client):
    await client.get("/products/1")

async def main():
    await join(code, "Far", address)
    async with Membership(address, token, "").client("/room") as board:
        await board.post("/board/game", json={"style": "at once", "classmates": 0, "seconds": 2})
        await play(job)
        await board.post("/board/vote", json=0)
        async with Membership(address, code, "").client("/room") as phone:
            vote = (await phone.get("/ballot")).json()
            await phone.post("/ballot", json={"id": vote["id"], "voter": "a", "choice": 1})
        await board.post("/board/vote", json="close")
        print((await board.get("/board/vote")).json()["counts"])

asyncio.run(main())
"""


def attend(room, address, folder, before=(), **environment):
    hand_out(Course(selection="talk"), folder)
    command = [*before, sys.executable, "-c", ATTENDEE, address, room.code, room.token]
    said = subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True)
    assert "Products that you read: 1." in said
    assert said.endswith("[[0, 1, 0]]\n")


def test_over_plain_http_between_two_network_namespaces(tmp_path):
    def ip(words):
        subprocess.run(["ip", *words.split()], check=True, capture_output=True)

    here, there = (f"pact-{os.getpid()}-{side}" for side in "ab")
    with ExitStack() as undo:
        try:
            for name in (here, there):
                ip(f"netns add {name}")
                undo.callback(ip, f"netns delete {name}")
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("needs iproute2, and the right to make a network namespace")
        ip(f"-n {here} link add wire type veth peer name wire netns {there}")
        for number, name in enumerate((here, there), start=1):
            ip(f"-n {name} address add 192.0.2.{number}/24 dev wire")
            ip(f"-n {name} link set wire up")
        options = "--no-site", "--course=talk", "--ip=192.0.2.1"
        with opened(tmp_path / "room", *options, before=["ip", "netns", "exec", here]) as room:
            attend(room, room.address, tmp_path / "mine", ["ip", "netns", "exec", there])


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
def test_behind_a_proxy_with_https_and_a_path_of_its_own(tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=room"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    secure = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    secure.load_cert_chain(certificate := tmp_path / "cert.pem", tmp_path / "key.pem")

    async def forward(asked):
        address = room.address + asked.path_qs.removeprefix("/class")
        sent = {"headers": asked.headers, "data": await asked.read()}
        async with aiohttp.request(asked.method, address, **sent) as reply:
            return web.Response(status=reply.status, body=await reply.read())

    async def main():
        loop = asyncio.get_running_loop()
        async with await loop.create_server(
            web.Server(forward), "127.0.0.1", 0, ssl=secure
        ) as proxy:
            address = f"https://127.0.0.1:{proxy.sockets[0].getsockname()[1]}/class"
            trusting = {"SSL_CERT_FILE": str(certificate)}
            await asyncio.to_thread(attend, room, address, tmp_path / "mine", **trusting)

    with opened(tmp_path / "room", "--no-site", "--course=talk") as room:
        asyncio.run(main())
