"""Two things that go wrong in ipykernel 7.4 while a cell is at an `await`.

Both workarounds read private names. If a later version lacks one, its workaround does nothing.
"""

import sys
import traceback
from contextlib import suppress
from typing import Any

from IPython.core.getipython import get_ipython

WAKE_EVERY = 0.25  # seconds


def wake_the_loop_for_stop() -> None:
    """The kernel notes Stop without waking its event loop, so wake that loop now and then."""
    shell: Any = get_ipython()
    with suppress(AttributeError):  # also when there is no kernel at all
        shell.kernel.io_loop.call_later(WAKE_EVERY, wake_the_loop_for_stop)


def send_idle_after_messages(control: Any) -> None:
    """The kernel handles a control's message without saying "idle" afterwards.

    The browser sends the next value only after "idle", so the control would be dead.
    """

    def handle(message: dict[str, Any]) -> None:
        try:
            usual(message)
        finally:
            with suppress(AttributeError, KeyError):
                _send_idle(message)

    with suppress(AttributeError):
        usual = control._handle_msg
        control.comm.on_msg(handle)


def _send_idle(message: dict[str, Any]) -> None:
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name == "dispatch_shell" and frame.f_locals["concurrent"]:
            kernel = frame.f_locals["self"]
            is_cell_running = kernel._main_asyncio_lock.locked()
            status = kernel.iopub_socket, "status"
            kernel.session.send(*status, {"execution_state": "idle"}, parent=message)
            if is_cell_running:
                kernel.session.send(*status, {"execution_state": "busy"})
            return
