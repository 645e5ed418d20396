"""Widgets in a plain web page, where they work without Python. `js/plain.js` starts them."""

import base64
import json
import math
import os
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from ..i18n import language_code
from ..simulation.runs.run import Run
from . import javascript
from .live import scene_of, theme_payload

STYLE = """
:root { color-scheme: light dark; --jp-layout-color0: white; --jp-layout-color1: white;
  --jp-ui-font-color0: #1a1a1a; --jp-ui-font-color1: #1a1a1a }
@media (prefers-color-scheme: dark) { :root { --jp-layout-color0: #111; --jp-layout-color1: #222;
  --jp-mirror-editor-keyword-color: #7ee787; --jp-mirror-editor-number-color: #79c0ff;
  --jp-mirror-editor-string-color: #ffa198; --jp-mirror-editor-comment-color: #a8b1bb;
  --jp-ui-font-color0: #eee; --jp-ui-font-color1: #eee; --jp-border-color1: #616161 } }
body { color: var(--jp-ui-font-color0); background: var(--jp-layout-color0) }
"""


def as_json(part: Any) -> Any:
    """JSON has no bytes and no infinity."""
    if isinstance(part, bytes):
        return {"base64": base64.b64encode(part).decode()}
    if isinstance(part, dict):
        return {name: as_json(value) for name, value in part.items()}
    if isinstance(part, list | tuple):
        return [as_json(each) for each in part]
    return None if isinstance(part, float) and not math.isfinite(part) else part


def embedded(kind: str, values: dict[str, Any]) -> str:
    """The place of one widget. `values` are what its model would hold."""
    # Without a <, no text in it can end the script.
    text = json.dumps(as_json(values), separators=(",", ":")).replace("<", "\\u003c")
    return f'<div data-pact="{kind}"><script type="application/json">{text}</script></div>'


def save(runs: Sequence[Run], path: str | os.PathLike[str]) -> None:
    if (target := Path(path).expanduser()).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"A run is saved as a web page, so the name must end in .html: {path}")
    values = {"theme_payload": theme_payload(), "scene": scene_of(runs, None, None), "by": "task"}
    title = escape(", ".join(run.name for run in runs))
    target.write_text(
        f'<!doctype html><html lang="{language_code()}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title>"
        f"<style>{STYLE}{javascript.source(javascript.FOLDER / 'live.css')}</style>"
        f"<main>{embedded('live', values)}</main>"
        f'<script type="module">{javascript.module(javascript.FOLDER / "live_page.js")}</script>',
        "utf-8",
    )
