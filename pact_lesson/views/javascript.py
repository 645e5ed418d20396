"""The widgets' JavaScript, which is plain ES modules with no build step."""

import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("js")
IMPORT = re.compile(r'^import \{[^}]*\} from "([\w./]+)";\n', re.M)


@cache
def source(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def module(entry: Path) -> str:
    """`entry` and what it imports, as the single module that anywidget takes.

    They share one scope, so their top-level names must differ.
    """

    def needs(path: Path) -> list[Path]:
        imported = [(path.parent / name).resolve() for name in IMPORT.findall(source(path))]
        return [*(each for part in imported for each in needs(part)), path]

    return "\n".join(IMPORT.sub("", source(path)) for path in dict.fromkeys(needs(entry)))
