"""`step_through` in the real JupyterLab."""

import pytest

pytestmark = pytest.mark.browser

CELLS = [
    """import asyncio
from pact_lesson.views import step_through

async def brew(drink, seconds):
    print("start", drink)
    await asyncio.sleep(seconds)
    return drink""",
    """async def main():
    await asyncio.gather(brew("<b>tea</b>", 0.3), brew("coffee", 0.2))

step_through(main())""",
]


@pytest.fixture(scope="module")
def shown(lab):
    lab.new("steps.ipynb", *CELLS)
    lab.run_all()
    lab.page.locator(".pact-steps").wait_for()
    lab.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    return lab.page.locator(".pact-steps")


@pytest.fixture
def stepper(shown):
    """At its first step, and with no kernel left to ask."""
    shown.press("Home")
    return shown


def text(stepper, selector):
    return stepper.locator(selector).inner_text()


def test_buttons_keys_and_the_scrubber_all_step(stepper):
    stepper.get_by_role("button", name="Next").click()
    assert "makes asyncio tasks" in text(stepper, ".sentence.now")
    stepper.page.keyboard.press("ArrowRight")
    assert text(stepper, ".position").startswith("Step 3 ")
    stepper.get_by_role("button", name="Back").click()
    assert text(stepper, ".position").startswith("Step 2 ")
    stepper.get_by_role("slider").fill("7")
    assert text(stepper, ".time") == "0.2 s"
    assert "coffee" in text(stepper, ".group.ready")
    stepper.get_by_role("slider").press("ArrowLeft")
    assert text(stepper, ".position").startswith("Step 7 ")


def test_markers_stand_on_lines_from_two_cells(stepper):
    stepper.get_by_role("slider").fill("6")
    for code, letters in ("asyncio.gather", ["A"]), ("asyncio.sleep", ["B", "C"]):
        markers = stepper.locator(".line", has_text=code).locator(".badge.waiting")
        assert markers.all_inner_texts() == letters


def test_the_height_is_the_same_at_every_step(stepper):
    heights = set()
    for _ in range(stepper.locator(".sentence").count()):
        heights.add(stepper.bounding_box()["height"])
        stepper.press("ArrowRight")
    assert "finished" in text(stepper, ".sentence.now")
    assert len(heights) == 1


def test_the_users_text_stays_text(stepper):
    stepper.press("End")
    for part in ".source", ".tasks", ".output":
        assert "<b>tea</b>" in text(stepper, part)
    assert stepper.locator("b").count() == 0


def test_the_notebook_keeps_the_text_form(lab, stepper):
    [output] = lab.cells()[1]["outputs"]
    assert "".join(output["data"]["text/plain"]).endswith("main() finished.")
