"""Opening JupyterLab on an attendee's folder."""

import json
import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..i18n import language_code
from ..i18n.menus import fill_gaps_in_this_server, menu_settings
from .outline import START
from .store import FOLDER


def lab_arguments(folder: Path, passed: Sequence[str]) -> list[str]:
    """Jupyter's command line. It rejects an option given twice, so the attendee's replace ours."""
    ours = {
        ("--ServerApp.ip", "--ip"): "127.0.0.1",  # overrides a container's config file
        ("--ServerApp.root_dir", "--notebook-dir"): str(folder.resolve()),
        ("--LabApp.default_url", "--ServerApp.default_url"): f"/lab/tree/{START}",
        ("--ServerApp.allow_root", "--allow-root"): "True",
    }
    given = {argument.partition("=")[0] for argument in passed}
    kept = [f"{names[0]}={value}" for names, value in ours.items() if given.isdisjoint(names)]
    return [*kept, *passed]


def open_lab(folder: Path, passed: Sequence[str]) -> None:
    from jupyterlab.labapp import LabApp

    # As a default, in a folder of our own, so that the attendee's settings stay as they are.
    (config := folder.resolve() / FOLDER / "labconfig").mkdir(exist_ok=True)
    settings = menu_settings(language_code())
    no_news = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}
    (config / "default_setting_overrides.json").write_text(json.dumps(settings | no_news))
    # We use jupytext only to read Markdown. In JupyterLab it would offer beginners more formats.
    (config / "page_config.json").write_text(
        '{"disabledExtensions": {"jupyterlab-jupytext": true}}'
    )
    server_settings = {
        "jpserver_extensions": {"jupyterlab_jupytext": False},
        # A widget's upload is one message, and Tornado silently drops any over 10 MB.
        "tornado_settings": {"websocket_max_message_size": 500_000_000},
    }
    (config.parent / "jupyter_server_config.json").write_text(
        json.dumps({"ServerApp": server_settings})
    )
    if settings:
        fill_gaps_in_this_server(language_code())
    paths = [os.environ.get("JUPYTER_CONFIG_PATH"), str(config.parent)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, paths))
    sys.stdout.flush()
    # In this process, so that Ctrl-C and a container's stop signal reach the server itself.
    server = LabApp.initialize_server(argv=lab_arguments(folder, passed))  # type: ignore[no-untyped-call]
    _prepare_terminals(server)
    server.start()


def _prepare_terminals(server: Any) -> None:
    """The project has attendees type `pact-lesson check job.py` in JupyterLab's terminal."""
    os.chdir(server.root_dir)
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    # Without a terminal of its own, Jupyter asks for a login shell, which would reset PATH.
    terminals = server.web_app.settings.get("terminal_manager")
    if terminals and not server.terminado_settings and terminals.shell_command[-1] == "-l":
        terminals.shell_command.pop()
