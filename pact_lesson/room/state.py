"""The room while it runs: its roster, votes and rounds, and how much each caller may ask."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..course.outline import Lesson
from ..i18n import say
from ..views.live import scene_of
from ..views.page import as_json
from . import board
from .game import Round
from .roster import Attendee, Roster
from .votes import Votes

REQUESTS = 60  # in each second, from one attendee or from one address without a secret or the code
MOST_ROWS = 12  # players in the game's timeline. With more, nobody could read it
LONG_POLL = 20  # seconds


class RoomState:
    def __init__(self, roster: Roster, course: Sequence[Lesson], votes: Votes) -> None:
        self.roster, self.course, self.votes, self.address = roster, course, votes, ""
        self.round: Round | None = None
        self._playing: asyncio.Task[None] | None = None
        self._begins = asyncio.Event()
        self._waiting: dict[str, float] = {}  # when each attendee last asked for a round
        self._second = 0
        self._requests: dict[str, int] = {}  # in that second

    def has_room_for(self, caller: str) -> bool:
        if (second := int(asyncio.get_running_loop().time())) != self._second:
            self._second, self._requests = second, {}
        self._requests[caller] = self._requests.get(caller, 0) + 1
        return self._requests[caller] <= REQUESTS

    def do_not_count(self, caller: str) -> None:
        """For a request that had the room's code. A whole class may share one address."""
        self._requests[caller] = self._requests.get(caller, 1) - 1

    @property
    def running(self) -> Round | None:
        return self.round if self.round and self.round.seconds_left else None

    def ready(self) -> int:
        lately = asyncio.get_running_loop().time() - LONG_POLL - 5
        return sum(asked > lately for asked in self._waiting.values())

    async def wait_for_a_round(self, who: Attendee) -> dict[str, Any]:
        if not self.running:
            self._waiting[who.secret] = asyncio.get_running_loop().time()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._begins.wait(), LONG_POLL)
        if not (round := self.running):
            return {"seconds_left": 0}
        # They enter only with their first call, since they may have pressed Stop by now.
        return {"seconds_left": round.seconds_left}

    def stop_waiting(self, secret: str) -> None:
        self._waiting.pop(secret, None)

    def start_a_round(self, style: str, classmates: int, seconds: float) -> bool:
        if self._playing and not self._playing.done():
            return False
        self.round = Round.for_a_class(self.ready() + classmates, seconds, style)
        self.round.begin()
        self._playing = asyncio.create_task(self._play(self.round, classmates))
        self._begins.set()
        self._begins, self._waiting = asyncio.Event(), {}
        return True

    async def _play(self, round: Round, classmates: int) -> None:
        simulated = asyncio.create_task(round.classmates(classmates))
        await asyncio.sleep(round.seconds)
        while round.recorder.open:
            await asyncio.sleep(0.05)
        simulated.cancel()
        self.roster.add_score(round.score())

    async def result_for(self, who: Attendee) -> dict[str, Any] | None:
        if not (self._playing and (round := self.round) and who.secret in round.players):
            return None
        await asyncio.wait([self._playing])  # their job may have ended early
        row = round.players[who.secret].row
        return {"score": round.score()._asdict(), "done": round.done_by_row()[row], "row": row}

    def of_the_game(self, with_names: bool, shown: str) -> dict[str, Any]:
        """`shown` names the picture that the page has, which is not sent again."""
        status = say("Waiting to play: {count}.", count=self.ready())
        scores, state = list(self.roster.scores), dict[str, Any]()
        is_playing = bool(self._playing and not self._playing.done())
        if round := self.round:
            if is_playing:
                status = say("Seconds left: {left:.0f}.", left=round.seconds_left)
                scores.append(round.score())
            picture = (
                f"{len(scores)} {len(round.recorder.calls)} {round.recorder.open} {with_names}"
            )
            state = {"picture": picture, "most_accepted": round.most_accepted()}
            state["shares"] = round.shares(with_names)
            state["has_timeline"] = len(round.players) <= MOST_ROWS
            if picture != shown and state["has_timeline"]:
                now = round.seconds - round.seconds_left if is_playing else None
                scene = scene_of([round.run(with_names)], round.seconds, now)
                state["scene"] = as_json(scene)
        rounds = board.of_the_rounds(scores)
        return {**state, "status": str(status), "playing": is_playing, "rounds": rounds}
