"""A Run of any program, on the running loop."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import NoReturn, Self

from ...control.arguments import positive, whole
from ...control.replies import is_refusal
from ...control.retry import Errors, error_test
from ...i18n import say
from ..blame import readable
from . import clients
from .recorder import Call, Recorder
from .run import QUOTA, Load, Run
from .wording import DONE


class Recording:
    """Put `with recording.call(label):` around each call, and then look at `recording.run`.

    `refused` says which errors are refusals, if `is_refusal` doesn't know them. With `quota`,
    the lowest chart compares the calls sent in the last `per` seconds with that quota.
    """

    def __init__(
        self, quota: int | None = None, per: float = 1.0, refused: Errors | None = None
    ) -> None:
        self._quota = None if quota is None else whole("quota", quota)
        self._per = positive("per", per)
        self.recorder = Recorder(is_refusal if refused is None else error_test("refused", refused))
        self._labels: list[str] = []
        self._to_retry: defaultdict[Hashable, list[int]] = defaultdict(list)  # rows, by label
        self._loop: asyncio.AbstractEventLoop | None = None
        self._duration: float | None = None
        self._has_a_block = False  # whether `async with` has begun it, and so will end it
        self._is_watching = False
        self._error: BaseException | None = None

    def call(self, label: Hashable) -> "_Block":
        """Record the block as a call. It is a retry if a call with this label has failed."""
        self._check_begun()
        return _Block(self, label)

    def watch(self, client: object) -> Self:
        """Record each request of this httpx or aiohttp client. It needs no `async with`."""
        clients.watch(client, self._request)
        self._is_watching = True
        return self

    def _request(self, label: Hashable) -> AbstractContextManager[object]:
        if self._duration is not None:  # the client is still in use after the recording's block
            return nullcontext()
        if self._loop is None:
            self._begin()
        return self.call(label)

    @property
    def run(self) -> Run:
        """What has been recorded so far, also after an error or a cancellation."""
        recorder, loop = self.recorder, self._check_begun()
        spans, failure = recorder.spans(), recorder.first_failure
        now = loop.time() - recorder.origin
        if not self._has_a_block:
            now = max(span.end for span in spans)
        sent = [span.start for span in spans]
        remark = say("first failure {error}", error=failure)
        return Run(
            name=str(say("recording")),
            total=len(self._labels),
            spans=spans,
            details=recorder.details(),
            slots=recorder.slots(),
            estimates=tuple(recorder.estimates),
            labels=tuple(self._labels),
            duration=now if self._duration is None else self._duration,
            results=None,
            error=self._error,
            done=len(recorder.succeeded),
            wording=DONE,
            load=Load.of_calls(sent, self._quota, self._per, limit_label=QUOTA)
            if self._quota
            else Load.of_spans(spans),
            remarks=(remark,) if failure and self._error is None else (),
        )

    async def __aenter__(self) -> Self:
        if self._loop:
            raise RuntimeError("A Recording is used once. Make a new one for the next program.")
        self._begin()
        self._has_a_block = True
        self._stop_watching = self.recorder.watch_rates()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._duration, self._error = self.recorder.now(), error
        self._stop_watching()

    def __enter__(self) -> NoReturn:
        raise TypeError("A Recording needs `async with`: `async with Recording() as recording:`")

    __exit__ = __enter__

    def _begin(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.recorder.origin = self._loop.time()

    def _check_begun(self) -> asyncio.AbstractEventLoop:
        if self._loop is None and self._is_watching:
            raise RuntimeError("The client that this Recording watches has sent no request yet.")
        if self._loop is None:
            raise RuntimeError("Start it first: `async with Recording() as recording:`")
        return self._loop


class _Block:
    """One call, in a new row or in the row of a failed call with the same label."""

    def __init__(self, recording: Recording, label: Hashable) -> None:
        self._recording, self._label = recording, label

    def __enter__(self) -> Call:
        labels, failed = self._recording._labels, self._recording._to_retry.get(self._label)
        self._row = failed.pop(0) if failed else len(labels)
        if self._row == len(labels):
            labels.append(readable(str(self._label)))
        self._call = self._recording.recorder.call(self._row)
        return self._call.__enter__()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._call.__exit__(kind, error, traceback)
        if error is not None:
            self._recording._to_retry[self._label].append(self._row)

    __aenter__ = __aexit__ = Call.__aenter__
