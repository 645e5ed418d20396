"""One attendee on the room's site and one on the desktop, from joining to a round of the game."""

import shutil

import pytest
from helpers import ROOT
from rooms import opened

pytestmark = pytest.mark.site

NAME = "<b>=Ñ</b>"
WRONG = "from helper import DRINK\nfrom pact_lesson.exercises import check\n" + (
    "async def make_tea(brew):\n    return brew(DRINK)\ncheck('make_tea', make_tea)"
)


def test_two_attendees_and_an_instructor(browser, tmp_path):
    from lab import downloaded, jupyterlab
    from lite import ROOM, Lite

    (course := tmp_path / "course").mkdir()
    for name in ("00_setup.ipynb", "room.ipynb"):
        shutil.copy(ROOT / "notebooks" / name, course)
    (course / "helper.py").write_text("DRINK = 'tea'")
    with (
        opened(tmp_path / "room", "--course", course) as room,
        jupyterlab(tmp_path / "desktop", "--course", course, browser=browser) as desktop,
    ):
        site = Lite(browser, room.address.replace("127.0.0.1", ROOM) + "/")
        board = browser.new_page(viewport={"width": 1280, "height": 720})
        board.goto(room.board)
        board.get_by_role("heading", name=room.code).wait_for()
        assert "#" not in board.url

        for attendee, arguments in ((site, [NAME]), (desktop, ["Desk", room.address])):
            attendee.open("room.ipynb")
            attendee.run(1)
            said = attendee.run(2, f"await join(*{[room.code, *arguments]!r})")
            assert "Your code is never sent" in said[0]["text"]
            attendee.run(attendee.find("async def my_job"))
            assert "not yet" in attendee.run(2, WRONG)[0]["text"]
        board.get_by_text("in make_tea (2 people)").wait_for()
        assert "Desk" not in board.content()

        with site.page.context.expect_page():
            site.reveal(2).get_by_role("link", name="Ask the instructor for help").click()
        board.get_by_label("Show names").check()
        board.locator("tr", has_text=NAME).get_by_role("button", name="Helped").click()
        board.get_by_text("Asking for help: 0").wait_for()
        assert NAME in downloaded(board.get_by_role("button", name="Save as CSV"))

        for attendee in (site, desktop):
            attendee.select(attendee.find("await play("))
            attendee.command("notebook:run-cell", wait=False)
        board.get_by_label("The game").check()
        board.get_by_text("Waiting to play: 2").wait_for()
        board.get_by_label("Simulated classmates").fill("6")
        board.get_by_label("Seconds").fill("5")
        board.get_by_role("button", name="retry at once").click()
        board.locator(".pact-stage[aria-label*=refused]").wait_for()
        for attendee in (site, desktop):
            attendee.wait_until_idle()
            outputs = attendee.cells()[attendee.find("await play(")]["outputs"]
            said = "".join(output["text"] for output in outputs)
            assert "All 8 players" in said
            assert "Products that you read: 0." not in said
        board.get_by_text("8 (6 simulated)").wait_for()
