"""Starts a `pact-lesson` command, away from the user's own Jupyter settings."""

import json
import os
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection

OPTIONS = [
    *("--no-browser", "--port=0"),
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",  # these three would go to the network
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def get(server, path):
    with closing(HTTPConnection("127.0.0.1", server["port"], timeout=60)) as connection:
        connection.request("GET", path)
        reply = connection.getresponse()
        return reply.status, reply.read()


@contextmanager
def launched(command, home):
    """Gives the server's details, once it answers."""
    environment = os.environ | {
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(
            [*command, *OPTIONS], cwd=home, env=environment, stdout=log, stderr=log
        ) as process,
    ):
        try:
            yield _wait_for(process, home)
        finally:
            process.terminate()


def _wait_for(process, home):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        for details in home.glob("runtime/jpserver-*.json"):
            with suppress(ValueError, ConnectionError):  # half written, or not listening yet
                server = json.loads(details.read_bytes())
                get(server, "/api")
                return server
        time.sleep(0.1)
    raise RuntimeError((home / "log").read_text())
