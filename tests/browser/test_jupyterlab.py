"""The real thing: `pact-lesson`, JupyterLab and Chromium. Run with `pytest -m browser`."""

import pytest
from helpers import NOTEBOOKS
from launch import get

from pact_lesson import pact, simulate

pytestmark = pytest.mark.browser

IMPORTS = "import time\nfrom pact_lesson import *\nfrom pact_lesson.views import *"


def wait_for_text(lab, text):
    lab.page.locator(".jupyter-widgets pre", has_text=text).first.wait_for()


def picture(lab):
    """The pixels that the widget shows now."""
    return lab.page.locator("img.widget-image").first.evaluate(
        """async image => {
            await image.decode();
            const canvas = document.createElement("canvas");
            [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
            canvas.getContext("2d").drawImage(image, 0, 0);
            return canvas.toDataURL();
        }"""
    )


def test_the_command_opens_the_first_notebook_on_loopback_behind_a_token(lab):
    assert lab.server["hostname"] == "127.0.0.1"
    assert get(lab.server, "/api/contents")[0] == 403
    lab.open()
    assert lab.page.url.endswith("00_setup.ipynb")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_run_all_passes_and_every_widget_shows(lab, path):
    lab.open(path.name)
    lab.run_all()
    code = [cell for cell in lab.cells() if cell["cell_type"] == "code" and cell["source"]]
    assert all(cell["execution_count"] for cell in code)
    assert not [o for cell in code for o in cell["outputs"] if o["output_type"] == "error"]
    if "explore(" in (text := path.read_text(encoding="utf-8")) or "console()" in text:
        before = picture(lab)
        lab.page.locator(".noUi-handle").first.press("ArrowLeft")
        lab.page.wait_for_timeout(300)
        lab.wait_until_idle()
        assert picture(lab) != before
    lab.command("notebook:shutdown-kernel")


def test_a_slider_shows_the_right_summary_and_a_new_picture(lab):
    lab.new("slider.ipynb", IMPORTS, "explore(pact)")
    lab.run_all()
    before = picture(lab)
    lab.page.locator(".noUi-handle").first.press("ArrowRight")
    wait_for_text(lab, simulate(pact, concurrency=11, interval=1.0, fail_fast=False).summary)
    assert picture(lab) != before


def test_twenty_quick_moves_drop_stale_values_and_end_on_the_last(lab):
    slow = """
seen = []
async def slow(tasks, concurrency):
    seen.append(concurrency)
    time.sleep(0.5)
    return await pact(tasks, concurrency, 1, False)
explore(slow)"""
    lab.new("quick.ipynb", IMPORTS, slow, "print(len(seen), seen[-1])")
    lab.run_all()
    lab.page.locator(".noUi-handle").first.focus()
    for _ in range(20):
        lab.page.keyboard.press("ArrowRight")
    wait_for_text(lab, "slow(concurrency=30)")
    lab.wait_until_idle()
    assert "40 of 100" in lab.page.locator("img.widget-image").get_attribute("title")
    lab.page.locator(".jp-Cell .cm-content").last.click()
    lab.command("notebook:run-cell")
    redraws, last = map(int, "".join(lab.cells()[2]["outputs"][0]["text"]).split())
    assert redraws < 20
    assert last == 30


def test_it_redraws_during_a_drag(lab):
    lab.new("drag.ipynb", IMPORTS, "explore(pact)")
    lab.run_all()
    handle = lab.page.locator(".noUi-handle").first
    handle.hover()
    box = handle.bounding_box()
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + 300, box["y"], steps=10)
    wait_for_text(lab, "concurrency=50")
    assert "20 of 100" in lab.page.locator(".jupyter-widgets pre").inner_text()
    lab.page.mouse.up()


def test_an_endless_function_under_a_slider_ends_with_a_message(lab):
    endless = "async def spin(tasks, size=1):\n    while size == 2:\n        pass\nexplore(spin)"
    lab.new("endless.ipynb", IMPORTS, endless)
    lab.run_all()
    lab.page.locator(".noUi-handle").press("ArrowRight")
    wait_for_text(lab, "This looks endless")
    assert not lab.page.locator("img.widget-image").is_visible()
    lab.page.locator(".noUi-handle").press("ArrowRight")
    wait_for_text(lab, "spin(size=3)")


def test_a_preset_and_the_play_button(lab):
    lab.new("console.ipynb", IMPORTS, "console()")
    lab.run_all()
    lab.page.get_by_role("button", name="Batches").first.click()
    wait_for_text(lab, "40 of 100")
    whole = picture(lab)
    lab.page.locator(".widget-play button").first.click()
    lab.page.wait_for_timeout(1500)
    assert picture(lab) != whole
    lab.page.locator(".widget-play .fa-play").wait_for()
    lab.page.wait_for_timeout(500)
    lab.wait_until_idle()
    assert picture(lab) == whole


def test_an_exercise_from_stub_to_pass(lab):
    lab.open("02_series.ipynb")
    lab.run_all()
    cell = lab.page.locator(".jp-CodeCell", has_text='check("one_by_one", one_by_one)')
    assert "not attempted" in cell.locator(".jp-OutputArea").inner_text()
    assert lab.page.locator(".jp-InputPlaceholder", has_text="Solution").count() == 2

    def answer(body):
        cell.locator(".cm-content").click()
        lab.page.keyboard.press("Control+a")
        lab.page.keyboard.insert_text(
            f'async def one_by_one(tasks):\n    {body}\ncheck("one_by_one", one_by_one)'
        )
        lab.page.keyboard.press("Control+Enter")

    answer("return await asyncio.gather(*(task() for task in tasks))")
    cell.get_by_text("7 tasks ran at once").wait_for()
    cell.get_by_alt_text("Timeline of yours").wait_for()
    answer("return [await task() for task in tasks]")
    cell.get_by_text("passed all").wait_for()
