"""The door for code in the same process: httpx2 hands its requests straight to the model."""

import asyncio
from collections.abc import Awaitable, Callable

import httpx2

from ..simulation.errors import ServiceError
from .shop import Reply, Request

ADDRESS = "http://practice.invalid"  # a name that no real host can have
Answer = Callable[[Request], Awaitable[Reply]]


class InProcessTransport(httpx2.AsyncBaseTransport):
    """It keeps the client's read timeout. It has no connections, so their limits don't apply."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        try:
            async with asyncio.timeout(request.extensions["timeout"]["read"]):
                reply = await self._answer(
                    Request(
                        request.method, url.path, url.params, request.headers, await request.aread()
                    )
                )
        except TimeoutError as error:
            raise httpx2.ReadTimeout("", request=request) from error
        return _Response(reply.status, json=reply.body, headers=dict(reply.headers))


class _Response(httpx2.Response):
    def raise_for_status(self) -> httpx2.Response:
        """The error's cause tells `simulate` and `check` that this is no bug in the caller."""
        try:
            return super().raise_for_status()
        except httpx2.HTTPStatusError as error:
            raise error from ServiceError(self.json()["error"])
