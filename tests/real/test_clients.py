"""Retry and Retry-After, with the errors that real HTTP clients raise."""

import asyncio
import time
from contextlib import asynccontextmanager
from email.utils import formatdate

import aiohttp
import httpx
import pytest
import requests
from aiohttp import web

from pact_lesson import Retry, Unfinished, http_status, pool
from pact_lesson.control.replies import retry_after


async def with_httpx(url):
    async with httpx.AsyncClient(trust_env=False) as client:
        return (await client.get(url)).raise_for_status().text


async def with_aiohttp(url):
    async with aiohttp.ClientSession(raise_for_status=True) as session, session.get(url) as reply:
        return await reply.text()


async def with_requests(url):
    with requests.Session() as session:
        session.trust_env = False
        reply = await asyncio.to_thread(session.get, url)
    reply.raise_for_status()
    return reply.text


@pytest.fixture(params=[with_httpx, with_aiohttp, with_requests])
def get(request):
    return request.param


@asynccontextmanager
async def serving(*replies):
    """Gives each `(status, Retry-After)` in turn, and then 200. Yields its URL and the arrivals."""
    replies, arrivals = list(replies), []

    async def answer(request):
        arrivals.append(time.time())
        status, wait = replies.pop(0) if replies else (200, None)
        return web.Response(status=status, text="ok", headers={"Retry-After": wait} if wait else {})

    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/", arrivals
    finally:
        await runner.cleanup()


RETRY = Retry(http_status(429, 503), backoff=0)


def test_429_and_503_are_retried_and_404_is_not(get):
    async def main():
        async with serving((429, None), (503, None), (200, None), (404, None)) as (url, arrivals):
            results = await pool([lambda: get(url)] * 2, 1, retry=RETRY, fail_fast=False)
        return results, len(arrivals), url

    (worked, missing), calls, url = asyncio.run(main())
    assert (worked, http_status(404)(missing), calls) == ("ok", True, 4)
    (refused,) = asyncio.run(pool([lambda: get(url)], 1, fail_fast=False))  # the server has gone
    assert not RETRY.on(refused)


@pytest.mark.parametrize("form", [lambda _: "1", lambda until: formatdate(until, usegmt=True)])
def test_the_retry_is_not_sent_before_retry_after(get, form):
    async def main():
        until = int(time.time()) + 1 + (form(0) != "1")
        async with serving((429, form(until))) as (url, arrivals):
            assert await pool([lambda: get(url)], 1, retry=RETRY) == ["ok"]
        assert arrivals[1] >= until - 0.01

    asyncio.run(main())


def test_a_date_next_week_stops_the_job(get):
    async def main():
        week = formatdate(time.time() + 7 * 86_400, usegmt=True)
        async with serving((200, None), (429, week)) as (url, _):
            await pool([lambda: get(url)] * 3, 1, retry=RETRY, fail_fast=False)

    with pytest.raises(Unfinished) as caught:
        asyncio.run(main())
    assert retry_after(caught.value.__cause__) > 6 * 86_400
