"""Controls, as people move them. CI also runs these on the oldest JupyterLab, with ipykernel 7."""

import ipykernel
import pytest

from pact_lesson import pact, simulate

pytestmark = pytest.mark.browser

IMPORTS = "import asyncio, time\nfrom pact_lesson import *\nfrom pact_lesson.views import *"
SLOW = """
seen = []
async def slow(tasks, concurrency):
    seen.append(concurrency)
    until = time.perf_counter() + 0.5
    while time.perf_counter() < until:
        pass
    return await pact(tasks, concurrency, 1, False)
explore(slow)"""


def drag_to_the_end(lab):
    """The mouse's button stays down."""
    handle = lab.page.locator(".noUi-handle").first
    handle.hover()
    box = handle.bounding_box()
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + 300, box["y"], steps=10)


def test_a_slider_shows_the_right_summary_and_a_new_picture(lab):
    lab.new("slider.ipynb", IMPORTS, "explore(pact)")
    lab.run_all()
    before = lab.pixels()
    lab.page.locator(".noUi-handle").first.press("ArrowRight")
    lab.showing(simulate(pact, concurrency=11, interval=1.0, fail_fast=False).summary)
    assert lab.pixels() != before


def test_a_slider_moved_while_a_cell_awaits_stays_alive_and_stop_ends_the_cell(lab):
    """ipykernel 7 answers the slider at once, and ipykernel 6 when the cell has ended."""
    waits = "print('waiting', flush=True)\nawait asyncio.Event().wait()"
    lab.new("awaits.ipynb", IMPORTS, "explore(pact)", waits)
    lab.command("notebook:run-all-cells", wait=False)
    lab.page.locator(".jp-OutputArea", has_text="waiting").wait_for()
    for concurrency in range(11, 14):
        lab.page.locator(".noUi-handle").first.press("ArrowRight")
        if ipykernel.version_info >= (7,):
            lab.showing(f"concurrency={concurrency}")
    lab.command("notebook:interrupt-kernel")
    lab.page.locator(".jp-OutputArea", has_text="CancelledError").wait_for()
    lab.showing("concurrency=13")
    lab.page.locator(".noUi-handle").first.press("ArrowRight")
    lab.showing("concurrency=14")


def test_in_notebook_7_a_slider_and_stop_work(lab):
    pytest.importorskip("notebook")
    waits = "print('waiting', flush=True)\nawait asyncio.Event().wait()"
    lab.new("seven.ipynb", IMPORTS, "explore(pact)", waits)
    lab.page.goto(f"{lab.server['url']}notebooks/seven.ipynb?token={lab.server['token']}")
    lab.page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
    lab.page.locator(".lm-MenuBar-item", has_text="Run").click()
    lab.page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    lab.page.locator(".jp-OutputArea", has_text="waiting").wait_for()
    lab.page.locator("[data-command='notebook:interrupt-kernel']").click()
    lab.page.locator(".jp-OutputArea", has_text="CancelledError").wait_for()
    drag_to_the_end(lab)  # in Notebook 7.4, the arrow keys don't move a slider
    lab.page.mouse.up()
    lab.showing("concurrency=50")


def test_twenty_quick_moves_drop_stale_values_and_end_on_the_last(lab):
    lab.new("quick.ipynb", IMPORTS, SLOW, "print(len(seen), seen[-1])")
    lab.run_all()
    lab.page.locator(".noUi-handle").first.focus()
    for _ in range(20):
        lab.page.keyboard.press("ArrowRight")
    lab.showing("slow(concurrency=30): 40 of 100")
    lab.wait_until_idle()
    lab.page.locator(".jp-Cell .cm-content").last.click()
    lab.command("notebook:run-cell")
    redraws, last = map(int, "".join(lab.cells()[2]["outputs"][0]["text"]).split())
    assert redraws < 20
    assert last == 30


def test_it_redraws_during_a_drag(lab):
    lab.new("drag.ipynb", IMPORTS, "explore(pact)")
    lab.run_all()
    drag_to_the_end(lab)
    lab.showing("concurrency=50, interval=1.0, fail_fast=False): 20 of 100")
    lab.page.mouse.up()


def test_an_endless_function_under_a_slider_ends_with_a_message(lab):
    endless = "async def spin(tasks, size=1):\n    while size == 2:\n        pass\nexplore(spin)"
    lab.new("endless.ipynb", IMPORTS, endless)
    lab.run_all()
    lab.page.locator(".noUi-handle").press("ArrowRight")
    lab.page.get_by_text("This looks endless").wait_for()
    assert not lab.page.locator(".pact-stage").is_visible()
    lab.page.locator(".noUi-handle").press("ArrowRight")
    lab.showing("spin(size=3)")


def test_a_preset_wins_over_a_drag_just_before_it(lab):
    slowly = (
        "w = console()\nw.controls['concurrency'].observe(lambda _: time.sleep(0.7), 'value')\nw"
    )
    lab.new("race.ipynb", IMPORTS, slowly)
    lab.run_all()
    lab.page.locator(".noUi-handle").first.focus()
    for _ in range(5):
        lab.page.keyboard.press("ArrowRight")
    lab.page.get_by_role("button", name="Batches", exact=True).click()
    for _ in range(2):  # the late value, and then the preset again
        lab.page.wait_for_timeout(2000)
        lab.wait_until_idle()
    assert lab.page.locator(".pact-console .mod-primary").inner_text() == "Batches"
    assert lab.page.locator(".widget-readout").first.inner_text() == "10"
    lab.showing("40 of 100")
