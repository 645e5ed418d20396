"""Two things that go wrong in ipykernel 7.4 while a cell is at an `await`."""

import sys
import traceback
from typing import Any

from IPython.core.getipython import get_ipython

BEAT = 0.25  # seconds


def wake_the_loop_for_stop() -> None:
    """The kernel notes Stop without waking its event loop, so wake that loop now and then."""
    if loop := getattr(getattr(get_ipython(), "kernel", None), "io_loop", None):
        loop.call_later(BEAT, wake_the_loop_for_stop)


def send_idle_after_messages(control: Any) -> None:
    """The kernel handles a control's message without saying "idle" afterwards.

    The browser waits for that word before it sends the next value, so the control would be dead.
    """

    def handle(message: dict[str, Any]) -> None:
        try:
            control._handle_msg(message)
        finally:
            if kernel := _handling_silently():
                status = kernel.iopub_socket, "status"
                kernel.session.send(*status, {"execution_state": "idle"}, parent=message)
                if kernel._main_asyncio_lock.locked():  # the cell is still running
                    kernel.session.send(*status, {"execution_state": "busy"})

    control.comm.on_msg(handle)


def _handling_silently() -> Any:
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name == "dispatch_shell":
            return frame.f_locals["self"] if frame.f_locals.get("concurrent") else None
    return None
