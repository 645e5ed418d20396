"""The instructor's board, on a real room."""

import pytest
from rooms import opened

pytestmark = pytest.mark.browser


@pytest.fixture
def context():
    from lab import launch
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch(playwright).new_context(viewport={"width": 1280, "height": 720})


def with_names_on_both_parts(context, room):
    board = context.new_page()
    board.goto(room.board)
    board.get_by_label("Show names").check()
    board.locator("#people", has_text="Zelda").wait_for()
    board.get_by_label("The game").check()
    board.locator("#picture .pact-plot canvas").first.wait_for()
    return board


@pytest.mark.parametrize("part", ["The class", "The game"])
def test_names_go_at_once_from_every_part_and_tab_though_the_room_is_away(context, tmp_path, part):
    with opened(tmp_path, "--no-site") as room:
        secret = room.join("Zelda")["secret"]
        room.ask("/board/game", {"style": "at once", "classmates": 1, "seconds": 1})
        room.ask("/api/products/1", secret=secret)
        projector, laptop = (with_names_on_both_parts(context, room) for _ in range(2))
    laptop.get_by_text("The room does not answer").wait_for()
    laptop.get_by_label(part).check()
    laptop.get_by_label("Show names").uncheck()
    projector.locator("#picture .pact-plot canvas").first.wait_for(state="detached")
    for board in (laptop, projector):
        assert "Zelda" not in board.content()
        assert board.locator("canvas").count() == 0
        assert not board.get_by_label("Show names").is_checked()


def test_the_picture_comes_back_without_the_names(context, tmp_path):
    with opened(tmp_path, "--no-site") as room:
        room.join("Zelda")
        room.ask("/board/game", {"style": "at once", "classmates": 1, "seconds": 1})
        board = with_names_on_both_parts(context, room)
        board.get_by_label("Show names").uncheck()
        board.locator(".pact-stage[aria-label*=done]").wait_for()
        assert board.locator(".pact-stage").count() == 1


def test_with_30_players_each_share_is_on_the_projector(context, tmp_path):
    with opened(tmp_path, "--no-site") as room:
        room.ask("/board/game", {"style": "at once", "classmates": 30, "seconds": 2})
        (board := context.new_page()).goto(room.board)
        board.get_by_label("The game").check()
        board.get_by_text("Waiting to play").wait_for()
        rows = board.locator("#shares > div").all()
        counts = [int(row.locator(".bar").inner_text()) for row in rows]
        assert (len(rows), counts) == (30, sorted(counts, reverse=True))
        assert all("simulated" in row.inner_text() for row in rows)
        assert all((box := row.bounding_box())["y"] + box["height"] <= 720 for row in rows)


def test_a_phone_votes_once_and_the_counts_show_after_the_close(context, tmp_path):
    with opened(tmp_path, "--no-site") as room:
        (board := context.new_page()).goto(room.board)
        board.get_by_label("The vote").check()
        board.get_by_label("Question").select_option(label="2. Is one at a time safe?")
        board.get_by_role("button", name="Open the vote").click()
        (phone := context.new_page()).goto(f"{room.address}/room/vote")
        for code in ("WRONGS", room.code.lower()):
            phone.get_by_label("The room's code").fill(code)
            phone.get_by_role("button", name="Enter").click()
            phone.get_by_text("not this room's code" if code == "WRONGS" else "Choose").wait_for()
        for choice in ("No, one is fewer", "if the service is fast"):
            phone.get_by_role("button", name=choice).click()
            phone.locator("[aria-pressed=true]", has_text=choice).wait_for()
            phone.reload()
        board.get_by_text("Votes so far: 1.").wait_for()
        assert board.locator("#counts .bar").count() == 0
        board.get_by_role("button", name="Close the vote").click()
        board.locator("#counts .bar").first.wait_for()
        assert board.locator("#counts .bar").all_inner_texts() == ["0", "1", "0"]
        phone.get_by_text("No vote is open").wait_for()


def test_the_help_page_follows_the_board_and_a_reload_raises_no_hand(context, tmp_path):
    with opened(tmp_path, "--no-site") as room:
        hand = room.join("Zelda")["hand"]
        (page := context.new_page()).goto(f"{room.address}/room/hand#{hand}")
        page.get_by_text("The instructor can see").wait_for()
        room.ask("/hand", False, hand)
        page.get_by_text("You have not asked").wait_for()
        page.reload()
        page.get_by_text("You have not asked").wait_for()
        assert "Asking for help: 0" in room.ask("/board/class").json()["headline"]
