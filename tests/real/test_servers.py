import asyncio
import json
import os
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import asyncpg
import pytest
from helpers import Boom, defined_in

from pact_lesson import DeleteUsers
from pact_lesson.real import accounts_server, databases, s3_server

FIREBASE = "/identitytoolkit.googleapis.com/v1/projects/demo/accounts:delete"


def ask(server, method, path, body=None):
    connection = HTTPConnection(server.host)
    connection.request(method, path, body)
    with connection.getresponse() as reply:
        answer = reply.status, json.load(reply), reply.headers.get("Retry-After")
    connection.close()
    return answer


def test_both_routes_delete_and_share_one_quota():
    with accounts_server(DeleteUsers(200, quota=1, latency=0, retry_after=True)) as server:
        status, body, _ = ask(server, "POST", FIREBASE, '{"localId": "0"}')
        assert (status, bool(body["kind"])) == (200, True)
        answers = [ask(server, "DELETE", f"/users/{user}") for user in range(1, 20)]
        refusal = next(answer for answer in answers if answer[0] != 200)
        assert (refusal[0], refusal[2]) == (429, "1")
        assert len(server.remaining()) == 199 - sum(answer[0] == 200 for answer in answers)


def test_bad_requests_get_an_error_and_delete_nobody():
    with accounts_server(DeleteUsers(2)) as server:
        assert ask(server, "POST", FIREBASE, "not json")[0] == 400
        assert ask(server, "DELETE", "/users/nobody")[0] == 404
        assert ask(server, "DELETE", "/users/7")[0] == 404
        assert server.remaining() == [0, 1]


def test_the_servers_are_on_loopback_and_stop_after_an_error():
    with pytest.raises(Boom), accounts_server(DeleteUsers()) as server, s3_server() as url:
        raise Boom
    for address in map(urlsplit, (server.url, url)):
        assert address.hostname == "127.0.0.1"
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((address.hostname, address.port))


@pytest.mark.skipif(os.name != "posix", reason="process groups")
def test_the_stop_buttons_signal_does_not_reach_the_server():
    with accounts_server(DeleteUsers()) as server:
        assert os.getpgid(server.process.pid) != os.getpgid(0)


def test_the_accounts_server_ends_with_its_parent():
    with accounts_server(DeleteUsers()) as server:
        server.process.stdin.close()  # all that a child sees of a kernel that was killed
        assert server.process.wait(timeout=30) == 0


@pytest.mark.skipif(
    not os.environ.get("PACT_LESSON_POSTGRES"), reason="PACT_LESSON_POSTGRES is not set"
)
def test_the_postgres_cells_count_their_rows_and_remove_their_table():
    load, postgres = defined_in("elective_databases", "databases")["load"], databases()[1]

    async def main():
        db = await asyncpg.connect(os.environ["PACT_LESSON_POSTGRES"])
        tables = "SELECT count(*) FROM pg_tables"
        before = await db.fetchval(tables)
        counted, _ = await load(postgres, 300, 25)
        with pytest.raises(Boom):
            async with postgres():
                assert await db.fetchval(tables) == before + 1
                raise Boom
        assert (counted, await db.fetchval(tables)) == (300, before)
        await db.close()

    asyncio.run(main())
