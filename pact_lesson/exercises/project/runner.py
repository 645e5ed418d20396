"""The program that runs an attendee's script: `python runner.py SCRIPT FILE_FOR_ITS_ERROR`.

It imports nothing of ours, so that the script starts quickly and in a clean interpreter.
"""

import os
import runpy
import signal
import sys
import threading


def described(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"{type(error).__name__}: {error}".partition("\n")[0].removesuffix(": ")


def end_with_the_check(pipe: int) -> None:
    """The check never writes to this pipe. The system closes it however the check ends."""
    os.read(pipe, 1)
    if sys.platform == "win32":
        os.kill(os.getpid(), signal.SIGTERM)
    else:  # with any processes that the script has started
        os.killpg(0, signal.SIGKILL)


def take_children_along() -> None:
    """Windows has no groups of processes, but it ends the members of a job when that is closed."""
    if sys.platform == "win32":
        import ctypes

        windows, handle = ctypes.windll.kernel32, ctypes.c_void_p
        windows.CreateJobObjectW.restype = handle
        job = handle(windows.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * 36)()  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits
        limits[4] = 0x2000  # LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        windows.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        windows.AssignProcessToJobObject(job, handle(-1))  # -1 is this process


def main(script: str, error_file: str) -> None:
    take_children_along()
    threading.Thread(target=end_with_the_check, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Ignored signals are inherited, and a shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv, sys.path[0] = [script], os.getcwd()
    try:
        runpy.run_path(script, run_name="__main__")
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:
        with open(error_file, "w", encoding="utf-8", errors="replace") as file:
            file.write(described(error))
        raise


if __name__ == "__main__":
    main(*sys.argv[1:])
