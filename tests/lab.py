"""Starts `pact-lesson` and drives the real JupyterLab, for the browser tests and the benchmark."""

import json
import os
import re
import shutil
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from launch import launched
from playwright.sync_api import sync_playwright

QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update"]
WINDOW = {"width": 1400, "height": 1000}
TIMEOUT = int(os.environ.get("PACT_LESSON_TIMEOUT", 120)) * 1000
NOTEBOOK = "window.jupyterapp.shell.currentWidget"
DOWNLOADS = TemporaryDirectory()


class Lab:
    def __init__(self, page, folder, server):
        self.page, self.folder, self.server = page, folder, server

    def open(self, name=None):
        """Open a notebook, or whichever the command itself opens."""
        path = f"lab/tree/{name}?reset&" if name else "?"
        self.visit(f"{self.server['url']}{path}token={self.server['token']}")

    def visit(self, address):
        # JupyterLab has no current notebook without the focus, which Firefox gives to one window.
        self.page.bring_to_front()
        self.page.goto(address)
        self.wait_until_idle()

    def new(self, name, *sources):
        kernel = {"name": "python3", "display_name": "Python 3"}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.folder / name)
        self.open(name)

    def command(self, name, wait=True):
        start = f"window.jupyterapp.commands.execute({name!r})"
        # Playwright has no time limit here, and a command never ends if its kernel has died.
        limit = f"new Promise((_, fail) => setTimeout(fail, {5 * TIMEOUT}, 'It did not end'))"
        script = f"await Promise.race([{start}, {limit}])" if wait else start
        self.page.evaluate(f"async () => {{ {script} }}")

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.wait_until_idle()

    def wait_until_idle(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"() => {kernel}?.status === 'idle'")

    def showing(self, text):
        """Wait for a live view to have painted a summary with this text."""
        view = self.page.locator(f".pact-live [role=img][aria-label*={json.dumps(text)}]").first
        view.wait_for()
        return view

    def pixels(self):
        """What the first live view shows, once it has painted."""
        return self.page.locator(".pact-stage").first.evaluate(
            """async stage => {
                for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
                return [...stage.querySelectorAll(".pact-plot canvas")].map(c => c.toDataURL());
            }"""
        )

    def theme(self, name):
        change = f"'apputils:change-theme', {{theme: 'JupyterLab {name}'}}"
        self.page.evaluate(f"() => {{ window.jupyterapp.commands.execute({change}) }}")
        self.page.wait_for_function(f"() => document.body.dataset.jpThemeName.endsWith('{name}')")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def cells(self):
        return self.page.evaluate(f"() => {NOTEBOOK}.content.model.toJSON().cells")

    def select(self, index):
        self.page.evaluate(f"() => {{ {NOTEBOOK}.content.activeCellIndex = {index} }}")

    def write(self, index, source):
        self.select(index)
        model = f"{NOTEBOOK}.content.activeCell.model.sharedModel"
        self.page.evaluate(f"source => {model}.setSource(source)", source)

    def run(self, index, source=None):
        """Run one cell, with new code if there is any. Return its outputs."""
        if source is not None:
            self.write(index, source)
        self.select(index)
        self.command("notebook:run-cell")
        self.wait_until_idle()
        return self.cells()[index]["outputs"]

    def find(self, text):
        """The index of the first code cell that has this text."""
        cells = enumerate(self.cells())
        return next(i for i, c in cells if c["cell_type"] == "code" and text in c["source"])

    def reveal(self, index):
        """Scroll to a cell, since only those in view are drawn. Return it."""
        self.select(index)
        self.page.evaluate(f"() => {{ {NOTEBOOK}.content.scrollToItem({index}, 'start') }}")
        return self.page.locator(".jp-Cell.jp-mod-active")


def launch(playwright, *options):
    if firefox := os.environ.get("PACT_LESSON_FIREFOX"):
        return playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=shutil.which(firefox),
            firefox_user_prefs={
                "network.dns.localDomains": "room.test",  # as in lite.py
                "browser.download.folderList": 2,  # the folder that the next line names
                "browser.download.dir": DOWNLOADS.name,
                "browser.download.alwaysOpenPanel": False,  # it would keep the focus
            },
        )
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These need Chromium on PATH"
    return playwright.chromium.launch(
        executable_path=chromium, args=[*QUIET_CHROMIUM, *options], downloads_path=DOWNLOADS.name
    )


def downloaded(button):
    """The text of the file that a click saves. In Firefox, Playwright misses some downloads."""
    folder = Path(DOWNLOADS.name)
    before = set(folder.iterdir())
    button.click()
    for _ in range(TIMEOUT // 100):
        button.page.wait_for_timeout(100)
        match list(set(folder.iterdir()) - before):
            case [file] if file.suffix not in (".part", ".crdownload") and file.stat().st_size:
                return file.read_text("utf-8-sig")
    raise TimeoutError("Nothing was saved")


@contextmanager
def jupyterlab(home, *options, browser=None):
    # JupyterLab renders only the cells in view, unless told otherwise.
    settings = home / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    (apputils := settings.with_name("apputils-extension")).mkdir()
    (apputils / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with (
        launched([sys.executable, "-m", "pact_lesson", *options], home) as server,
        nullcontext() if browser else sync_playwright() as playwright,
    ):
        page = (browser or launch(playwright)).new_page(viewport=WINDOW)
        page.set_default_timeout(TIMEOUT)
        page.on("dialog", lambda dialog: dialog.accept())  # "leave without saving?"
        yield Lab(page, home / "pact-workshop", server)


def menu(page, name):
    """The labels of the items in one of JupyterLab's menus."""
    page.locator(".lm-MenuBar-item", has_text=name).click()
    (labels := page.locator(".lm-Menu .lm-Menu-itemLabel")).first.wait_for()
    items = labels.all_inner_texts()
    page.keyboard.press("Escape")
    return items


def printed_pages(lab, name, heading):
    """How many pages File > Print gives for a notebook with this heading, on A4 and on Letter."""
    page = lab.page.context.browser.new_page()
    page.route(lambda url: "127.0.0.1" not in url, lambda route: route.abort())
    page.goto(f"{lab.server['url']}nbconvert/html/{name}?token={lab.server['token']}")
    assert heading in page.content()
    margins = dict.fromkeys(["top", "right", "bottom", "left"], "1cm")
    files = [page.pdf(format=paper, margin=margins) for paper in ("A4", "Letter")]
    page.close()
    return {int(re.search(rb"/Count (\d+)", file)[1]) for file in files}
