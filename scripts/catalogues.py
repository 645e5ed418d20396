"""Write the English into the templates in pact_lesson/locale, and update every catalogue."""

import ast
import json
import subprocess
from pathlib import Path

import polib

from pact_lesson.prose import reworded

ROOT = Path(__file__).parents[1]
LOCALE = ROOT / "pact_lesson" / "locale"


def messages():
    """Each has its file, its context, its English, and its plural."""
    for path in sorted((ROOT / "pact_lesson").rglob("*.py")):
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if type(node) is ast.Call]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            name, given = getattr(call.func, "id", ""), [getattr(a, "value", "") for a in call.args]
            if name in ("say", "say_counted"):
                yield path, *[*given, None][:3]
            elif name == "found" and isinstance(given[0], str) and given[0]:
                yield path, None, given[0], None


def notebooks():
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        texts = []
        for cell in json.loads(path.read_bytes())["cells"]:
            reworded(cell, lambda text, texts=texts: texts.append(text) or text)
        yield from ((path, None, text, None) for text in texts)


def template(pieces):
    entries = {}
    for path, context, english, plural in pieces:
        entry = polib.POEntry(msgctxt=context, msgid=english, occurrences=[(path.name, "")])
        if plural:
            entry.msgid_plural, entry.msgstr_plural = plural, {0: "", 1: ""}
        entries.setdefault((context, english), entry)
    file = polib.POFile(wrapwidth=0)
    file.metadata = {
        "Project-Id-Version": "pact-lesson",
        "Content-Type": "text/plain; charset=UTF-8",
    }
    file.extend(entries.values())
    return file


def templates():
    return {"messages": template(messages()), "notebooks": template(notebooks())}


if __name__ == "__main__":
    for domain, file in templates().items():
        file.save(pot := LOCALE / f"{domain}.pot")
        for po in LOCALE.glob(f"*/{domain}.po"):
            subprocess.run(["msgmerge", "-qU", "--backup=off", "--no-wrap", po, pot], check=True)
            subprocess.run(["msgattrib", "--no-obsolete", "--no-wrap", "-o", po, po], check=True)
