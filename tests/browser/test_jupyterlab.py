"""The real thing: `pact-lesson`, JupyterLab and Chromium. Run with `pytest -m browser`."""

import pytest
from helpers import NOTEBOOKS, cells
from launch import get

pytestmark = pytest.mark.browser


def test_the_command_opens_the_start_page_on_loopback_behind_a_token(lab):
    assert lab.server["hostname"] == "127.0.0.1"
    assert get(lab.server, "/api/contents")[0] == 403
    assert "ReferenceError" not in (lab.folder.parent / "log").read_text()  # from Node.js
    lab.open()
    assert lab.page.url.endswith("start.ipynb")


@pytest.mark.parametrize(
    "path", [each for each in NOTEBOOKS if cells(each.name)], ids=lambda path: path.stem
)
def test_run_all_passes_and_every_widget_shows(lab, path):
    lab.open(path.name)
    lab.run_all()
    code = [cell for cell in lab.cells() if cell["cell_type"] == "code" and cell["source"]]
    assert all(cell["execution_count"] for cell in code)
    assert not [o for cell in code for o in cell["outputs"] if o["output_type"] == "error"]
    if "explore(" in (text := path.read_text(encoding="utf-8")) or "console()" in text:
        before = lab.pixels()
        handles = ".widget-vbox:has(.pact-live) .noUi-target:not([disabled]) .noUi-handle:visible"
        handle = lab.page.locator(handles).first
        is_least = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemin")
        handle.press("ArrowRight" if is_least else "ArrowLeft")
        for _ in range(200):
            if lab.pixels() != before:
                break
            lab.page.wait_for_timeout(300)
        assert lab.pixels() != before
    lab.command("notebook:shutdown-kernel")


def test_an_exercise_from_skeleton_to_pass(lab):
    lab.open("02_series.ipynb")
    lab.run_all()
    cell = lab.page.locator(".jp-CodeCell", has_text='check("one_by_one", one_by_one)')
    assert "not attempted" in cell.locator(".jp-OutputArea").inner_text()
    fold = lab.page.locator(".jp-OutputArea details").last
    assert not fold.locator("code").is_visible()
    fold.locator("summary").click()
    assert fold.locator("code").inner_text().startswith("async def series(tasks):")
    first, second = (lab.page.locator("summary", has_text=f"Hint {n} of 2").last for n in (1, 2))
    assert not second.is_visible()
    first.click()
    second.wait_for()

    def answer(body):
        cell.locator(".cm-content").click()
        lab.page.keyboard.press("Control+a")
        lab.page.keyboard.insert_text(
            f'async def one_by_one(tasks):\n    {body}\ncheck("one_by_one", one_by_one)'
        )
        lab.page.keyboard.press("Control+Enter")

    answer("return await asyncio.gather(*(task() for task in tasks))")
    cell.get_by_text("too many at once").wait_for()
    cell.get_by_alt_text("Timeline of yours").wait_for()
    answer("return [await task() for task in tasks]")
    cell.get_by_text("passed all").wait_for()
    assert "This uses your `one_by_one`" in str(lab.run(lab.find("explore(yours(")))

    lab.command("notebook:shutdown-kernel")
    lab.open("start.ipynb")
    lab.run_all()
    scores = lab.page.locator(".jp-OutputArea tr", has_text="1 of")
    (row,) = (" ".join(row.split()) for row in scores.all_inner_texts())
    assert row.startswith("2. Is one at a time safe?")
    lab.page.locator(".jp-OutputArea strong a").click()
    lab.page.wait_for_url("**/00_setup.ipynb")


def test_a_verdicts_link_opens_the_paragraph_that_teaches_the_idea(lab):
    from playwright.sync_api import expect

    source = "from pact_lesson.exercises import check\nasync def f(tasks):\n    tasks[0]()\n"
    lab.new("link.ipynb", f"{source}check('one_by_one', f)")
    lab.run_all()
    lab.page.locator(".jp-OutputArea a", has_text="A function that can pause").click()
    expect(lab.page.locator("h2:visible", has_text="A function that can")).to_be_in_viewport(
        timeout=60_000
    )


def test_a_terminal_opens_beside_the_notebooks_and_has_the_command(lab):
    (lab.folder / "job.py").write_text("")
    lab.open("start.ipynb")
    lab.command("terminal:create-new")
    lab.page.locator(".xterm-helper-textarea").wait_for(state="attached")
    lab.page.wait_for_timeout(2000)
    lab.page.keyboard.type("pact-lesson check job.py > said 2>&1; mv said said.txt\n")
    for _ in range(200):
        if (lab.folder / "said.txt").exists():
            break
        lab.page.wait_for_timeout(300)
    assert "`job.py` is empty" in (lab.folder / "said.txt").read_text()


def test_the_summary_prints_on_one_page(lab):
    from lab import printed_pages

    assert printed_pages(lab, "summary.ipynb", "Questions for a review") == {1}


def test_the_steps_for_a_dead_widget_after_a_restart_work(lab):
    """As the start page and the guide give them."""
    lab.open("03_batches.ipynb")
    lab.run_all()
    lab.command("docmanager:save")
    lab.command("notebook:shutdown-kernel")
    lab.open("03_batches.ipynb")
    cell = lab.page.locator(".jp-CodeCell", has_text="explore(yours")
    cell.get_by_text("model not found").wait_for()

    cell.locator(".cm-content").click()
    lab.command("notebook:run-all-above")
    lab.page.keyboard.press("Shift+Enter")
    lab.showing("concurrency=10")
    lab.page.keyboard.press("Control+s")
    lab.page.wait_for_function("() => !window.jupyterapp.shell.currentWidget.context.model.dirty")

    lab.open("03_batches.ipynb")
    cell.locator(".noUi-handle").first.press("ArrowLeft")
    lab.showing("concurrency=9")
