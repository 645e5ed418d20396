"""Keeps an endless loop's printing from freezing the page."""

import sys
import threading
from typing import Any

from ..errors import Endless
from .tracing import Listener

LINES, CHARACTERS = 30, 5000  # shown at once. The rest is shown when the code has ended


class _BufferedStream:
    """Stands in for `sys.stdout` or `sys.stderr`."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream
        self.held: list[str] = []
        self._lines = self._characters = 0
        self._thread: int | None = threading.get_ident()
        self._tracer = sys.gettrace()

    def write(self, text: str) -> int:
        # A debugger that has just started must be able to show its prompt.
        debugging = sys.gettrace() is not self._tracer and not isinstance(sys.gettrace(), Listener)
        if threading.get_ident() == self._thread and not debugging:
            if self._lines >= LINES or self._characters >= CHARACTERS:
                self.held.append(text)
                return len(text)
            self._lines += text.count("\n")
            self._characters += len(text)
        self.stream.write(text)
        return len(text)

    def release(self, whole: bool) -> None:
        self._thread, text, self.held = None, "".join(self.held), []
        if text:
            lines = text.count("\n")
            self.stream.write(text if whole else f"({lines:,} more lines are not shown.)\n")

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


class OutputLimiter:
    """Holds back output past the first lines until exit. Drops it after Endless or Ctrl-C."""

    def __enter__(self) -> None:
        self._streams = {name: _BufferedStream(getattr(sys, name)) for name in ("stdout", "stderr")}
        vars(sys).update(self._streams)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        for name, held in self._streams.items():
            if getattr(sys, name) is held:
                setattr(sys, name, held.stream)
            held.release(whole=not isinstance(error, Endless | KeyboardInterrupt))
