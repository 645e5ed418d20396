"""In a browser, Python runs in a worker. `js/python.js` keeps its notes and reads its files."""

import asyncio
import json
import os
import secrets
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from ..course import outbox, store

COURSE = Path(__file__).with_name("course")  # the build puts the outline and helper files here
_answers: dict[str, asyncio.Future[Any]] = {}
_notes: dict[str, str] = {}  # the page sends each change, also those of other kernels


class BrowserStore(store.AttendeeStore):
    def write(self, name: str, text: str) -> None:
        _notes[name] = text
        _tell("write", name, text)

    def remove(self, name: str) -> None:
        _notes.pop(name, None)
        _tell("remove", name)

    def peek(self, name: str) -> str | None:
        return _notes.get(name)

    async def read(self) -> dict[str, str]:
        return await _ask("read") or {}

    async def fetch(self, path: Path) -> Path:
        copy = Path(tempfile.mkdtemp(), path.name)
        if (text := await _ask("file", path.as_posix())) is not None:
            copy.write_text(text, "utf-8")
        return copy


def install() -> None:
    import pyodide_js
    from js import location

    store.replacement = BrowserStore(COURSE)
    outbox.own_address = location.origin
    if not Path.cwd().is_relative_to("/drive"):  # where Python sees the list of files, if it can
        shutil.copytree(COURSE, Path.cwd(), dirs_exist_ok=True)
    # Pyodide goes on after a failed download. The page waits for this word.
    if set(os.environ["PACT_LESSON_PACKAGES"].split()) <= set(dir(pyodide_js.loadedPackages)):
        _tell("started")


@cache
def _channel() -> Any:
    from js import BroadcastChannel

    channel = BroadcastChannel.new("pact-lesson")
    channel.onmessage = _hear
    return channel


def _hear(event: Any) -> None:
    message = json.loads(event.data)
    if message.get("site") and _own_url().startswith(message["site"]):
        _notes.clear()
        _notes.update(message["notes"])
    if (waiting := _answers.pop(message["id"], None)) and not waiting.done():
        waiting.set_result(message.get("answer"))


def _own_url() -> str:
    from js import location

    return str(location.href)


def _tell(service: str, *given: str) -> str:
    question = secrets.token_hex(8)
    message = {"id": question, "from": _own_url(), "service": service, "given": given}
    _channel().postMessage(json.dumps(message))
    return question


async def _ask(service: str, *given: str) -> Any:
    answer = _answers[_tell(service, *given)] = asyncio.get_running_loop().create_future()
    return await answer
