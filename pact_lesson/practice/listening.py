"""A web server that never has more connections than the system can bear."""

import asyncio
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream
from tornado.netutil import bind_sockets
from tornado.web import Application

LOOPBACK = "127.0.0.1"
LARGEST_BODY = 64_000  # bytes
IDLE = 10  # seconds. httpx uses a connection again for 5, and must not find it closed
ON_WINDOWS = 450  # connections. `select` takes 512 sockets there, and one more ends the server
FILES = 10_240  # the most that macOS lets a process ask for
SPARE_FILES = 64  # for everything else in the process


def most_connections() -> int:
    if sys.platform == "win32":
        return ON_WINDOWS

    import resource

    allowed, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = FILES if hard == resource.RLIM_INFINITY else min(FILES, hard)
    if 0 <= allowed < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            allowed = wanted
    # Each connection may be sending a file.
    return max(1, ((allowed if allowed > 0 else FILES) - SPARE_FILES) // 2)


class LimitedServer(HTTPServer):
    """Further connections wait in the system's queue. When that is full, it turns them away."""

    async def accept_for_ever(self, listener: socket.socket, most: int) -> None:
        self._room, self._open = asyncio.Semaphore(most), 0
        lasting, brief = self.conn_params, copy(self.conn_params)
        brief.no_keep_alive = True
        while True:
            await self._room.acquire()
            try:
                connection, address = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:  # the client has gone, or other code has used up the files
                self._room.release()
                await asyncio.sleep(0.1)
                continue
            # A browser keeps six connections open, so idle ones must not take all the room.
            self._open += 1
            self.conn_params = lasting if self._open <= most // 2 else brief
            self.handle_stream(IOStream(connection), address)

    def on_close(self, connection: Any) -> None:
        super().on_close(connection)
        self._open -= 1
        self._room.release()


@contextmanager
def listening(routes: list[Any], port: int = 0, ip: str = LOOPBACK) -> Iterator[int]:
    """Serve on the running loop while the block lasts. Gives the port."""
    application = Application(routes, log_function=lambda _: None)  # a 429 is no news here
    server = LimitedServer(application, max_body_size=LARGEST_BODY, idle_connection_timeout=IDLE)
    listener, *others = bind_sockets(port, ip, backlog=4096)  # a name may have several addresses
    for each in others:
        each.close()
    accepting = asyncio.create_task(server.accept_for_ever(listener, most_connections()))
    try:
        yield listener.getsockname()[1]
    finally:
        accepting.cancel()
        # The loop must stop watching the socket before its number is used again.
        accepting.add_done_callback(lambda _: listener.close())
