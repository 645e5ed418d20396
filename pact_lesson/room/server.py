"""The room's addresses. Every secret comes in the header `Authorization`, never in a cookie."""

import asyncio
import json
import secrets
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import segno
from tornado.web import Finish, RequestHandler, StaticFileHandler

from ..course.outbox import BATCH
from ..i18n import Message, language_code, say
from ..practice.shop import Reply, Request
from ..practice.web import ApiHandler, FixedTextHandler
from ..views import javascript
from ..views.live import theme_payload
from . import board
from .game import STYLES, no_round
from .roster import Attendee
from .state import RoomState

PAGES = Path(__file__).with_name("pages")
MOST_ATTENDEES, MOST_CLASSMATES = 500, 200
LONGEST_NAME, LONGEST_ID = 40, 80
OLDEST_REPORT = 365 * 86_400  # seconds
# Python asks Windows for these, where any program may have changed them.
TYPES = {
    ".css": "text/css",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}
MALFORMED = say("The room cannot read this request.")
NOT_JOINED = say("Join the room first.")


class FileHandler(StaticFileHandler):
    def get_content_type(self) -> str:
        return TYPES.get(Path(self.absolute_path or "").suffix, "application/octet-stream")

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-cache")  # so that a rebuilt site is seen

    def compute_etag(self) -> str:
        """Tornado's own is remembered for as long as the process lives."""
        status = Path(self.absolute_path or "").stat()
        return f'"{status.st_mtime_ns}-{status.st_size}"'


class RateLimitedHandler(RequestHandler):
    def initialize(self, host: RoomState) -> None:
        self.host = host
        self.secret = self.request.headers.get("Authorization", "").removeprefix("Bearer ")

    @property
    def is_instructor(self) -> bool:
        return secrets.compare_digest(self.secret.encode(), self.host.roster.token.encode())

    async def prepare(self) -> None:
        is_known = self.secret in self.host.roster.attendees or self.is_instructor
        self._caller = self.secret if is_known else self.request.remote_ip or ""
        if not self.host.has_room_for(self._caller):
            self.set_header("Retry-After", "1")
            await self.refuse(429, say("Too many requests. Try again in a moment."))

    async def refuse(self, status: int, why: Message) -> Any:
        await asyncio.sleep(1)  # this slows down a runaway loop, and the guessing of a code
        self.set_status(status)
        raise Finish({"error": str(why)})

    async def attendee(self) -> Attendee:
        who = self.host.roster.attendees.get(self.secret)
        return who if who and not who.has_left else await self.refuse(401, NOT_JOINED)

    async def check_the_code(self, code: str) -> None:
        if not secrets.compare_digest(ascii(code.strip().upper()), ascii(self.host.roster.code)):
            await self.refuse(403, say("That is not this room's code."))
        self.host.do_not_count(self._caller)

    def body(self) -> Any:
        try:
            return json.loads(self.request.body)
        except (ValueError, RecursionError):
            return None


class JoinHandler(RateLimitedHandler):
    async def post(self) -> None:
        roster = self.host.roster
        match self.body():
            case {"code": str(code), "name": str(name)}:
                name = " ".join("".join(c if c.isprintable() else " " for c in name).split())
            case _:
                await self.refuse(400, MALFORMED)
        known = roster.attendees.get(self.secret)
        await self.check_the_code(code)
        if not 0 < len(name) <= LONGEST_NAME:
            text = say("A name needs 1 to {most} letters.", most=LONGEST_NAME)
            await self.refuse(400, text)
        if not known and len(roster.attendees) >= MOST_ATTENDEES:
            await self.refuse(403, say("The room is full."))
        is_the_same = known and known.name == name and not known.has_left
        who = known if known and is_the_same else roster.join(name, known)
        self.write({"secret": who.secret, "hand": who.hand, "name": who.name})


class LeaveHandler(RateLimitedHandler):
    async def post(self) -> None:
        self.host.roster.leave(await self.attendee())
        self.write({})


class BallotHandler(RateLimitedHandler):
    """A voter's secret is the room's code."""

    async def get(self) -> None:
        await self.check_the_code(self.secret)
        self.write(self.host.votes.for_a_voter())

    async def post(self) -> None:
        await self.check_the_code(self.secret)
        match self.body():
            case {"id": str(vote), "voter": str(voter), "choice": int(choice)}:
                if not self.host.votes.cast(vote, voter[:LONGEST_ID], choice):
                    await self.refuse(409, say("That vote is closed, or it is full."))
                self.write({})
            case _:
                await self.refuse(400, MALFORMED)


class ReportsHandler(RateLimitedHandler):
    async def post(self) -> None:
        who, reports = await self.attendee(), self.body()
        if not (isinstance(reports, list) and len(reports) <= BATCH):
            await self.refuse(400, MALFORMED)
        for report in reports:
            match report:
                case {"id": str(id), "exercise": str(name), "cause": str() | None as cause}:
                    texts = (id, name, "passed" if cause is None else cause)
                    if all(0 < len(text) <= LONGEST_ID and text.isprintable() for text in texts):
                        self.host.roster.report(who, id, name, cause, self._age(report))
        self.write({})

    def _age(self, report: dict[str, Any]) -> float:
        """Both times are from the attendee's clock, so it doesn't matter if that is wrong."""
        with suppress(ValueError, LookupError, TypeError, OverflowError):
            age = float(self.get_query_argument("now", "")) - float(report["at"])
            return age if 0 < age < OLDEST_REPORT else 0
        return 0


