"""The widgets' JavaScript, which is plain ES modules with no build step."""

import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("js")
IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.M)


@cache
def source(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def module(entry: str) -> str:
    """`entry` and what it imports, as the single module that anywidget takes.

    They share one scope, so their top-level names must differ.
    """

    def needs(name: str) -> list[str]:
        return [*(each for part in IMPORT.findall(source(name)) for each in needs(part)), name]

    return "\n".join(IMPORT.sub("", source(name)) for name in dict.fromkeys(needs(entry)))
