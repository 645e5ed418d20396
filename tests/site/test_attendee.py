"""What an attendee does on the site."""

import json

import pytest
from helpers import project_solutions

from pact_lesson import DeleteUsers, pact, simulate
from pact_lesson.cli import main

pytestmark = pytest.mark.site

ANSWER = 'async def make_tea(brew):\n    return await brew("tea")\ncheck("make_tea", make_tea)'


def printed(outputs):
    return "".join(output.get("text", "") + output.get("evalue", "") for output in outputs)


def test_in_a_room_a_slider_an_exercise_a_download_and_a_rebuild(lite, folder):
    from lab import downloaded
    from lite import ROOM

    lite.url = lite.url.replace("127.0.0.1", ROOM)
    lite.open("start.ipynb")
    assert not lite.page.evaluate("isSecureContext")
    lite.run(sliders := lite.find("explore(pact"))
    lite.reveal(sliders).locator(".noUi-handle").first.press("ArrowRight")
    api = DeleteUsers(users=15, quota=5)
    lite.showing(simulate(pact, api, concurrency=6, interval=0.0, fail_fast=False).summary)

    lite.open("00_setup.ipynb")
    lite.run(lite.find("import asyncio"))
    exercise = lite.find("drink = ...")
    assert "not attempted yet" in printed(lite.run(exercise))
    assert "make_tea: passed" in printed(lite.run(exercise, ANSWER))

    assert lite.page.get_by_text("File > Download").first.is_visible()
    lite.page.get_by_role("menuitem", name="File", exact=True).click()
    file = downloaded(lite.page.locator(".lm-Menu").get_by_text("Download", exact=True))
    cells = json.loads(file)["cells"]
    assert "".join(cells[exercise]["source"]) == ANSWER

    (folder / "CNAME").write_text("mine")
    main(["site", str(folder)])
    assert (folder / "CNAME").read_text() == "mine"
    lite.open("00_setup.ipynb")
    assert lite.cells()[exercise]["source"] == ANSWER
    lite.open("start.ipynb")
    assert "1 of 4" in lite.run(lite.find("my_progress"))[0]["data"]["text/html"]


def test_the_project_is_checked_from_a_file_also_in_a_room(lite):
    from lite import ROOM

    lite.url = lite.url.replace("127.0.0.1", ROOM)
    lite.open("18_project.ipynb")
    file = {"type": "file", "format": "text", "content": project_solutions()[0]}
    lite.page.evaluate("file => jupyterapp.serviceManager.contents.save('job.py', file)", file)
    said = printed(lite.run(lite.find("check_job")))
    assert (said.count(": passed."), "needs a real process" in said) == (5, True), said


def test_an_endless_loop_costs_no_code(lite):
    lite.open("00_setup.ipynb")
    lite.run(first := lite.find("import asyncio"))
    lite.run(first, "from pact_lesson import run_virtual")
    spin = "async def spin():\n    while True:\n        pass\nrun_virtual(spin(), patience=0.2)"
    assert "This looks endless" in printed(lite.run(first, spin))

    hoards = (
        "async def hoard(brew):\n    kept = []\n    while True:\n        try:\n"
        "            while True: kept.append(brew('tea'))\n        except: pass\n"
        "check('make_tea', hoard)"
    )
    assert "hoard, line" in printed(lite.run(first, hoards))
    for grows in ("kept.append(list(range(1000)))", "kept += kept", "kept.append('x' * 10**7)"):
        fills = f"async def fill(brew):\n    kept = [0]\n    while True: {grows}\n"
        for _ in range(2):
            assert "fill: not yet" in printed(lite.run(first, f"{fills}check('make_tea', fill)"))
    assert "passed" in printed(lite.run(first, ANSWER))

    def start(source):
        lite.write(first, source)
        lite.page.keyboard.press("Shift+Enter")
        lite.page.locator(".jp-OutputArea", has_text="spinning").wait_for()

    start("while True: print('spinning')")
    lite.page.get_by_text("printed too much").wait_for()
    lite.page.locator("[data-command='notebook:interrupt-kernel']").click()
    lite.page.get_by_text("Correct the cell first").wait_for()
    lite.page.locator(".jp-Dialog .jp-mod-accept").click()
    lite.wait_until_idle()
    assert printed(lite.run(first, "print('alive')")) == "alive\n"

    start(source := "print('spinning')\nwhile 1: pass")
    lite.open("00_setup.ipynb")
    assert lite.cells()[first]["source"] == source


def test_python_behaves_as_the_lessons_say_or_says_that_it_does_not(lite):
    lite.open("00_setup.ipynb")
    lite.run(cell := lite.find("import asyncio"))
    blocks = (
        "async def nap(n):\n    print('start', n)\n    time.sleep(0.01)\n    print('end', n)\n"
        "await asyncio.gather(nap(1), nap(2))"
    )
    assert printed(lite.run(cell, blocks)) == "start 1\nend 1\nstart 2\nend 2\n"
    assert "running event loop" in printed(lite.run(cell, "asyncio.run(asyncio.sleep(0))"))
    note, _ = lite.run(cell, "await asyncio.to_thread(sum, [1, 2])")
    assert "only one thread" in note["data"]["text/markdown"]


def test_the_consoles_presets_and_the_steps_answer_to_their_buttons(lite):
    lite.open("00_setup.ipynb")
    lite.run(lite.find("import asyncio"))
    lite.run(cell := lite.find("def cook("), "from pact_lesson.views import *\nconsole()")
    lite.reveal(cell).get_by_role("button", name="Errors", exact=True).click()
    lite.page.get_by_text("7 cancelled, and deleted anyway").wait_for()

    blocks = "async def main():\n    print('start')\n    time.sleep(3)\nstep_through(main())"
    lite.run(cell, blocks)
    steps = lite.reveal(cell).locator(".pact-steps")
    for _ in range(2):
        steps.get_by_role("button", name="Next").click()
    assert "blocks the loop for 3 s" in steps.locator(".sentence.now").inner_text()
    assert steps.locator(".output .when").inner_text() == "0 s"


def test_the_site_is_at_most_60_mb(folder):
    assert 0 < sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) <= 60e6
