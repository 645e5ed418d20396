"""Whatever goes wrong on the site, the attendee has a way on."""

import json

import pytest
from helpers import ROOT
from nbformat import v4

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
    lite.page.locator(".jp-InputPrompt", has_text="[1]:").wait_for()


def test_the_site_has_its_licences(folder):
    notice = (folder / "LICENCES.txt").read_text("utf-8")
    assert "Mozilla Public License" in notice
    assert "Python Software Foundation" in notice


def test_bringing_the_pictures_back_skips_cells_that_failed_or_never_ended(lite):
    sources = [
        "from pact_lesson import *\nfrom pact_lesson.views import *",
        "typo",
        "explore(pact)",
    ]
    cells = [v4.new_code_cell(source) for source in [*sources[:2], "while True: pass", sources[2]]]
    file = {"type": "notebook", "format": "json", "content": v4.new_notebook(cells=cells)}
    lite.open("start.ipynb")
    lite.page.evaluate("f => jupyterapp.serviceManager.contents.save('mine.ipynb', f)", file)
    lite.open("mine.ipynb")
    for index in (0, 1, 3):
        lite.run(index)
    lite.showing("100 of 100")
    lite.command("docmanager:save")
    lite.command("notebook:close-and-shutdown", wait=False)
    lite.page.locator(".jp-Dialog .jp-mod-accept").click()
    lite.page.locator(".lm-TabBar-tab", has_text="mine.ipynb").wait_for(state="detached")
    lite.page.evaluate(
        "() => { jupyterapp.commands.execute('docmanager:open', {path: 'mine.ipynb'}) }"
    )
    lite.page.get_by_role("button", name="Bring them back").click()
    lite.page.locator(".noUi-handle").first.press("ArrowRight")
    lite.showing("concurrency=11")


def test_a_lesson_that_cannot_be_fetched_says_so(lite):
    import lite as server

    lite.open("start.ipynb")
    server.Quiet.broken = "04_throttling"
    try:
        lesson = lite.page.locator(".jp-DirListing-item", has_text="04_throttling")
        lesson.click()
        lesson.dispatch_event("dblclick")  # Playwright's own double click opens nothing in Firefox
        lite.page.get_by_text("04_throttling.ipynb has not arrived").wait_for()
    finally:
        server.Quiet.broken = None


def test_a_full_memory_and_a_flood_of_displays_leave_a_way_on(lite):
    lite.open("00_setup.ipynb")
    outputs = lite.run(1, "for number in range(5000):\n    display(number)")
    assert (len(outputs) <= 201, "printed too much" in str(outputs[-1])) == (True, True)
    assert "Restart Kernel" in str(lite.run(1, "kept = []\nwhile True: kept.append([0] * 1000)"))
    assert "alive" in str(lite.run(1, "print('alive')"))


def test_of_two_tabs_the_one_that_asks_gives_its_file(lite):
    lite.open("18_project.ipynb")
    file = {"type": "file", "format": "text", "content": "raise KeyError('saved')"}
    lite.page.evaluate("file => jupyterapp.serviceManager.contents.save('job.py', file)", file)
    other = lite.page.context.new_page()
    other.goto(f"{lite.url}lab/index.html?path=job.py")
    other.locator(".jp-FileEditor .cm-content").fill("raise KeyError('the other tab')")
    other.evaluate("() => { jupyterapp.shell.currentWidget.context.save = async () => {} }")
    lite.page.bring_to_front()
    assert "KeyError: 'saved'" in lite.run(lite.find("check_job"))[0]["text"]


def test_tasks_that_never_start_are_not_drawn_as_open_calls(lite):
    lite.open("00_setup.ipynb")
    source = "from pact_lesson import *\nsimulate(series, DeleteUsers(14, latency=0.05))"
    lite.run(1, source)
    lite.showing("3 never started")
    open_calls = """canvas => {
        const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.filter((red, at) => at % 4 == 0 && red == 0x7d && data[at + 1] == 0x8b).length
    }"""
    lite.pixels()
    assert lite.page.locator(".pact-plot canvas").first.evaluate(open_calls) == 0
