"""Running a script inside this process, on the virtual clock, for where there are no processes."""

import asyncio
import io
import os
import runpy
import sys
import time
import traceback
import warnings
from collections.abc import Coroutine
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

import httpx2

from ...practice import PracticeAPI
from ...practice.transport import ADDRESS, InProcessTransport
from ...simulation.clock.loop import VirtualLoop
from ...simulation.clock.session import run_virtual
from .runner import described
from .watching import How, Pace, ScriptExit, Stop, environment_for, watch


class _TooSlow(BaseException):
    """Not an Exception, so that the script's `except Exception` lets it by."""


async def run(
    script: Path, home: Path, api: PracticeAPI, pace: Pace, stops: tuple[Stop, ...]
) -> list[ScriptExit]:
    """Like `as_a_process.run`, without stops. Only `httpx2.AsyncClient` reaches the API."""
    assert not stops
    clock = 0.0

    async def watched(work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        nonlocal clock
        await asyncio.sleep(clock)  # a second asyncio.run goes on from where the first ended
        task = asyncio.create_task(work)
        await watch(api, task.done, pace, None)
        clock = asyncio.get_running_loop().time()
        if not task.done():
            raise _TooSlow
        return task

    def run_main(work: Coroutine[Any, Any, Any], **_: object) -> Any:
        return run_virtual(watched(work)).result()

    how: How = "finished"
    error = ""
    printed, answer = io.StringIO(), InProcessTransport(api.answer).handle_async_request
    with (
        chdir(script.parent),
        patch.dict(os.environ, environment_for(api, ADDRESS), clear=True),
        # A right script may use these too. No signal ever comes, and all its clocks are virtual.
        patch.multiple(VirtualLoop, add_signal_handler=_ignore, remove_signal_handler=_ignore),
        patch.object(time, "perf_counter", lambda: time.monotonic()),
        patch.multiple(sys, argv=[script.name], path=[str(home), *sys.path]),
        patch.object(asyncio, "run", run_main),
        patch.object(httpx2.AsyncHTTPTransport, "handle_async_request", staticmethod(answer)),
        patch.object(httpx2.HTTPTransport, "handle_request", _refuse_to_block),
        warnings.catch_warnings(action="default", category=RuntimeWarning),
        patch.object(warnings, "showwarning", lambda message, *_: print(message)),
        redirect_stdout(printed),
        redirect_stderr(printed),
    ):
        try:
            runpy.run_path(script.name, run_name="__main__")
        except _TooSlow:
            how = "too slow"
        except SystemExit as stop:
            how = "failed" if stop.code else "finished"
        except Exception as exception:
            how, error = "failed", described(exception)
            traceback.print_exc()
        finally:
            _forget_modules_in(home)
    return [ScriptExit(how, len(api.log), printed.getvalue(), error)]


def _forget_modules_in(folder: Path) -> None:
    """So that the next check reads the script's helper files afresh, as a new process would."""
    for name, module in list(sys.modules.items()):
        if Path(getattr(module, "__file__", None) or "/").parent == folder:
            del sys.modules[name]


def _ignore(*_: object) -> None:
    pass


def _refuse_to_block(*_: object) -> NoReturn:
    raise RuntimeError("In a browser, only httpx2.AsyncClient can reach the practice API.")
