"""Collects the English from the code and the notebooks, and merges it into each catalogue."""

import ast
import difflib
import json
import re
from pathlib import Path

import polib

from pact_lesson.i18n import LOCALE
from pact_lesson.i18n.prose import reworded

ROOT = Path(__file__).parents[1]
FIGURE = re.compile(r"\d+")
ALIKE = 0.6  # the share of a changed sentence's words that must remain, to keep its translation


def messages():
    """Each has its file, its context, its English, and its plural."""
    for path in sorted((ROOT / "pact_lesson").rglob("*.py")):
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if type(node) is ast.Call]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            name, given = getattr(call.func, "id", ""), [getattr(a, "value", "") for a in call.args]
            context = next((each.value for each in call.keywords if each.arg == "id"), None)
            if name in ("say", "say_counted"):
                plural = given[-1] if name == "say_counted" else ""
                yield path, context and context.value, given[0], plural
            elif name == "found" and isinstance(given[0], str) and given[0]:
                yield path, None, given[0], ""


def notebooks():
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        texts = []
        for cell in json.loads(path.read_bytes())["cells"]:
            reworded(cell, lambda text, texts=texts: texts.append(text) or text)
        yield from ((path.with_suffix(".md"), None, text, "") for text in texts)


ENGLISH = {"messages": messages, "notebooks": notebooks}


def key(entry):
    return entry.msgctxt, entry.msgid, entry.msgid_plural


def words(entry):
    """Compared letter by letter, difflib would ignore a long paragraph's commonest letters."""
    return tuple(entry.msgid.split())


def with_new_figures(entry, known):
    """A translation of the same words with other figures, such as other minutes, still holds."""
    if entry.msgid_plural or not (earlier := known.get(FIGURE.sub("0", entry.msgid))):
        return None
    pairs = set(zip(FIGURE.findall(earlier.msgid), FIGURE.findall(entry.msgid), strict=True))
    if len(new := dict(pairs)) < len(pairs):  # one figure has become two different ones
        return None
    return FIGURE.sub(lambda figure: new.get(figure[0], figure[0]), earlier.msgstr)


def merged(path):
    """The catalogue with today's English. A sentence that has changed a little keeps its old
    translation, marked as fuzzy. That helps the translator, and isn't shown to attendees.
    """
    old, entries = polib.pofile(path), {}
    for file, *english in ENGLISH[path.stem]():
        context, text, plural = english
        entry = polib.POEntry(msgctxt=context, msgid=text, occurrences=[(file.name, "")])
        if plural:
            forms = range(int(old.metadata["Plural-Forms"].split(";")[0].split("=")[1]))
            entry.msgid_plural, entry.msgstr_plural = plural, dict.fromkeys(forms, "")
        entries.setdefault(tuple(english), entry)
    known = {
        key(entry): entry for entry in old if entry.msgstr or any(entry.msgstr_plural.values())
    }
    gone = {words(entry): entry for english, entry in known.items() if english not in entries}
    by_words = {FIGURE.sub("0", entry.msgid): entry for entry in old if entry.translated()}
    for english, entry in entries.items():
        if earlier := known.get(english):
            entry.flags, entry.previous_msgid = earlier.flags, earlier.previous_msgid
            entry.tcomment = earlier.tcomment
        elif translation := with_new_figures(entry, by_words):
            entry.msgstr = translation
        elif alike := difflib.get_close_matches(words(entry), gone, 1, ALIKE):
            earlier = gone[alike[0]]
            entry.flags, entry.previous_msgid = ["fuzzy"], earlier.previous_msgid or earlier.msgid
        if earlier and bool(earlier.msgid_plural) == bool(entry.msgid_plural):
            entry.msgstr, entry.msgstr_plural = earlier.msgstr, earlier.msgstr_plural
    new = polib.POFile(wrapwidth=0)
    new.metadata = old.metadata
    new.extend(entries.values())
    return new


def paths():
    return sorted(path for domain in ENGLISH for path in LOCALE.glob(f"*/{domain}.po"))


def add_language(code):
    (folder := LOCALE / code).mkdir()
    for domain in ENGLISH:
        file = polib.POFile()
        file.metadata = {
            "Language": code,
            "Content-Type": "text/plain; charset=UTF-8",
            "Plural-Forms": "nplurals=2; plural=(n != 1);",
        }
        file.save(folder / f"{domain}.po")