class HandHandler(RateLimitedHandler):
    def get(self) -> None:
        self.write((PAGES / "hand.html").read_text("utf-8"))

    async def post(self) -> None:
        """True raises the hand and false lowers it. Anything else only asks where it is."""
        roster = self.host.roster
        for who in (each for each in roster.present if each.hand == self.secret):
            self.host.do_not_count(self._caller)
            if isinstance(is_up := self.body(), bool):
                roster.set_hand(who, is_up)
            return self.write({"is_up": who.hand_since is not None})
        await self.refuse(401, NOT_JOINED)


class RoundHandler(RateLimitedHandler):
    async def post(self) -> None:
        self.write(await self.host.wait_for_a_round(await self.attendee()))

    def on_connection_close(self) -> None:
        self.host.stop_waiting(self.secret)

    async def get(self) -> None:
        result = await self.host.result_for(await self.attendee())
        self.write(result or await self.refuse(404, say("You have not played.")))


class GameApiHandler(RateLimitedHandler, ApiHandler):
    def initialize(self, host: RoomState) -> None:  # type: ignore[override]
        RateLimitedHandler.initialize(self, host)
        ApiHandler.initialize(self, self._in_the_round)

    async def _in_the_round(self, request: Request) -> Reply:
        who = await self.attendee()
        if not (round := self.host.running):
            return await no_round()
        round.enter(who.secret, who.name)
        return await round.answer_to(who.secret, request)


class BoardHandler(RateLimitedHandler):
    async def prepare(self) -> None:
        await super().prepare()
        if not self.is_instructor:
            await self.refuse(401, board.WORDS["no_token"])

    def get(self, part: str) -> None:
        host, with_names = self.host, self.get_query_argument("names", "") == "true"
        if part == "csv":
            self.set_header("Content-Type", "text/csv; charset=utf-8")
            self.write(host.roster.as_csv())
        elif part == "class":
            self.write(board.of_the_class(host.roster, host.course, with_names))
        elif part == "vote":
            self.write(host.votes.for_the_board())
        elif part == "game":
            self.write(host.of_the_game(with_names, self.get_query_argument("shown", "")))
        else:
            join = say(
                "Open {address}, and join with the code {code}.",
                address=host.address,
                code=host.roster.code,
            )
            address, code = f"{host.address}/room/vote", host.roster.code
            vote = say("Vote at {address}, with the code {code}.", address=address, code=code)
            about = {
                "join": str(join),
                "qr": _qr_code(host.address),
                "vote": str(vote),
                "vote_qr": _qr_code(f"{address}#{code}"),
                "questions": [each.title for each in host.votes.questions],
                "theme_payload": theme_payload(),
            }
            self.write(about)

    async def post(self, part: str) -> None:
        match part, self.body():
            case "game", {
                "style": str(style),
                "classmates": int(count),
                "seconds": int(seconds),
            } if style in STYLES and 0 <= count <= MOST_CLASSMATES and 1 <= seconds <= 60:
                self.write({"started": self.host.start_a_round(style, count, seconds)})
            case "vote", int(question) if 0 <= question < len(self.host.votes.questions):
                self.host.votes.open(question)
            case "vote", "close":
                self.host.votes.close()
            case "class", {"remove": int(number)}:
                for who in (each for each in self.host.roster.present if each.number == number):
                    self.host.roster.leave(who)
            case _:
                await self.refuse(400, MALFORMED)


def _qr_code(address: str) -> str:
    return segno.make(address, micro=False).svg_data_uri(light="white", border=2)


def routes(host: RoomState, site: Path | None) -> list[Any]:
    def fixed(path: str, text: str, suffix: str) -> tuple[str, type, dict[str, str]]:
        return path, FixedTextHandler, {"text": text, "content_type": TYPES[suffix]}

    page, ours = partial(Path.read_text, encoding="utf-8"), {"host": host}
    words = {name: str(text) for name, text in board.WORDS.items()}
    no_site = say("This room has no website. Join it from the notebook room.ipynb.")
    return [
        ("/room/join", JoinHandler, ours),
        ("/room/leave", LeaveHandler, ours),
        ("/room/ballot", BallotHandler, ours),
        fixed("/room/vote", page(PAGES / "vote.html"), ".html"),
        ("/room/reports", ReportsHandler, ours),
        ("/room/hand", HandHandler, ours),
        ("/room/round", RoundHandler, ours),
        ("/room/api(/.*)", GameApiHandler, ours),
        ("/room/board/(about|class|game|vote|csv)", BoardHandler, ours),
        fixed("/room/board", page(PAGES / "board.html"), ".html"),
        fixed("/room/words", json.dumps({**words, "language": language_code()}), ".json"),
        (r"/room/pages/(\w+\.(?:js|css))", FileHandler, {"path": PAGES}),
        (r"/views/js/(\w+\.(?:js|css))", FileHandler, {"path": javascript.FOLDER}),
        ("/(.*)", FileHandler, {"path": site, "default_filename": "index.html"})
        if site
        else fixed("/", str(no_site), ".txt"),
    ]
