"""Starts `pact-lesson` and drives the real JupyterLab, for the browser tests and the benchmark."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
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
    environment = os.environ | {
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }
    command = [
        *(sys.executable, "-m", "pact_lesson", "--no-browser", "--port=0"),
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",  # these three would go to the network
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            server = _wait_for_server(home, process)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)
                page = browser.new_page(viewport={"width": 1400, "height": 1000})
                page.set_default_timeout(120_000)
                page.on("dialog", lambda dialog: dialog.accept())  # "leave without saving?"
                yield Lab(page, home / "pact-workshop", server)
        finally:
            process.terminate()


def _wait_for_server(home, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        if "is running at" in (home / "log").read_text():
            return json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())
        time.sleep(0.1)
    raise RuntimeError((home / "log").read_text())
