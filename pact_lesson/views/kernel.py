"""Keeps a control alive when it is moved while a cell is at an `await`.

ipykernel 7.4 handles such a message without saying "idle" afterwards. The browser waits for
that word before it sends the control's next value, so the control would be dead for good.
"""

import sys
import traceback
from typing import Any


def keep_alive(control: Any) -> None:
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
