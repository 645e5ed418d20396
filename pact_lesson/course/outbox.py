"""Telling a room of each verdict, once the attendee has joined it.

A report waits in the attendee's notes until the room has taken it. It is sent by an asyncio task
after `check` has returned, so a room that is slow or gone costs `check` nothing.
"""

import asyncio
import json
import secrets
import time
from contextlib import suppress
from pathlib import Path

from .membership import MEMBERSHIP, Membership
from .store import AttendeeStore

OUTBOX = "outbox-"  # the names of the waiting reports begin with this
BATCH = 50  # reports in one request
PAUSE = 3  # seconds before the next try

own_address = ""  # on the site: the address that it was loaded from
_senders: dict[Path, asyncio.Task[None]] = {}  # the latest for each outbox


def report(notes: AttendeeStore, exercise: str, cause: str | None) -> None:
    """Tell the room of a verdict, if the attendee has joined one."""
    if Membership.read(notes.peek(MEMBERSHIP)):
        id = f"{time.time_ns():020}-{secrets.token_hex(4)}"
        notes.write(
            OUTBOX + id,
            json.dumps({"id": id, "at": time.time(), "exercise": exercise, "cause": cause}),
        )
        send_soon(notes)


def send_soon(notes: AttendeeStore) -> None:
    # A plain script has no event loop. Its reports wait for the next notebook.
    with suppress(RuntimeError):
        loop = asyncio.get_running_loop()
        _senders[notes.place] = loop.create_task(_empty_outbox(notes, _senders.get(notes.place)))


async def finish(seconds: float) -> None:
    """For a command that is about to end: wait a little for the reports."""
    if senders := [task for task in _senders.values() if not task.done()]:
        await asyncio.wait(senders, timeout=seconds)


async def _empty_outbox(notes: AttendeeStore, earlier: asyncio.Task[None] | None) -> None:
    if earlier and not earlier.done():
        await asyncio.wait([earlier])
    while True:
        kept = await notes.read()
        names = sorted(name for name in kept if name.startswith(OUTBOX) and kept[name])[:BATCH]
        if not names or not (room := Membership.read(kept.get(MEMBERSHIP))):
            return
        import httpx2  # slow, and most attendees never join a room

        try:
            async with room.client() as client:
                body = f"[{','.join(kept[name] for name in names)}]"
                status = (
                    await client.post("/room/reports", content=body, params={"now": time.time()})
                ).status_code
        except httpx2.HTTPError:
            status = 503
        if status == 401:  # another room has this address now
            return
        if status in (200, 400):  # after 400, trying again would hold up all later reports
            for name in names:
                notes.remove(name)
        else:
            await asyncio.sleep(PAUSE)
