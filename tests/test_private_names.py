"""We read private names of other packages. If one goes, we must lose only its workaround."""

import os
import subprocess
import sys
from threading import Lock
from types import SimpleNamespace
from unittest import mock

import pytest
from helpers import ROOT

from pact_lesson import pool
from pact_lesson.course.lab import open_lab
from pact_lesson.course.store import FOLDER
from pact_lesson.views import explore, kernel


def dispatch_shell(self, concurrent, control, value):
    """As ipykernel hands a slider's new value to its widget."""
    data = {"method": "update", "state": {"value": value}}
    control.comm._msg_callback({"content": {"data": data}, "buffers": []})


@pytest.mark.parametrize("gone", [None, "_main_asyncio_lock", "iopub_socket", "session"])
def test_a_slider_works_whichever_name_of_the_kernel_has_gone(gone):
    said = []
    parts = {
        "_main_asyncio_lock": Lock(),
        "iopub_socket": None,
        "session": SimpleNamespace(send=lambda *message, **_: said.append(message[-1])),
    }
    parts.pop(gone, None)
    screen = explore(pool, concurrency=5)
    dispatch_shell(SimpleNamespace(**parts), True, screen.controls["concurrency"], 7)
    assert "concurrency=7" in screen.summary
    assert said == ([] if gone else [{"execution_state": "idle"}])


def test_a_widget_keeps_its_own_handler_if_that_has_a_new_name():
    control = SimpleNamespace(comm=mock.Mock())
    kernel.send_idle_after_messages(control)
    control.comm.on_msg.assert_not_called()


def test_the_views_load_in_a_kernel_that_hides_its_loop(monkeypatch):
    shell = SimpleNamespace(kernel=SimpleNamespace(io_loop=(loop := mock.Mock())))
    monkeypatch.setattr(kernel, "get_ipython", lambda: shell)
    kernel.wake_the_loop_for_stop()
    del shell.kernel.io_loop
    kernel.wake_the_loop_for_stop()
    loop.call_later.assert_called_once()


def test_jupyterlab_opens_in_spanish_without_the_function_that_we_patch(tmp_path, monkeypatch):
    monkeypatch.delattr("jupyterlab_server.translations_handler.get_language_pack")
    monkeypatch.setattr("pact_lesson.course.lab.language_code", lambda: "es")
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")
    (tmp_path / FOLDER).mkdir()
    monkeypatch.setenv("PATH", os.environ["PATH"])
    monkeypatch.chdir(tmp_path)
    server = mock.Mock(root_dir=tmp_path)
    with mock.patch("jupyterlab.labapp.LabApp.initialize_server", return_value=server):
        open_lab(tmp_path, [])
    server.start.assert_called_once()
    assert "es_ES" in next(tmp_path.rglob("default_setting_overrides.json")).read_text()


IN_A_BROWSER = """
import runpy, sys
from types import SimpleNamespace
from unittest import mock
import pact_lesson.site
mock.patch("IPython.core.getipython.get_ipython").start()
sys.modules["pyodide.code"] = pyodide = mock.Mock()
sys.modules["pact_lesson.site.through_the_page"] = page = mock.Mock()
sys.modules["pyodide_kernel.display"] = {display}
runpy.run_path("pact_lesson/site/in_browser.py")["prepare"]()
print(pyodide.run_js.call_count, page.install.call_count)
"""


@pytest.mark.parametrize("display", ["None", "SimpleNamespace()"], ids=["module", "class"])
def test_the_browsers_kernel_starts_without_the_stream_that_we_patch(display):
    command = [sys.executable, "-c", IN_A_BROWSER.format(display=display)]
    assert subprocess.check_output(command, cwd=ROOT, text=True).split() == ["1", "1"]
