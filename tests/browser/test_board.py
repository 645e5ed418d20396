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
    board.locator("#picture canvas").first.wait_for()
    return board


@pytest.mark.parametrize("part", ["The class", "The game"])
def test_names_go_at_once_from_every_part_and_tab_though_the_room_is_away(context, tmp_path, part):
    with opened(tmp_path) as room:
        secret = room.join("Zelda")["secret"]
        room.ask("/board/game", {"style": "at once", "classmates": 1, "seconds": 1})
        room.ask("/api/products/1", secret=secret)
        projector, laptop = (with_names_on_both_parts(context, room) for _ in range(2))
    laptop.get_by_text("The room does not answer").wait_for()
    laptop.get_by_label(part).check()
    laptop.get_by_label("Show names").uncheck()
    projector.locator("#picture canvas").first.wait_for(state="detached")
    for board in (laptop, projector):
        assert "Zelda" not in board.content()
        assert board.locator("canvas").count() == 0
        assert not board.get_by_label("Show names").is_checked()


def test_the_picture_comes_back_without_the_names(context, tmp_path):
    with opened(tmp_path) as room:
        room.join("Zelda")
        room.ask("/board/game", {"style": "at once", "classmates": 1, "seconds": 1})
        board = with_names_on_both_parts(context, room)
        board.get_by_label("Show names").uncheck()
        board.locator(".pact-stage[aria-label*=done]").wait_for()
        assert board.locator(".pact-stage").count() == 1
