"""A Run of any program, on the running loop."""

import asyncio
from collections.abc import Hashable
from typing import Self

from ...control.arguments import positive, whole
from ...control.retry import Errors, error_test
from .recorder import Call, Recorder
from .run import Load, Run


class Recording:
    """Put `with recording.call(label):` around each call, and then look at `recording.run`.

    `refused` says which errors are refusals, as `on` does in Retry. With `quota`, the lowest
    chart shows the calls sent in the last `per` seconds against it.
    """

    def __init__(
        self, quota: int | None = None, per: float = 1.0, refused: Errors | None = None
    ) -> None:
        self._quota = None if quota is None else whole("quota", quota)
        self._per = positive("per", per)
        self.recorder = Recorder() if refused is None else Recorder(error_test("refused", refused))
        self._rows: dict[Hashable, int] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._duration: float | None = None
        self._error: BaseException | None = None

    def call(self, label: Hashable) -> Call:
        """Each label has a row, so the same label again is a retry."""
        self._check_begun()
        return self.recorder.call(self._rows.setdefault(label, len(self._rows)))

    @property
    def run(self) -> Run:
        """What has been recorded so far, also after an error or a cancellation."""
        recorder, loop = self.recorder, self._check_begun()
        spans, failure = recorder.spans(), recorder.first_failure
        sent = [span.start for span in spans]
        return Run(
            name="recording",
            total=len(self._rows),
            spans=spans,
            details=recorder.details(),
            slots=recorder.slots(),
            estimates=tuple(recorder.estimates),
            labels=tuple(map(str, self._rows)),
            duration=loop.time() - recorder.origin if self._duration is None else self._duration,
            results=None,
            error=self._error,
            done=len(recorder.succeeded),
            verb="done",
            load=Load.of_calls(sent, self._quota, self._per, limit_label="quota")
            if self._quota
            else Load.of_spans(spans),
            remarks=(f"first failure {failure}",) if failure and self._error is None else (),
        )

    async def __aenter__(self) -> Self:
        if self._loop:
            raise RuntimeError("A Recording is used once. Make a new one for the next program.")
        self._loop = asyncio.get_running_loop()
        self.recorder.origin = self._loop.time()
        self._stop_watching = self.recorder.watch_rates()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._duration, self._error = self.recorder.now(), error
        self._stop_watching()

    def _check_begun(self) -> asyncio.AbstractEventLoop:
        if self._loop is None:
            raise RuntimeError("Start it first: `async with Recording() as recording:`")
        return self._loop
