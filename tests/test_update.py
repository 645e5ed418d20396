import os

import lessons


def test_an_edit_of_the_older_file_is_not_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "FOLDER", tmp_path)
    monkeypatch.setattr(lessons, "REPLACED", tmp_path / "replaced")
    monkeypatch.setattr(lessons, "run", lambda notebook: None)
    monkeypatch.setattr(lessons, "formatted", lambda notebook: notebook)  # ruff is not in "test"
    markdown, saved = lessons.files("lesson")
    markdown.write_text("First words.\n")
    lessons.update("lesson", False)
    markdown.write_text("My edit.\n")
    os.utime(saved, (later := markdown.stat().st_mtime + 10, later))  # as an autosave does
    lessons.update("lesson", False)
    assert [path.read_text() for path in lessons.REPLACED.iterdir()] == ["My edit.\n"]
