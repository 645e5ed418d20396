"""Starts `pact-lesson` and drives the real JupyterLab, for the browser tests and the benchmark."""

import shutil
import sys
from contextlib import contextmanager

import nbformat
from launch import launched
from playwright.sync_api import sync_playwright

QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update"]
NOTEBOOK = "window.jupyterapp.shell.currentWidget"


class Lab:
    def __init__(self, page, folder, server):
        self.page, self.folder, self.server = page, folder, server

    def open(self, name=None):
        """Open a notebook, or whichever the command itself opens."""
        path = f"lab/tree/{name}?reset&" if name else "?"
        self.page.goto(f"{self.server['url']}{path}token={self.server['token']}")
        self.wait_until_idle()

    def new(self, name, *sources):
        kernel = {"name": "python3", "display_name": "Python 3"}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.folder / name)
        self.open(name)

    def command(self, name, wait=True):
        start = f"window.jupyterapp.commands.execute({name!r})"
        self.page.evaluate(f"async () => {{ {'await' if wait else ''} {start} }}")

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.wait_until_idle()

    def wait_until_idle(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"() => {kernel}?.status === 'idle'")

    def cells(self):
        return self.page.evaluate(f"() => {NOTEBOOK}.content.model.toJSON().cells")


@contextmanager
def jupyterlab(home):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These need Chromium on PATH"
    # JupyterLab renders only the cells in view, unless told otherwise.
    settings = home / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    with (
        launched([sys.executable, "-m", "pact_lesson"], home) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.set_default_timeout(120_000)
        page.on("dialog", lambda dialog: dialog.accept())  # "leave without saving?"
        yield Lab(page, home / "pact-workshop", server)
