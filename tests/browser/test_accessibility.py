"""axe-core finds nothing in the parts of a page that are ours. It comes from `npm install`."""

import pytest
from helpers import ROOT
from rooms import opened

pytestmark = pytest.mark.browser
OURS = ".jp-RenderedHTMLCommon, .jp-OutputArea-output"
CHECK = """async within => (await axe.run(within)).violations.flatMap(
    rule => rule.nodes.map(node => `${rule.id}: ${node.html.slice(0, 200)}`))"""


def violations(page, within):
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text("utf-8"))
    return page.evaluate(CHECK, within)


@pytest.mark.parametrize("name", ["start", "00_setup", "03_batches", "instructor"])
@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_a_notebook(lab, name, theme):
    lab.open(f"{name}.ipynb")
    lab.theme(theme)
    lab.run_all()
    lab.page.locator(".jp-OutputArea-output table, .pact-live, .pact-steps").first.wait_for()
    assert violations(lab.page, OURS) == []


def test_the_board(lab, tmp_path):
    page = lab.page.context.browser.new_page()
    with opened(tmp_path, "--no-site") as room:
        joined = room.join("A name")
        room.ask(
            "/reports", [{"id": "1", "exercise": "make_tea", "cause": "crash"}], joined["secret"]
        )
        room.ask("/hand", True, joined["hand"])
        page.goto(room.board)
        page.locator("#names").check()
        page.get_by_text("A name").wait_for()
        assert violations(page, "html") == []
        page.locator("[value=game]").check()
        page.locator("#classmates").fill("3")
        page.locator("#start button").first.click()
        page.locator(".pact-plot canvas").first.wait_for()
        assert violations(page, "html") == []
        page.locator("[value=vote]").check()
        page.locator("#open").click()
        page.locator("#counts span").first.wait_for()
        assert violations(page, "html") == []
        page.goto(f"{room.address}/room/vote#{room.code}")
        page.locator("#choices button").first.click()
        page.locator("[aria-pressed=true]").wait_for()
        assert violations(page, "html") == []
    page.close()
