import json
from importlib.metadata import version

import pytest
from helpers import NOTEBOOKS
from PIL import Image

from pact_lesson import cli
from pact_lesson.course.lab import lab_arguments


@pytest.fixture(autouse=True)
def opened(monkeypatch, tmp_path):
    """The browser tests start the real JupyterLab."""
    calls = []
    monkeypatch.setattr(cli, "open_lab", lambda *args: calls.append(args))
    monkeypatch.chdir(tmp_path)
    return calls


def test_the_notebooks_are_copied_without_their_outputs(tmp_path, opened):
    cli.main(["--port", "9999"])
    copies = sorted((tmp_path / "pact-workshop").glob("[!.]*"))
    assert [copy.name for copy in copies] == [path.name for path in NOTEBOOKS]
    cells = {path.name: json.loads(path.read_bytes())["cells"] for path in copies}
    assert [name for name in cells if any(c.get("outputs") for c in cells[name])] == ["start.ipynb"]
    assert opened[0][1] == ["--port", "9999"]


def test_an_edited_notebook_is_kept_and_a_missing_one_replaced(tmp_path, capsys):
    cli.main(["--dir", "mine"])
    edited, broken, gone = sorted((tmp_path / "mine").glob("*.ipynb"))[:3]
    edited.write_bytes(text := edited.read_bytes().replace(b"tea", b"mate"))
    broken.write_bytes(b"\xff{")
    gone.unlink()
    cli.main(["--dir", "mine"])
    assert (edited.read_bytes(), broken.read_bytes(), gone.exists()) == (text, b"\xff{", True)
    said = capsys.readouterr().out
    assert f"Kept your own {edited.name}, {broken.name}." in said
    assert "fresh copy" in said


def test_copy_only_starts_nothing(tmp_path, opened):
    cli.main(["--copy-only"])
    assert (tmp_path / "pact-workshop" / NOTEBOOKS[0].name).exists()
    assert opened == []


def test_jupyter_stays_on_loopback_unless_told_otherwise(tmp_path):
    assert "--ServerApp.ip=127.0.0.1" in lab_arguments(tmp_path, [])
    assert [a for a in lab_arguments(tmp_path, ["--ip=::1"]) if "ip=" in a] == ["--ip=::1"]


def test_the_demo_prints_the_table_and_writes_the_picture(capsys):
    cli.main(["demo", "--users", "20", "--concurrency", "5", "--interval", "0.5"])
    assert "batches of 5, 0.5 s apart" in capsys.readouterr().out
    with Image.open("timeline.png") as picture:
        assert picture.format == "PNG"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("demo --concurrency 0", "--concurrency"),
        ("demo --concurrency 2.5", "--concurrency"),
        ("demo --interval nan", "--interval"),
        ("demo --interval 1e300", "--interval"),
        ("demo --users -1", "--users"),
        ("demo --users 1000000000", "at most 1,000,000"),
        (f"demo --concurrency {10**400}", "at most 1e+100"),
        ("demo --out notes.txt", "--out"),
        ("demo --out nowhere/t.png", "can't write"),
        ("practice --port 70000", "--port"),
        ("practice --quota 0", "--quota"),
        ("check job.py --stages 7", "--stages"),
        ("dmeo", "unknown command"),
        ("--dir file", "can't put"),
    ],
)
def test_a_bad_value_gets_one_line(arguments, cause, capsys, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit) as caught:
        cli.main(arguments.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert caught.value.code == 2


def test_version_is_ours_and_copies_nothing(capsys, tmp_path):
    with pytest.raises(SystemExit):
        cli.main(["--version"])
    assert capsys.readouterr().out == f"pact-lesson {version('pact-lesson')}\n"
    assert list(tmp_path.iterdir()) == []
