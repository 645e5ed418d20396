"""The room while it runs: its roster, its rounds, and how much each caller may ask of it."""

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

REQUESTS = 60  # in each second, from one attendee or from one address without a secret
LONG_POLL = 20  # seconds


class RoomState:
    def __init__(self, roster: Roster, course: Sequence[Lesson], address: str) -> None:
        self.roster, self.course, self.address = roster, course, address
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
        return {"seconds_left": round.seconds_left, "row": round.enter(who.secret, who.name)}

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
        if round.seconds_left < 1:  # otherwise their job has ended early
            await asyncio.wait([self._playing], timeout=4.5)
        done = round.done_by_row()[round.players[who.secret].row]
        return {"score": round.score()._asdict(), "done": done}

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
            if picture != shown:
                now = round.seconds - round.seconds_left if is_playing else None
                scene = scene_of([round.run(with_names)], round.seconds, now)
                state["scene"] = as_json(scene)
        rounds = board.of_the_rounds(scores)
        return {**state, "status": str(status), "playing": is_playing, "rounds": rounds}
