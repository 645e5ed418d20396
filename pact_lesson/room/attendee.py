"""What an attendee calls: joining a room, and playing a round with or without one."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import httpx2

from ..control.arguments import whole
from ..course import outbox
from ..course.help_link import show_help_link
from ..course.membership import MEMBERSHIP, Membership
from ..course.outbox import OUTBOX, PAUSE, send_soon
from ..course.store import attendee_store
from ..i18n import paragraph, say
from ..practice.transport import ADDRESS, InProcessTransport
from ..simulation.clock.session import run_virtual
from ..simulation.runs.run import Run
from ..views.timeline import show
from .game import STYLES, Round, Score

Job = Callable[[httpx2.AsyncClient], Awaitable[object]]
LEFT = "room-left"  # a note, with which someone who joins again is the same person
# What follows the room's own address, in an address that is copied from the browser.
PAGE = re.compile(r"/(lab/|read/|room/(board|hand|vote)|index\.html).*|[?#].*")
LONGEST_WAIT = 90  # seconds: a whole round, and the slow replies of a large class


async def join(code: str, name: str, address: str = "") -> None:
    """Join the room at `address`. Until this is called, nothing is sent anywhere."""
    address = PAGE.sub("", address.strip() or outbox.own_address).rstrip("/")
    if not (code.strip() and name.strip() and address):
        text = say("Nothing was sent. Fill in the code, your name and the address.")
        return print(text)
    address, kept = address if "://" in address else f"http://{address}", attendee_store()
    if not kept.course():
        return print(say("Start the workshop with `pact-lesson` first."))
    notes = await kept.read()
    before = Membership.read(notes.get(MEMBERSHIP) or notes.get(LEFT))
    # With the same secret, running the cell again only changes the name.
    secret = before.secret if before and before.address == address else "none"
    try:
        async with Membership(address, secret, "").client() as client:
            reply = await client.post("/room/join", json={"code": code, "name": name})
        answer = reply.json()
        if reply.is_error:
            return print(answer["error"])
        room = Membership(address, answer["secret"], answer["hand"])
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError):
        return print(say("No room answers at {address}.", address=address))
    if room.secret != secret:
        await _forget()  # what was meant for another room must not go to this one
    kept.write(MEMBERSHIP, json.dumps(room._asdict()))
    send_soon(kept)
    text = say(
        "You have joined as {name}. From now on, each check tells the room the exercise, whether "
        "it passed, and the kind of mistake. Your code is never sent. `await leave()` ends this.",
        name=answer["name"],
    )
    print(text)
    show_help_link()


async def leave() -> None:
    note = (await attendee_store().read()).get(MEMBERSHIP)
    await _forget()
    if note and (room := Membership.read(note)):
        attendee_store().write(LEFT, note)
        with suppress(httpx2.HTTPError):  # the instructor can take them off the board
            async with room.client() as client:
                await client.post("/room/leave")
    print(say("You have left the room. Nothing more is sent."))


async def _forget() -> None:
    for name in await attendee_store().read():
        if name == MEMBERSHIP or name.startswith(OUTBOX):
            attendee_store().remove(name)


async def play(job: Job) -> None:
    """Wait for the instructor to start a round, and run `job(client)` until the round ends."""
    if room := Membership.read((await attendee_store().read()).get(MEMBERSHIP)):
        await play_in(room, job, partial(print, flush=True))
    else:
        print(say("You have not joined a room. Join one, or play alone."))


async def play_in(room: Membership, job: Job, tell: Callable[[object], object]) -> None:
    tell(say("Waiting for the instructor to start a round."))
    async with (
        room.client(timeout=LONGEST_WAIT) as asking,
        room.client("/room/api", LONGEST_WAIT) as client,
    ):
        while True:
            try:
                reply = await asking.post("/room/round", timeout=30)
                if reply.status_code == 401:
                    tell(say("This room does not know you. Join it again."))
                    return
                if seconds := reply.raise_for_status().json()["seconds_left"]:
                    break
            except httpx2.HTTPError:
                await asyncio.sleep(PAUSE)
        tell(say("The round has begun."))
        try:
            await _until_the_end(job(client), seconds)
            reply = await asking.get("/room/round")
        except* (httpx2.NetworkError, httpx2.RemoteProtocolError):
            tell(say("The room has stopped answering, so this round has no result."))
        else:
            tell(_result_in(reply))


def _result_in(reply: httpx2.Response) -> object:
    if reply.is_error:
        return say("The room got no call from you in this round.")
    result = reply.json()
    player = say("On the board, you are player {n}.", n=result["row"])
    return f"{_told(Score(**result['score']), result['done'])} {player}"


async def _until_the_end(work: Awaitable[object], seconds: float) -> None:
    try:
        async with asyncio.timeout(seconds) as limit:
            await work
    except TimeoutError:
        if not limit.expired():
            raise


def _told(score: Score, own: int) -> str:
    return paragraph(
        [
            say("Products that you read: {count}.", count=own),
            say(
                "All {players} players together read {done:,}, and wasted {wasted:,} calls. Each "
                "read between {least} and {most}, which is {fairness:.0%} fair.",
                **score._asdict(),
            ),
        ]
    )


@dataclass(frozen=True, repr=False)
class RoundResult:
    """In a notebook it shows its score and its timeline."""

    score: Score
    own: int
    run: Run

    def __repr__(self) -> str:
        return _told(self.score, self.own)

    def _ipython_display_(self) -> None:
        print(self)
        show([self.run], by="worker")


def play_alone(job: Job, others: str = "at once", classmates: int = 9) -> RoundResult:
    """A round of 10 seconds on the virtual clock, with simulated classmates."""
    if others not in STYLES:
        raise ValueError(f'others must be "at once" or "back off", not {others!r}')
    round = Round.for_a_class(whole("classmates", classmates, 0, 200) + 1, 10, others)
    round.enter("you", str(say("you")))

    async def main() -> RoundResult:
        simulated = asyncio.create_task(round.classmates(classmates))
        door = InProcessTransport(partial(round.answer_to, "you"))
        async with httpx2.AsyncClient(base_url=ADDRESS, transport=door) as client:
            await _until_the_end(job(client), round.seconds)
        await simulated
        return RoundResult(round.score(), round.done_by_row()[0], round.run(with_names=True))

    return run_virtual(main())
