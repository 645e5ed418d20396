"""Whatever goes wrong on the site, the attendee has a way on."""

import json

import pytest
from helpers import ROOT

pytestmark = pytest.mark.site


def test_after_a_reload_one_button_brings_the_pictures_back(lite):
    lite.open("02_series.ipynb")
    for _ in range(lite.find("explore(yours") + 1):  # as quickly as keys repeat
        lite.page.keyboard.press("Shift+Enter")
    lite.reveal(sliders := lite.find("explore(yours")).locator(".noUi-handle").wait_for()
    lite.command("docmanager:save")
    assert not lite.page.locator(".jp-Dialog").count()

    lite.open("02_series.ipynb")
    lite.reveal(sliders).get_by_text("100 of 100 deleted").wait_for()
    lite.page.get_by_role("button", name="Bring them back").click()
    lite.reveal(sliders).locator(".noUi-handle").press("End")
    lite.showing("100 of 100 deleted in 102")


def test_a_saved_copy_of_version_1_is_kept_and_the_newer_lesson_is_offered(lite):
    old = json.loads((ROOT / "tests/released/v2/13_your_own_job.ipynb").read_bytes())
    lite.open("start.ipynb")
    file = {"type": "notebook", "format": "json", "content": old}
    lite.page.evaluate("f => jupyterapp.serviceManager.contents.save('03_batches.ipynb', f)", file)
    lite.open("03_batches.ipynb")
    lite.run(0)
    assert "passed all" in lite.run(lite.find("send_invoices_solution"))[0]["text"]
    lite.run(lite.find("import signal"))
    assert "real servers" in lite.run(lite.find("subprocess.Popen"))[0]["traceback"][0]
    lite.page.get_by_role("button", name="Open the newer one").click()
    lite.page.get_by_role("heading", name="What about ten at a time?").wait_for()


@pytest.mark.parametrize("file", ["pyodide.asm.wasm", "numpy-"])
def test_after_a_failed_download_it_says_to_reload(lite, file):
    import lite as server

    server.Quiet.broken = file
    try:
        lite.page.goto(f"{lite.url}lab/index.html?path=00_setup.ipynb")
        reload = lite.page.get_by_role("button", name="Reload", exact=True)
        reload.wait_for()
    finally:
        server.Quiet.broken = None
    with lite.page.expect_navigation():
        reload.click()
    lite.wait_until_idle()
    assert lite.run(1) == []
    assert not reload.is_visible()


def test_on_a_phone_a_lesson_can_be_read_and_run(lite):
    lite.page.set_viewport_size({"width": 390, "height": 800})
    lite.open("start.ipynb")
    lite.open("00_setup.ipynb")
    assert lite.page.locator(".jp-RenderedMarkdown:visible").first.bounding_box()["width"] > 300
    lite.select(1)
    lite.page.locator("[data-command='notebook:run-cell-and-select-next']:visible").click()
    lite.page.get_by_text("[1]:").wait_for()


def test_the_site_has_its_licences(folder):
    notice = (folder / "LICENCES.txt").read_text("utf-8")
    assert "Mozilla Public License" in notice
    assert "Python Software Foundation" in notice
