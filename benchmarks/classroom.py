"""200 attendees report and play at once, with the real client, against a real room."""

import asyncio
import json
import tempfile
import time
from pathlib import Path

import httpx2
from helpers import defined_in
from rooms import opened

from pact_lesson.course import outbox
from pact_lesson.course.store import AttendeeStore
from pact_lesson.room.attendee import play_in

ATTENDEES, REPORTS, SECONDS = 200, 10, 20


async def lesson(room, folder):
    made, told, delays = [], [], []  # when each report was made; what each player heard
    job, board = defined_in("room")["my_job"], room.client(kind=httpx2.AsyncClient)

    async def attendee(number):
        notes = AttendeeStore(folder / str(number))
        notes.set_course([])
        await asyncio.sleep(number / 50)  # they share one address, which may ask 60 times a second
        joined = (await board.post("/join", json={"code": room.code, "name": str(number)})).json()
        membership = outbox.Membership(room.address, joined["secret"], joined["hand"])
        notes.write(outbox.MEMBERSHIP, json.dumps(membership._asdict()))
        playing = asyncio.create_task(play_in(membership, job, told.append))
        await started.wait()
        await asyncio.sleep(SECONDS / REPORTS * number / ATTENDEES)
        for _ in range(REPORTS):
            made.append(time.monotonic())
            outbox.record(notes, "make_tea", "mine", "crash")
            await asyncio.sleep(SECONDS / REPORTS)
        await playing

    async def watch():
        """As two boards do: one on the projector's game, and one on the class."""
        while len(delays) < ATTENDEES * REPORTS and not everyone.done():
            await asyncio.sleep(0.7)
            state, _ = await asyncio.gather(
                board.get("/board/class?names=true"), board.get("/board/game")
            )
            checks = int(state.json()["headline"].split()[-1].strip(".").replace(",", ""))
            delays.extend(time.monotonic() - at for at in made[len(delays) : checks])

    started = asyncio.Event()
    everyone = asyncio.gather(*map(attendee, range(ATTENDEES)))
    while str(ATTENDEES) not in (await board.get("/board/game")).json()["status"]:
        await asyncio.sleep(0.5)
    await board.post("/board/game", json={"style": "at once", "classmates": 0, "seconds": SECONDS})
    started.set()
    await watch()
    await everyone
    await outbox.finish(10)
    kept = len((await board.get("/board/csv")).text.splitlines()) - 1
    return kept, max(delays), (await board.get("/board/game")).json()


def measure():
    with tempfile.TemporaryDirectory() as scratch, opened(scratch, "--no-site") as room:
        kept, delay, game = asyncio.run(lesson(room, Path(scratch)))
    _, players, quota, _, done, wasted, _ = game["rounds"][1]
    print(f"\nA room of {ATTENDEES}: {kept} of {ATTENDEES * REPORTS} reports kept")
    print(f"  each was on the board within {delay:.2f} s")
    print(f"  {players} played: {done} done, {wasted} wasted", end="")
    print(f", at most {game['most_accepted']} accepted in a second, of {quota}")
    yield "no report is lost", kept == ATTENDEES * REPORTS
    yield "the board is current within 2 s", delay <= 2
    yield (
        "everyone plays, within the quota",
        int(players) == ATTENDEES and game["most_accepted"] <= int(quota),
    )
