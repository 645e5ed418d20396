"""A Recording that watches a real client, against a server on loopback."""

import asyncio
from contextlib import asynccontextmanager, suppress

import aiohttp
import httpx
import httpx2
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from pact_lesson import Deadlock, Recording, http_status, run_virtual


@asynccontextmanager
async def serving():
    refusals = [429]

    async def answer(request):
        name = request.match_info["name"]
        if name == "never":
            await asyncio.Event().wait()
        if name == "dropped":
            request.transport.abort()
        if name == "moved":
            raise web.HTTPFound("/fine")
        status = {"busy": refusals.pop() if name == "busy" and refusals else 200, "gone": 404}
        return web.Response(status=status.get(name, 200))

    app = web.Application()
    app.router.add_route("*", "/{name}", answer)
    async with Server(app, host="127.0.0.1") as server:
        yield str(server.make_url(""))


CLIENTS = {
    "httpx": lambda url: httpx.AsyncClient(base_url=url, trust_env=False, follow_redirects=True),
    "httpx2": lambda url: httpx2.AsyncClient(base_url=url, trust_env=False, follow_redirects=True),
    "aiohttp": aiohttp.ClientSession,
}


def watched(kind, job, **options):
    async def main():
        async with serving() as url, CLIENTS[kind](url) as client:
            recording = Recording(**options).watch(client)
            await job(client)
        return recording

    return asyncio.run(main()).run


def rows(run):
    return [(run.labels[span.task], span.status) for span in run.spans]


@pytest.mark.parametrize("kind", CLIENTS)
def test_statuses_count_although_the_script_raises_nothing(kind):
    async def job(client):
        await asyncio.gather(client.get("/busy?key=secret"), client.post("/gone"))
        await client.get("/busy?key=secret")

    run = watched(kind, job)
    assert rows(run) == [
        ("GET /busy", "refused"),
        ("POST /gone", "failed"),
        ("GET /busy", "succeeded"),
    ]
    assert (run.total, run.retries, run.duration) == (2, 1, run.spans[-1].end)
    assert "secret" not in repr((run.labels, run.details, run.summary))
    assert watched(kind, job, refused=http_status(404)).spans[1].status == "refused"


@pytest.mark.parametrize("kind", CLIENTS)
def test_a_call_without_a_reply_ends_too(kind):
    async def job(client):
        with suppress(httpx.HTTPError, httpx2.HTTPError, aiohttp.ClientError):
            await client.post("/dropped")
        with suppress(TimeoutError):
            await asyncio.wait_for(client.get("/never"), 0.05)
        await client.get("/moved")

    run = watched(kind, job)
    assert rows(run)[:2] == [("POST /dropped", "failed"), ("GET /never", "cancelled")]
    assert run.spans[1].end <= run.spans[2].start
    assert {span.status for span in run.spans[2:]} == {"succeeded"}


def mocked(statuses, **options):
    statuses = iter(statuses)
    transport = httpx2.MockTransport(lambda _: httpx2.Response(next(statuses)))
    return httpx2.AsyncClient(base_url="http://test", transport=transport, **options)


def test_another_body_is_no_retry_and_the_programs_own_hooks_still_run():
    async def raise_it(response):
        response.raise_for_status()

    client = mocked([503, 200, 200], event_hooks={"response": [raise_it]})
    recording = Recording().watch(client)

    async def stream():
        yield b"c"

    with pytest.raises(httpx2.HTTPStatusError):
        run_virtual(client.post("/ask", json="a"))
    run_virtual(client.post("/ask", json="b"))
    run_virtual(client.post("/ask", content=stream()))
    assert [span.task for span in recording.run.spans] == [0, 1, 2]


def test_nothing_is_recorded_after_the_recordings_block():
    async def main(client):
        async with Recording() as recording:
            recording.watch(client)
            await client.get("/first")
        await client.get("/second")
        return recording.run

    assert run_virtual(main(mocked([200, 200]))).labels == ("GET /first",)


def test_what_cannot_be_watched_or_has_sent_nothing_is_named():
    with pytest.raises(TypeError, match="not Client"):
        Recording().watch(httpx2.Client())
    with pytest.raises(RuntimeError, match="no request yet"):
        print(Recording().watch(mocked([])).run)


def test_a_real_server_on_the_virtual_clock_is_told_why_it_cannot_work():
    async def main():
        async with serving():
            pass

    with pytest.raises(Deadlock, match="Sockets"):
        run_virtual(main())
