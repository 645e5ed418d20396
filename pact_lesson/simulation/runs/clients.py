"""Hearing of each request that an HTTP client sends, through the client's own hooks."""

import asyncio
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any, NamedTuple

from ..errors import ServiceError

Block = AbstractContextManager[object]
Begin = Callable[[Hashable], Block]


class Request(NamedTuple):
    """The label of a call. A retry has the same one."""

    method: str
    path: str
    rest: int  # a hash of the host, the query and the body, which may be secret and aren't shown

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


class BadStatus(ServiceError):
    """Stands for a reply that the program has not raised, so that it is recorded as an error."""

    def __init__(self, status: int, reason: str | None, response: object) -> None:
        super().__init__(f"{status} {reason or ''}".strip())
        self.response = response


class _OpenCalls:
    """An asyncio task sends one request at a time, so its next reply or error ends that one."""

    def __init__(self, begin: Begin) -> None:
        self._begin = begin
        self._blocks: dict[object, Block] = {}

    def sent(self, request: Request) -> None:
        block = self._blocks[asyncio.current_task()] = self._begin(request)
        block.__enter__()

    def replied(self, status: int, reason: str | None, response: object) -> None:
        self.ended(BadStatus(status, reason, response) if status >= 400 else None)

    def ended(self, error: BaseException | None) -> None:
        if block := self._blocks.pop(asyncio.current_task(), None):
            block.__exit__(type(error) if error else None, error, None)


def watch(client: Any, begin: Begin) -> None:
    if hasattr(client, "trace_configs"):
        _watch_aiohttp(client, _OpenCalls(begin))
    elif hasattr(client, "event_hooks") and hasattr(client, "aclose"):
        _watch_httpx(client, _OpenCalls(begin))
    else:
        raise TypeError(
            "watch takes an AsyncClient of httpx or a ClientSession of aiohttp, not "
            f"{type(client).__name__}. For other clients, use `with recording.call(label):`."
        )


def _watch_httpx(client: Any, calls: _OpenCalls) -> None:
    async def sent(request: Any) -> None:
        try:
            body = request.content
        except RuntimeError:  # the body is a stream, which only the client may read
            body = None
        calls.sent(Request(request.method, request.url.path, hash((str(request.url), body))))

    async def replied(response: Any) -> None:
        calls.replied(response.status_code, response.reason_phrase, response)

    # httpx has no hook for a request that gets no reply, but every request goes through `send`.
    async def send(*args: Any, usual: Any = client.send, **options: Any) -> Any:
        try:
            return await usual(*args, **options)
        except BaseException as error:
            calls.ended(error)
            raise

    # The program's own hooks may wait for a slot, or raise a bad status, so ours go between them.
    client.event_hooks["request"].append(sent)
    client.event_hooks["response"].insert(0, replied)
    client.send = send


def _watch_aiohttp(session: Any, calls: _OpenCalls) -> None:
    async def sent(_: object, __: object, request: Any) -> None:
        calls.sent(Request(request.method, request.url.path, hash(request.url)))

    async def replied(_: object, __: object, reply: Any) -> None:
        calls.replied(reply.response.status, reply.response.reason, reply.response)

    async def failed(_: object, __: object, failure: Any) -> None:
        calls.ended(failure.exception)

    hooks = import_module("aiohttp").TraceConfig()
    hooks.on_request_start.append(sent)
    hooks.on_request_end.append(replied)
    hooks.on_request_exception.append(failed)
    hooks.freeze()
    session.trace_configs.append(hooks)
