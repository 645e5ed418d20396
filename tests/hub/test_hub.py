"""The guide's recipe on a real JupyterHub, on loopback, with ten users at once."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection

import pytest
from helpers import ROOT

pytestmark = pytest.mark.hub

USERS = [f"user{number}" for number in range(10)]
ANSWER = """async def with_pauses(tasks, concurrency, interval):
    from pact_lesson import throttled
    return await throttled(tasks, concurrency, interval)
check("with_pauses", with_pauses)"""
# What a hub has before the recipe, with stand-ins for real accounts.
HUB = """
c.JupyterHub.bind_url = "http://127.0.0.1:{0}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{1}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{2}"
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.args = {args!r}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def environment(folder, *packages):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/python", "-m", "pip", "-q", "install", *packages], check=True)
    return folder / "bin"


def output(*command):
    return subprocess.check_output(command, text=True).strip()


@pytest.fixture
def hub(tmp_path):
    import psutil
    from launch import OPTIONS

    hubs = environment(tmp_path / "hub", "jupyterhub")
    before = output(hubs / "python", "-m", "pip", "freeze")
    version = output(hubs / "jupyterhub", "--version")
    environment(tmp_path / "workshop", ROOT, f"jupyterhub=={version}")
    subprocess.run(
        ["npm", "install", "--silent", "--prefix", tmp_path, "configurable-http-proxy"], check=True
    )

    guide = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    (recipe,) = re.findall(r"```py\n(.*?)```", guide, re.S)
    ports = [free_port() for _ in range(3)]
    args = ["--allow-root", *(option for option in OPTIONS if option.startswith("--LabApp"))]
    (tmp_path / "jupyterhub_config.py").write_text(
        HUB.format(*ports, homes=f"{tmp_path}/homes/{{username}}", args=args)
        + recipe.replace("/opt/pact-lesson", str(tmp_path / "workshop"))
    )
    path = os.pathsep.join([str(hubs), str(tmp_path / "node_modules/.bin"), os.environ["PATH"]])
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(
            [hubs / "jupyterhub"],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            while not answers(ports[0]):
                assert process.poll() is None, (tmp_path / "log").read_text()
                time.sleep(0.5)
            yield f"http://127.0.0.1:{ports[0]}", psutil.Process(process.pid)
        finally:
            process.terminate()
    assert output(hubs / "python", "-m", "pip", "freeze") == before
    print("JupyterHub", version)


def answers(port):
    with suppress(ConnectionError):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/hub/login")
        return connection.getresponse().status == 200


def test_ten_users_do_a_lesson_and_an_exercise_at_once(hub):
    from lab import Lab, launch
    from playwright.sync_api import sync_playwright

    url, process = hub
    with sync_playwright() as playwright:
        browser = launch(playwright)
        labs = {user: Lab(browser.new_page(), None, None) for user in USERS}
        for user, lab in labs.items():
            lab.page.set_default_timeout(300_000)
            lesson = f"/user/{user}/lab/tree/pact-workshop/04_throttling.ipynb"
            lab.page.goto(f"{url}/hub/login?next=/hub/spawn/{user}%3Fnext={lesson}")
            lab.page.get_by_label("Username").fill(user)
            lab.page.get_by_label("Password").fill("any")
            lab.page.get_by_role("button", name="Sign in").click(no_wait_after=True)
        for lab in labs.values():
            lab.wait_until_idle()
        for lab in labs.values():
            lab.command("notebook:run-all-cells", wait=False)
        for lab in labs.values():
            lab.page.wait_for_function(f"() => {LAST_CODE_CELL}.execution_count")
            assert not [o for c in lab.cells() for o in c.get("outputs", []) if "ename" in o]
            go_to(lab, "explore(yours")
            lab.page.locator(".noUi-handle").first.press("ArrowRight")
            lab.showing("concurrency=11")
            go_to(lab, 'check("with_pauses", with_pauses)', ANSWER)
            lab.command("notebook:run-cell")
            lab.page.get_by_text("with_pauses: passed all").wait_for()

        servers = [child for child in process.children() if "singleuser" in str(child.cmdline())]
        sizes = [sum(p.memory_info().rss for p in (s, *s.children(True))) / 1e6 for s in servers]
        assert len(sizes) == len(USERS)
        print(f"\nEach user's server and kernel: {min(sizes):.0f} to {max(sizes):.0f} MB")


NOTEBOOK = "window.jupyterapp.shell.currentWidget.content"
LAST_CODE_CELL = f"{NOTEBOOK}.model.toJSON().cells.findLast(cell => cell.cell_type === 'code')"


def go_to(lab, text, new_source=None):
    """Select the cell with that text. JupyterLab draws only the cells that are in view."""
    lab.page.evaluate(
        f"""async ([text, source]) => {{
            const notebook = {NOTEBOOK};
            const at = notebook.widgets.findIndex(c => c.model.sharedModel.source.includes(text));
            notebook.activeCellIndex = at;
            if (source) notebook.activeCell.model.sharedModel.source = source;
            await notebook.scrollToItem(at, "start");
        }}""",
        [text, new_source],
    )
