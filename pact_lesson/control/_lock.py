"""Keeps a second job off a file. The system frees the lock if the process is killed."""

import logging
import sys
from contextlib import suppress
from io import FileIO

log = logging.getLogger(__package__)

if sys.platform == "win32":
    import msvcrt

    # Windows refuses to read a locked byte, so lock one that is far past the end of any file.
    LOCKED_BYTE = 2**40

    def _set_lock(file: FileIO, is_on: bool) -> None:
        file.seek(LOCKED_BYTE)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK if is_on else msvcrt.LK_UNLCK, 1)

elif sys.platform == "emscripten":

    def _set_lock(file: FileIO, is_on: bool) -> None:
        """A browser has no locks, and only one process."""

else:
    import fcntl

    def _set_lock(file: FileIO, is_on: bool) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_on else fcntl.LOCK_UN)


def lock(file: FileIO) -> bool:
    """False if another job has the file."""
    try:
        _set_lock(file, True)
    except (BlockingIOError, PermissionError):
        return False
    except OSError as error:
        # Some network drives have no locks. A job still stops when another writes to its file.
        log.info("%s can't be locked: %s", file.name, error)
    return True


def unlock(file: FileIO) -> None:
    """Windows may keep the lock of a closed file for a while, and refuse a quick second run."""
    with suppress(OSError):  # there was no lock
        _set_lock(file, False)
