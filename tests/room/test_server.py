"""A real room on loopback, with real attendees' folders."""

import asyncio
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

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
from pact_lesson.room.attendee import PAGE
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
        ("/ballot", None, "WRONG", 403),
        ("/ballot", {"id": "x", "voter": "v", "choice": 0}, room.code, 409),
        ("/board/vote", 0, room.code, 401),
        ("/board/vote", 10**6, None, 400),
        ("/board/class", {"remove": 1}, one["secret"], 401),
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


def names_on(room):
    return [row[0] for row in room.ask("/board/class?names=true").json()["people"][1:]]


def test_who_leaves_and_joins_again_is_one_person_whom_the_instructor_can_remove(room, attendee):
    async def main():
        await join(room.code, "Ben", f"{room.address}/lab/index.html?path=room.ipynb")
        room.ask("/hand", True, outbox.Membership.read(attendee_store().peek("room")).hand)
        await leave()
        assert "Ben" not in names_on(room)
        await join(room.code, "Ben", room.address)

    asyncio.run(main())
    board = room.ask("/board/class?names=true").json()
    assert [name for name in names_on(room) if "Ben" in name] == ["Ben"]
    at = names_on(room).index("Ben")
    assert board["hands"][at] is None
    room.ask("/board/class", {"remove": board["numbers"][at]})
    assert "Ben" not in names_on(room)


@pytest.mark.parametrize("page", ["", "/", "/index.html", "/read/00_setup.html#x", "/room/vote"])
def test_an_address_from_the_browsers_bar_is_cut_to_the_rooms(page):
    assert PAGE.sub("", f"https://example.test/room{page}").rstrip("/").endswith(".test/room")


def test_a_new_kernel_sends_what_the_last_one_left_with_the_time_of_the_check(
    room, attendee, monkeypatch
):
    asyncio.run(join(room.code, "Late", room.address))
    then = time.time() - 7200
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: then)
        outbox.report(attendee_store(), "make_tea", None)
    kernel = """
import asyncio
async def first_cell():
    import pact_lesson.exercises
    await pact_lesson.course.outbox.finish(30)
asyncio.run(first_cell())
"""
    subprocess.run([sys.executable, "-c", kernel], check=True)
    (line,) = (line for line in room.ask("/board/csv").text.splitlines() if "Late," in line)
    assert time.time() - datetime.fromisoformat(line.split(",")[1]).timestamp() > 7100


def test_500_join_at_once_from_one_address(tmp_path):
    async def main():
        async with room.client("none", httpx2.AsyncClient) as client:
            bodies = ({"code": room.code, "name": str(number)} for number in range(500))
            return await asyncio.gather(*(client.post("/join", json=body) for body in bodies))

    with opened(tmp_path, "--no-site", "--course=talk") as room:
        assert {reply.status_code for reply in asyncio.run(main())} == {200}


def test_a_rebuilt_page_is_served_afresh_and_a_second_room_is_refused(tmp_path, capsys):
    (page := tmp_path / "site/lab/index.html").parent.mkdir(parents=True)
    page.write_text("old")
    with opened(tmp_path / "room", "--site", tmp_path / "site") as room:
        tag = httpx2.get(f"{room.address}/lab/", trust_env=False).headers["ETag"]
        page.write_text("newer")
        again = httpx2.get(f"{room.address}/lab/", trust_env=False, headers={"If-None-Match": tag})
        assert again.text == "newer"
        with pytest.raises(SystemExit):
            cli.main(["room", "--no-site", "--port=0", "--dir", str(tmp_path / "room")])
    assert "Another room is using" in capsys.readouterr().err


async def when_waiting(room, count):
    while f": {count}." not in room.ask("/board/game").json()["status"]:
        await asyncio.sleep(0.05)


def test_a_stopped_player_does_not_play_and_an_early_end_gets_the_final_score(
    tmp_path, attendee, capsys
):
    async def one_product(client):
        await client.get("/products/0")

    async def main():
        await join(room.code, "Player", room.address)
        stopped = asyncio.create_task(play(one_product))
        await when_waiting(room, 1)
        stopped.cancel()
        await when_waiting(room, 0)
        playing = asyncio.create_task(play(one_product))
        await when_waiting(room, 1)
        room.ask("/board/game", {**ROUND, "seconds": 3})
        await playing

    with opened(tmp_path / "room", "--no-site", "--course=talk") as room:
        asyncio.run(main())
        done = room.ask("/board/game").json()["rounds"][1][4]
    assert f"All 3 players together read {done}," in capsys.readouterr().out


def test_a_room_that_stops_in_a_round_gets_one_sentence(tmp_path, attendee, capsys):
    async def job(client):
        room.process.kill()
        async with asyncio.TaskGroup() as group:
            group.create_task(defined_in("room")["my_job"](client))

    async def main():
        await join(room.code, "Player", room.address)
        room.ask("/board/game", {**ROUND, "seconds": 30})
        await play(job)

    with opened(tmp_path / "room", "--no-site", "--course=talk") as room:
        asyncio.run(main())
    assert capsys.readouterr().out.endswith("so this round has no result.\n")
