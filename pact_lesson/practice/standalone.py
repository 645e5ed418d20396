"""`pact-lesson practice`: the server by itself, with its documentation and a running count."""

import asyncio
from collections import Counter
from html import escape
from typing import Any

import mistune

from ..i18n import language_code, say
from .model import PracticeAPI
from .web import serving

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 50em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse } td, th { border: 1px solid #999; padding: 0.3em 0.6em }
pre { background: #8882; padding: 0.6em; overflow-x: auto } :root { color-scheme: light dark }
"""


def documentation(notebook: dict[str, Any]) -> str:
    """The notebook's text as a web page."""
    text = "\n\n".join(cell["source"] for cell in notebook["cells"])
    title = escape(text.partition("\n")[0].lstrip("# "))
    return (
        f'<!doctype html><html lang="{language_code()}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{title}</title><style>{STYLE}</style><main>{mistune.html(text)}</main>"
    )


async def serve(api: PracticeAPI, port: int, page: dict[str, Any]) -> None:
    with serving(api.answer, port, documentation(page)) as address:
        opening = say(
            "The practice API and its documentation are at {address}\nThe key is {key}\n"
            "Press Ctrl-C to stop it. It then forgets what was sent.",
            address=address,
            key=api.key,
        )
        print(opening, flush=True)
        while True:
            await asyncio.sleep(1)
            if statuses := Counter(entry.reply.status for entry in api.log):
                api.log.clear()
                line = say(
                    "Replies: {replies}. Sent so far: {sent}. Sent twice: {twice}.",
                    replies=", ".join(f"{n} x {status}" for status, n in sorted(statuses.items())),
                    sent=len(api.shop.done),
                    twice=sum(times > 1 for times in api.shop.done.values()),
                )
                print(line, flush=True)
