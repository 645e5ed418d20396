"""Every catalogue says what the English says in code and figures."""

import ast
import re
import subprocess
import sys
import unicodedata
from string import Formatter

import catalogues
import nbformat
import polib
import pytest
from helpers import NOTEBOOKS
from nbclient import NotebookClient

from pact_lesson import DeleteUsers, Rate, pool, simulate, speak
from pact_lesson.course.files import Course
from pact_lesson.course.handout import hand_out
from pact_lesson.course.outline import lesson_in
from pact_lesson.i18n import LOCALE, catalogue, languages
from pact_lesson.site.page_words import WORDS
from pact_lesson.views import compare, timeline

DOMAINS = ["messages", "notebooks"]
each_language = pytest.mark.parametrize("language", languages()[1:])
each_domain = pytest.mark.parametrize("domain", DOMAINS)
CODE = re.compile(r"`[^`]+`|<code>.*?</code>|\]\([^)]*\)")


@pytest.mark.translations
@each_language
@each_domain
def test_every_sentence_has_a_current_translation(language, domain):
    catalogue = catalogues.merged(LOCALE / language / f"{domain}.po")
    assert catalogue.metadata["Language"] == language
    assert [entry.msgid for entry in catalogue if not entry.translated()] == []


def test_a_changed_sentence_is_shown_in_english_until_it_is_translated(tmp_path, monkeypatch):
    (path := tmp_path / "es" / "messages.po").parent.mkdir()
    old = polib.POFile()
    old.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    old.extend(polib.POEntry(msgid=text, msgstr="¿?") for text in ("Kept.", "Two smal cups.", "X"))
    old.save(path)
    english = ["Kept.", "Two small cups.", "A new one."]
    monkeypatch.setitem(
        catalogues.ENGLISH, "messages", lambda: [(path, None, e, "") for e in english]
    )
    (new := catalogues.merged(path)).save(path)
    assert [(entry.msgstr, entry.fuzzy) for entry in new] == [
        ("¿?", False),
        ("¿?", True),
        ("", False),
    ]
    monkeypatch.setattr("pact_lesson.i18n.catalogues.LOCALE", tmp_path)
    shown = catalogue.__wrapped__("es", "messages")
    assert list(map(shown.gettext, english)) == ["¿?", *english[1:]]


def kept(text, is_template):
    """What a translation may not change. It may name a figure or a piece of code more often."""
    fields = set()
    if is_template:
        parts = list(Formatter().parse(text))
        fields = {(name, spec.replace(",", ""), how) for _, name, spec, how in parts if name}
        text = "_".join(part[0] for part in parts)
    words = re.sub(r"(?<=\d)[,\N{NO-BREAK SPACE}](?=\d{3})", "", CODE.sub("", text))
    return {
        "placeholders": fields,
        "code and links": set(CODE.findall(text)),
        "figures": set(re.findall(r"\d+(?:\.\d+)?", words)),
        "shape": (re.match("#*", text)[0], text.count("\n")),
    }


@pytest.mark.parametrize("wrong", ["{m} en 1.5 `s`", "{n} en 15 `s`", "{n} en 1.5 `t`"])
def test_a_changed_placeholder_figure_or_piece_of_code_is_noticed(wrong):
    assert kept("{n} en 1.5 `s`", True) == kept("{n:,} in 1.5 `s`", True) != kept(wrong, True)


@each_language
@each_domain
def test_placeholders_code_links_and_figures_are_the_same(language, domain):
    is_template, different = domain == "messages", []
    for entry in polib.pofile(LOCALE / language / f"{domain}.po").translated_entries():
        originals = [kept(text, is_template) for text in (entry.msgid, entry.msgid_plural) if text]
        for text in entry.msgstr_plural.values() or [entry.msgstr]:
            if kept(text, is_template) not in originals:
                different.append((entry.msgid, text))
    assert different == []


@each_language
def test_a_translated_notebook_has_the_same_code_and_exercises(language):
    def code(notebook):
        return [
            ast.dump(ast.parse(cell["source"]))
            for cell in notebook["cells"]
            if cell["cell_type"] == "code"
        ]

    for name in (path.name for path in NOTEBOOKS):
        ours, theirs = Course().notebook(name), Course(language=language).notebook(name)
        for cell in [cell for cell in ours["cells"] if cell["cell_type"] == "code"][:1]:
            cell["source"] = f"from pact_lesson import speak\nspeak({language!r})\n{cell['source']}"
        assert code(theirs) == code(ours)
        assert lesson_in(name, theirs).exercises == lesson_in(name, ours).exercises


