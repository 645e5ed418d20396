"""The words in a notebook's cell, apart from its code: paragraphs, summaries and comments."""

import io
import re
import tokenize
from collections.abc import Callable
from contextlib import suppress
from typing import Any

Reword = Callable[[str], str]
PART = re.compile(
    r"""^```(?P<language>\w*)\n(?P<code>.*?)^```$
      | <summary>(?P<summary>.*?)</summary>
      | </?details>
      | (?P<paragraph>\S.*?)(?=\n\n|\n<details>|\s*\Z)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def reworded(cell: dict[str, Any], reword: Reword) -> str:
    """The cell's source, with `reword` applied to each piece that a translator gets."""

    def part(found: re.Match[str]) -> str:
        if found["paragraph"]:
            return reword(found["paragraph"])
        if found["summary"]:
            return f"<summary>{reword(found['summary'])}</summary>"
        if found["language"] == "python":
            return f"```python\n{_with_comments(found['code'], reword)}```"
        return found[0]

    source = "".join(cell["source"])
    return _with_comments(source, reword) if cell["cell_type"] == "code" else PART.sub(part, source)


def _with_comments(code: str, reword: Reword) -> str:
    lines = io.StringIO(code).readlines()
    with suppress(tokenize.TokenError, SyntaxError):  # a cell need not be valid Python
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.COMMENT and (
                words := re.match(r"# (?!noqa)(.+)", token.string)
            ):
                line, (row, start), end = token.line, token.start, token.end[1]
                lines[row - 1] = f"{line[:start]}# {reword(words[1])}{line[end:]}"
    return "".join(lines)
