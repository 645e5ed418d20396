"""The practice API does what its documentation says, behind both doors."""

import asyncio
import json
import re
import signal
import subprocess
import sys

import httpx2
import pytest
from helpers import now, prose, virtual

from pact_lesson import Rate, Retry, http_status, pool, retry_after, simulate
from pact_lesson.practice import PracticeAPI, connect

KEY = {"Authorization": "Bearer practice-key"}
CALLS = [
    ("GET", "/products/3", {}, 200),
    ("GET", "/account", {}, 401),
    ("GET", "/account", {"Authorization": "Bearer nope"}, 401),
    ("GET", "/account", {"authorization": "practice-key"}, 401),
    ("GET", "/account", KEY, 200),
    ("GET", "/customers?page=2", KEY, 200),
    ("GET", "/customers?page=0", KEY, 400),
    ("GET", "/orders?cursor=None", KEY, 400),
    ("GET", "/orders?cursor=", KEY, 200),
    ("GET", "/products/100", {}, 404),
    ("GET", "/products/%C3%B1", {}, 404),
    ("GET", "/nothing", {}, 404),
    ("GET", "/customers/1/email", KEY, 405),
    ("POST", "/customers/1/notes", KEY, 400),
    ("POST", "/tokens", {}, 400),
    ("POST", "/exports", KEY, 401),
    ("POST", "/customers/1/email", {**KEY, "Idempotency-Key": "a"}, 200),
    ("POST", "/customers/2/email", {**KEY, "idempotency-key": "a"}, 409),
]


def test_both_doors_give_the_same_replies():
    api = PracticeAPI(quota=99, latency=0)

    async def ask(client):
        replies = [await client.request(*call[:2], headers=call[2]) for call in CALLS]
        return [(reply.status_code, reply.json()) for reply in replies]

    async def over_a_socket():
        async with connect(api) as client:
            assert client.base_url.host == "127.0.0.1"
            return await ask(client)

    replies = simulate(ask, api).results
    assert [status for status, _ in replies] == [call[3] for call in CALLS]
    assert asyncio.run(over_a_socket()) == replies


def signed_in(api):
    client = api.handed_over()
    client.headers.update(KEY)
    return client


@virtual
async def test_the_documentations_examples_have_the_replies_own_fields():
    client = signed_in(PracticeAPI(150, latency=0))
    paths = ["/account", "/products/3", "/customers", "/orders"]
    bodies = [(await client.get(path)).json() for path in paths]
    bodies += [(await client.post(f"/orders/{bodies[-1]['orders'][0]['id']}/ship")).json()]
    first_part = prose("practice_api").partition("## Loyalty points")[0]
    examples = [json.loads(each) for each in re.findall(r"```json\n(.*)", first_part)]
    assert examples[:2] == bodies[:2]
    assert list(map(list, examples)) == list(map(list, bodies))


@pytest.mark.parametrize("count", [0, 1, 100, 101, 200])
@virtual
async def test_the_pages_hold_every_order_once(count):
    client, orders, cursor = signed_in(PracticeAPI(count)), [], ""
    while cursor is not None:
        page = (await client.get("/orders", params={"cursor": cursor})).json()
        orders, cursor = orders + [order["id"] for order in page["orders"]], page["next_cursor"]
    assert len(orders) == len(set(orders)) == count


@virtual
async def test_a_refusal_has_the_usual_headers_and_uses_no_quota():
    client = signed_in(PracticeAPI(quota=2, latency=0.25))
    replies = [await client.get("/orders") for _ in range(5)]
    assert [reply.status_code for reply in replies] == [200, 200, 429, 429, 200]
    assert [reply.headers["X-RateLimit-Remaining"] for reply in replies] == list("10000")
    assert (replies[2].headers["X-RateLimit-Reset-After"], retry_after(replies[2])) == ("0.500", 1)


@virtual
async def test_the_clients_own_timeout_holds_on_the_virtual_clock():
    client = signed_in(PracticeAPI(slow=1))
    with pytest.raises(httpx2.ReadTimeout):
        await client.post("/customers/0/email")
    assert now() == 5
    assert (await client.post("/customers/0/email", timeout=None)).status_code == 504
    assert now() == 13


@virtual
async def test_an_outage_begins_at_the_middle_item_and_does_nothing():
    client = signed_in(api := PracticeAPI(4, latency=1, outage=2))
    statuses = [(await client.post(f"/customers/{n}/email")).status_code for n in (0, 2, 3, 1)]
    assert (statuses, api.report(0).facts["lost"]) == ([200, 503, 503, 200], [2, 3])


def test_only_a_key_makes_a_retry_safe():
    async def without_keys(client):
        client.headers.update(KEY)
        for customer in range(20):
            while (await client.post(f"/customers/{customer}/email", timeout=9)).is_error:
                pass

    api = PracticeAPI(20, slow=0.4)
    assert simulate(without_keys, api).facts["twice"]
    retry = Retry(lambda e: isinstance(e, httpx2.ReadTimeout) or http_status(504)(e), attempts=20)
    run = simulate(pool, api, concurrency=5, rate=Rate(10), retry=retry)
    assert (run.complete, run.facts["twice"], run.retries > 0) == (True, [], True)


def test_an_error_status_is_the_services_doing_and_no_bug():
    run = simulate(pool, PracticeAPI(12), concurrency=12)
    assert (type(run.error), run.error.response.status_code) == (httpx2.HTTPStatusError, 429)


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C")
def test_the_command_serves_the_api_and_its_documentation_until_ctrl_c():
    command = [sys.executable, "-m", "pact_lesson", "practice", "--port"]
    with subprocess.Popen([*command, "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            with httpx2.Client(base_url=address, headers=KEY, trust_env=False) as client:
                assert "<h2>The limit</h2>" in client.get("/").text
                assert client.get("/account").json() == {"calls_per_second": 30}
            second = subprocess.run([*command, address.split(":")[-1]], capture_output=True)
            assert b"Choose another with --port" in second.stderr
        finally:
            server.send_signal(signal.SIGINT)
    assert (address.startswith("http://127.0.0.1:"), server.returncode) == (True, 0)
