"""Telling a room of each verdict, once the attendee has joined it.

A report waits in the attendee's notes until the room has taken it. It is sent by an asyncio task
after `check` has returned, so a room that is slow or gone costs `check` nothing.
"""

import asyncio
import json
import secrets
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .progress import Notes

if TYPE_CHECKING:
    from ssl import SSLContext

    import httpx2

MEMBERSHIP, OUTBOX = "room", "outbox-"
BATCH = 50  # reports in one request
PATIENCE, PAUSE = 5, 3  # seconds for a request, and before the next try

own_address = ""  # on the site: the address that it was loaded from
_senders: dict[Path, asyncio.Task[None]] = {}  # the latest for each outbox


class Membership(NamedTuple):
    address: str
    secret: str
    hand: str  # a second secret, which can only ask for help, and so may stand in a notebook

    @classmethod
    def read(cls, note: str | None) -> "Membership | None":
        try:
            return cls(**json.loads(note or ""))
        except ValueError:
            return None

    @property
    def help_link(self) -> str:
        return f"{self.address}/room/hand#{self.hand}"

    def client(self, path: str = "") -> "httpx2.AsyncClient":
        import httpx2  # slow, and most notebooks never need it

        return httpx2.AsyncClient(
            base_url=self.address + path,
            headers={"Authorization": f"Bearer {self.secret}"},
            timeout=PATIENCE,
            trust_env=False,  # a company's proxy can't reach a room on the local network
            verify=_certificates(),
        )


@cache
def _certificates() -> "SSLContext | bool":
    """Loaded once, because that is slow. A browser uses its own, and warns if it is given any."""
    import httpx2

    return True if sys.platform == "emscripten" else httpx2.create_ssl_context()


def record(notes: Notes, exercise: str | None, function: str, cause: str | None) -> None:
    """Keep the attendee's own pass, and report their verdict. Printed solutions don't count."""
    if (name := notes.own_exercise(exercise, function)) is None:
        return
    if cause is None:
        notes.write(f"passed-{name}", "")
    if Membership.read(notes.peek(MEMBERSHIP)):
        id = f"{time.time_ns():020}-{secrets.token_hex(4)}"
        notes.write(OUTBOX + id, json.dumps({"id": id, "exercise": name, "cause": cause}))
        send_soon(notes)


def send_soon(notes: Notes) -> None:
    # A plain script has no event loop. Its reports wait for the next verdict in a notebook.
    with suppress(RuntimeError):
        loop = asyncio.get_running_loop()
        _senders[notes.place] = loop.create_task(_empty_outbox(notes, _senders.get(notes.place)))


async def finish(seconds: float) -> None:
    """For a command that is about to end: wait a little for the reports."""
    if senders := [task for task in _senders.values() if not task.done()]:
        await asyncio.wait(senders, timeout=seconds)


async def _empty_outbox(notes: Notes, earlier: asyncio.Task[None] | None) -> None:
    import httpx2

    if earlier and not earlier.done():
        await asyncio.wait([earlier])
    while True:
        kept = await notes.read()
        names = sorted(name for name in kept if name.startswith(OUTBOX) and kept[name])[:BATCH]
        if not names or not (room := Membership.read(kept.get(MEMBERSHIP))):
            return
        try:
            async with room.client() as client:
                body = f"[{','.join(kept[name] for name in names)}]"
                status = (await client.post("/room/reports", content=body)).status_code
        except httpx2.HTTPError:
            status = 503
        if status == 401:  # another room has this address now
            return
        if status in (200, 400):  # after 400, trying again would hold up all later reports
            for name in names:
                notes.remove(name)
        else:
            await asyncio.sleep(PAUSE)
