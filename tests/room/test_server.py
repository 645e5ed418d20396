"""A real room on loopback, with real attendees' folders."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from exercises.answers import changed, without_hints
from helpers import defined_in
from rooms import opened

from pact_lesson import cli
from pact_lesson.course import outbox
from pact_lesson.course.files import Course
from pact_lesson.course.handout import hand_out
from pact_lesson.course.store import attendee_store
from pact_lesson.exercises import check, ours
from pact_lesson.room import join, leave, play
from pact_lesson.room.state import REQUESTS

ROUND = {"style": "at once", "classmates": 2, "seconds": 1}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    (site := tmp_path_factory.mktemp("site") / "lab").mkdir()
    for name in ("index.html", "a.mjs", "a.wasm"):
        (site / name).touch()
    with opened(tmp_path_factory.mktemp("room"), "--site", site.parent) as room:
        yield room


@pytest.fixture
def attendee(tmp_path, monkeypatch):
    hand_out(Course(), folder := tmp_path / "mine")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(outbox, "PAUSE", 0.05)


def answer(right):
    with without_hints():
        return changed("make_tea", '"tea"', '"tea"' if right else '"my secret"')


def rows_of(room, name):
    lines = room.ask("/board/csv").text.splitlines()
    return [line.split(",")[2:] for line in lines if line.startswith(f"{name},")]


def test_it_is_on_loopback_and_serves_the_site_with_fixed_types(room):
    assert room.address.startswith("http://127.0.0.1:")
    with httpx2.Client(base_url=room.address, trust_env=False) as client:
        types = [client.get(f"/lab/a.{end}").headers["Content-Type"] for end in ("mjs", "wasm")]
    assert types == ["text/javascript", "application/wasm"]


def test_only_own_verdicts_between_joining_and_leaving_are_reported(room, attendee):
    async def main():
        answer(right=True)
        await join(room.code.lower(), "First name", room.address)
        await join(room.code, "Own", room.address.removeprefix("http://") + "/")
        answer(right=False), check("make_tea", ours("make_tea")), answer(right=True)
        await outbox.finish(30)
        await leave()
        answer(right=False)
        await outbox.finish(30)

    asyncio.run(main())
    assert rows_of(room, "Own") == [
        ["make_tea", "False", "wrong argument"],
        ["make_tea", "True", ""],
    ]
    assert "First name" not in room.ask("/board/csv").text


def test_a_room_that_is_away_gets_the_reports_later_and_has_forgotten_nobody(tmp_path, attendee):
    async def main():
        with opened(tmp_path / "room", "--no-site") as first:
            await join(first.code, "Kept", first.address)
            answer(right=False)
            await outbox.finish(30)
        port = int(first.address.split(":")[-1])
        with socket.create_server(("127.0.0.1", port)):  # it takes calls, and never answers
            assert answer(right=True).passed
            await outbox.finish(0.1)
        with opened(tmp_path / "room", "--no-site", f"--port={port}") as second:
            await outbox.finish(30)
            assert (second.code, second.board) == (first.code, first.board)
            return rows_of(second, "Kept")

    assert [passed for _, passed, _ in asyncio.run(main())] == ["False", "True"]
    assert [path.name for path in attendee_store().place.glob("outbox*")] == []


def test_each_secret_opens_only_its_own_doors(room):
    one, other = room.join("One"), room.join("Other")
    report = [{"id": "1", "exercise": "e", "cause": None, "name": "Other"}]
    refused = [
        ("/board/class", None, one["secret"], 401),
        ("/board/csv", None, "none", 401),
        ("/board/game", ROUND, one["secret"], 401),
        ("/board/game", {**ROUND, "seconds": 10**9}, None, 400),
        ("/reports", report, other["hand"], 401),
        ("/reports", report * 51, one["secret"], 400),
        ("/reports", {"id": 1}, one["secret"], 400),
        ("/api/products/1", None, "none", 401),
        ("/api/products/1", None, one["secret"], 503),
        ("/hand", True, "none", 401),
        ("/join", {"code": "ñ", "name": "x"}, "none", 403),
        ("/join", {"code": room.code, "name": "x" * 41}, "none", 400),
        ("/join", {"code": room.code, "name": " \n\x00"}, "none", 400),
        ("/join", [], "none", 400),
    ]
    with ThreadPoolExecutor(len(refused)) as threads:  # each refusal takes a second
        statuses = threads.map(lambda row: room.ask(*row[:3]).status_code, refused)
    assert list(statuses) == [row[3] for row in refused]
    room.ask("/reports", report, one["secret"])
    assert (rows_of(room, "One"), rows_of(room, "Other")) == ([["e", "True", ""]], [])


def test_a_flood_is_refused_and_costs_others_nothing(room):
    loud, quiet = room.join("Loud"), room.join("Quiet")

    async def main():
        async with room.client(loud["secret"], httpx2.AsyncClient) as client:
            calls = (client.post("/reports", json=[]) for _ in range(10 * REQUESTS))
            for reply in asyncio.as_completed(flood := list(map(asyncio.create_task, calls))):
                if (await reply).status_code == 429:
                    status = room.ask("/reports", [], quiet["secret"]).status_code
                    [each.cancel() for each in flood]
                    return status

    assert asyncio.run(main()) == 200


def test_an_attendee_plays_a_round_beside_simulated_classmates(room, attendee, capsys):
    async def main():
        await join(room.code, "Player", room.address)
        playing = asyncio.create_task(play(defined_in("room")["my_job"]))
        while "1" not in room.ask("/board/game").json()["status"]:
            await asyncio.sleep(0.05)
        assert room.ask("/board/game", {**ROUND, "seconds": 2}).json() == {"started": True}
        assert room.ask("/board/game", ROUND).json() == {"started": False}
        await playing

    asyncio.run(main())
    assert "All 3 players" in capsys.readouterr().out
    game = room.ask("/board/game")
    assert game.json()["rounds"][1][:3] == ["1. retry at once", "3 (2 simulated)", "10"]
    assert game.json()["most_accepted"] == 10
    assert ('"Player"' in game.text, '"Player"' in room.ask("/board/game?names=true").text) == (
        False,
        True,
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("--ip 0.0.0.0", "--url"), ("--site .", "not a built site"), ("--course .", "not a course")],
)
def test_a_bad_option_gets_one_line(arguments, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        cli.main(["room", *arguments.split()])
    assert cause in capsys.readouterr().err
