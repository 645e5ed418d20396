"""What `pact-lesson site` does before and after the build itself, which tests/site/ runs."""

import pytest

from pact_lesson.cli import main
from pact_lesson.site import tools
from pact_lesson.site.folder import RECORD, check_folder, replace_site


def refusal(folder, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(["site", str(folder)])
    assert stopped.value.code == 2
    return capsys.readouterr().err


def test_somebody_elses_folder_or_file_is_refused(tmp_path, capsys):
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert "new or empty folder" in refusal(tmp_path, capsys)
    assert "is a file" in refusal(notes, capsys)
    assert notes.read_text() == "mine"


def test_all_that_is_missing_is_named(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(tools, "find_spec", lambda name: None)
    message = refusal(tmp_path / "site", capsys)
    assert "the extra `site`" in message and "npm on PATH" in message
    assert not (tmp_path / "site").exists()


def test_a_rebuild_removes_only_what_the_last_build_made(tmp_path):
    site = tmp_path / "site"
    for name in ("old", "new"):
        (built := tmp_path / name).mkdir()
        (built / f"{name}.js").touch()
        check_folder(site)
        replace_site(site, built)
        (site / f"mine-{name}").touch()
    assert {path.name for path in site.iterdir()} == {RECORD, "new.js", "mine-old", "mine-new"}
