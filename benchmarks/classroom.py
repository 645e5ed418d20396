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
        joined = (await board.post("/join", json={"code": room.code, "name": str(number)})).json()
        membership = outbox.Membership(room.address, joined["secret"], joined["hand"])
        notes.write(outbox.MEMBERSHIP, json.dumps(membership._asdict()))
        playing = asyncio.create_task(play_in(membership, job, told.append))
        await started.wait()
        await asyncio.sleep(SECONDS / REPORTS * number / ATTENDEES)
        for _ in range(REPORTS):
            made.append(time.monotonic())
            outbox.report(notes, "make_tea", "crash")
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


async def vote(room):
    """Seconds from the moment when everyone presses a button, until the board has counted all."""
    room.ask("/board/vote", 0)
    id = room.ask("/ballot", secret=room.code).json()["id"]
    phones = [room.client(room.code, httpx2.AsyncClient) for _ in range(ATTENDEES)]
    started = time.monotonic()
    ballots = ({"id": id, "voter": str(n), "choice": n % 3} for n in range(ATTENDEES))
    await asyncio.gather(*(p.post("/ballot", json=b) for p, b in zip(phones, ballots, strict=True)))
    room.ask("/board/vote", "close")
    return sum(room.ask("/board/vote").json()["counts"][0]), time.monotonic() - started


def measure():
    with tempfile.TemporaryDirectory() as scratch, opened(scratch, "--no-site") as room:
        kept, delay, game = asyncio.run(lesson(room, Path(scratch)))
        votes, seconds = asyncio.run(vote(room))
    _, players, quota, _, done, wasted, _ = game["rounds"][1]
    print(f"\nA room of {ATTENDEES}: {kept} of {ATTENDEES * REPORTS} reports kept")
    print(f"  each was on the board within {delay:.2f} s")
    print(f"  {players} played: {done} done, {wasted} wasted", end="")
    print(f", at most {game['most_accepted']} accepted in a second, of {quota}")
    print(f"  {votes} votes were counted in {seconds:.2f} s")
    yield "200 votes are counted within 2 s", votes == ATTENDEES and seconds <= 2
    yield "no report is lost", kept == ATTENDEES * REPORTS
    yield "the board is current within 2 s", delay <= 2
    yield (
        "everyone plays, within the quota",
        int(players) == ATTENDEES and game["most_accepted"] <= int(quota),
    )
