"""`pact-lesson room`: open the room, and say where it is."""

import asyncio
from contextlib import closing
from pathlib import Path

import segno

from ..course.files import Course
from ..i18n import say
from ..practice.listening import listening
from .questions import questions_of
from .roster import Roster
from .server import routes
from .state import RoomState
from .votes import Votes


async def serve(
    file: Path, course: Course, site: Path | None, ip: str, port: int, url: str | None
) -> None:
    with closing(Roster(file)) as roster:
        host = RoomState(roster, course.outline(), Votes(questions_of(course)))
        with listening(routes(host, site), port, ip) as bound:
            name = f"[{ip}]" if ":" in ip else ip
            host.address = (url or f"http://{name}:{bound}").rstrip("/")
            segno.make(host.address, micro=False).terminal()
            text = say(
                "The room is at {address}\nIts code is {code}\nYour board, which only you should "
                "open, is at {board}\nPress Ctrl-C to stop it. It goes on from there next time.",
                address=host.address,
                code=roster.code,
                board=f"{host.address}/room/board#{roster.token}",
            )
            print(text, flush=True)
            await asyncio.Event().wait()