def test_the_command_hands_out_spanish_beside_the_english(tmp_path):
    for options in ([], ["--lang", "es"]):
        command = [sys.executable, "-m", "pact_lesson", "--copy-only", *options]
        printed = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    assert "pact-workshop-es" in printed
    starts = [path.read_text("utf-8") for path in sorted(tmp_path.glob("*/start.ipynb"))]
    assert ["import speak" in text for text in starts] == [False, True]
    assert ["Empieza" in text for text in starts] == [False, True]


def run(notebook, folder):
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}})
    return [cell.get("outputs", []) for cell in client.execute().cells]


def text_of(output):
    return output.get("text") or output.get("data", {}).get("text/plain", "")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_an_answer_with_accents_is_judged_in_spanish_in_a_notebook_that_was_moved(tmp_path, form):
    wrong = """async def preparación(función):
    té = await función("tea")  # ¡rápido!
    año = "ñandú"; café = función("coffee")
    return [té, café]
check("in_order", preparación)"""
    right = wrong.replace("café = ", "café = await ")
    notebook = nbformat.reads(Course(language="es").contents("00_setup.ipynb"), 4)
    notebook.cells = [next(cell for cell in notebook.cells if cell.cell_type == "code")]
    notebook.cells += [
        nbformat.v4.new_code_cell(unicodedata.normalize(form, source)) for source in (wrong, right)
    ]
    failed, passed = (
        unicodedata.normalize("NFC", "".join(map(text_of, outputs)))
        for outputs in run(notebook, tmp_path)[1:]
    )
    assert failed.startswith("preparación: todavía no pasa")
    assert 'línea 3: año = "ñandú"; café = función("coffee")' in failed
    assert passed.startswith("preparación: pasó")


@pytest.mark.thorough
@each_language
@pytest.mark.parametrize("name", [path.name for path in NOTEBOOKS])
def test_a_translated_notebook_runs_and_shows_as_much_as_the_english(tmp_path, language, name):
    def shown(outputs):
        return {output["output_type"] for output in outputs}

    hand_out(Course(language=language), tmp_path)
    theirs = run(nbformat.read(tmp_path / name, 4), tmp_path)
    for cell, outputs in zip(Course().notebook(name)["cells"], theirs, strict=True):
        assert shown(outputs) == shown(cell.get("outputs", [])), cell["source"]
        assert not any(re.search("not yet|: passed", text_of(output)) for output in outputs)


@each_language
def test_no_text_leaves_a_picture(language):
    run = simulate(pool, DeleteUsers(12, quota=4, rival=2), concurrency=4, rate=Rate(4))
    speak(language)
    try:
        figures = [timeline(run), compare({"a": run, "b": run}).figure]
    finally:
        speak("en")
    for figure in figures:
        box = figure.get_tightbbox()
        assert 0 <= box.x0 < box.x1 <= figure.get_figwidth()


def test_a_corrected_paragraph_keeps_its_old_translation_for_the_translator(tmp_path, monkeypatch):
    before = "A batch waits for its slowest task, and the others have nothing to do. " * 5
    after = before.replace("nothing to do", "no work", 1)
    old = polib.POFile()
    old.append(polib.POEntry(msgid=before, msgstr="Un lote espera."))
    old.save(path := tmp_path / "notebooks.po")
    monkeypatch.setitem(catalogues.ENGLISH, "notebooks", lambda: [(path, None, after, "")])
    (entry,) = catalogues.merged(path)
    assert (entry.msgid, entry.msgstr, entry.translated()) == (after, "Un lote espera.", False)


def test_a_sentence_whose_figures_have_changed_keeps_its_translation(tmp_path, monkeypatch):
    old = polib.POFile()
    old.append(polib.POEntry(msgid="Notebook 1 takes 15.", msgstr="15 toma el cuaderno 1."))
    old.append(polib.POEntry(msgid="2 or 2?", msgstr="¿2 o 2?"))
    old.save(path := tmp_path / "notebooks.po")
    english = [(path, None, text, "") for text in ("Notebook 15 takes 9.", "2 or 3?")]
    monkeypatch.setitem(catalogues.ENGLISH, "notebooks", lambda: english)
    changed, unclear = catalogues.merged(path)
    assert (changed.msgstr, changed.translated()) == ("9 toma el cuaderno 15.", True)
    assert not unclear.translated()


@each_language
def test_jupyterlab_cuts_off_none_of_the_sites_notifications(language):
    speak(language)
    try:
        texts = [
            str(text).replace("{name}", "elective_second_project.ipynb") for text in WORDS.values()
        ]
    finally:
        speak("en")
    assert [text for text in texts if len(text) > 140] == []
