"""Which lines of the user's own code an error went through."""

import os
import traceback

# The folder of `pact_control`, or of all `pact_lesson` if this is the workshop's copy.
_OURS = os.path.dirname(os.path.dirname(__file__) if "." in __package__ else __file__) + os.sep
_PYTHON = (os.path.dirname(traceback.__file__) + os.sep, "<frozen")


def own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """The traceback without the frames of Python, of this library and of installed packages.

    The user's program may be installed too, so those frames stay if there are no others.
    """
    own: list[traceback.FrameSummary] = []
    installed: list[traceback.FrameSummary] = []
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename.startswith(_OURS):
            continue
        if "site-packages" in frame.filename or "dist-packages" in frame.filename:
            installed.append(frame)
        elif not frame.filename.startswith(_PYTHON):
            own.append(frame)
    return own or installed
