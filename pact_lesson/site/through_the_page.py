"""In a browser, Python runs in a worker. `page.js` keeps its notes, and reads its files for it."""

import asyncio
import json
import secrets
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from .. import progress

_answers: dict[str, asyncio.Future[Any]] = {}


class PageNotes(progress.Notes):
    def write(self, name: str, text: str) -> None:
        _tell("write", name, text)

    async def read(self) -> dict[str, str]:
        return await _ask("read") or {}

    async def fetch(self, path: Path) -> Path:
        copy = Path(tempfile.mkdtemp(), path.name)
        if (text := await _ask("file", path.as_posix())) is not None:
            copy.write_text(text, "utf-8")
        return copy


def install() -> None:
    progress.kept_elsewhere = PageNotes(Path(__file__).parent)  # the build puts the outline here


@cache
def _channel() -> Any:
    from js import BroadcastChannel

    channel = BroadcastChannel.new("pact-lesson")
    channel.onmessage = _hear
    return channel


def _hear(event: Any) -> None:
    message = json.loads(event.data)
    if (waiting := _answers.pop(message["id"], None)) and not waiting.done():
        waiting.set_result(message.get("answer"))


def _tell(service: str, *given: str) -> str:
    from js import location

    question = secrets.token_hex(8)
    message = {"id": question, "from": location.href, "service": service, "given": given}
    _channel().postMessage(json.dumps(message))
    return question


async def _ask(service: str, *given: str) -> Any:
    answer = _answers[_tell(service, *given)] = asyncio.get_running_loop().create_future()
    return await answer
