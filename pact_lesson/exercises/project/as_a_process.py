"""Running a script as a real process, against a real server on loopback."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from ...practice import PracticeAPI
from ...practice.web import serving
from .watching import LOOK_EVERY, How, Pace, ScriptExit, Stop, environment_for, watch

OUTAGE = 0.6  # seconds, around the moment of a kill
LAST_BYTES = 8000  # of what the script printed
RUNNER = Path(__file__).with_name("runner.py")


async def run(
    script: Path, home: Path, api: PracticeAPI, pace: Pace, stops: tuple[Stop, ...]
) -> list[ScriptExit]:
    """Run the script until each of the stops, and then to its end. Its modules are in `home`."""
    endings = []
    with serving(api.answer) as address:
        api.recorder.origin = asyncio.get_running_loop().time()
        environment = environment_for(api, address) | {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(home), os.getenv("PYTHONPATH")])),
            "PYTHONIOENCODING": "utf-8",
        }
        for stop in (*stops, None):
            endings.append(await _once(script, environment, api, pace, stop))
            if endings[-1].how != "stopped":
                break
            await asyncio.sleep(1)  # so that the calls of one run don't count against the next
    return endings


async def _once(
    script: Path, environment: dict[str, str], api: PracticeAPI, pace: Pace, stop: Stop | None
) -> ScriptExit:
    error_file = script.with_name(".error of the script")
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            # Unbuffered, so that what it printed comes before its error, and not after it.
            [sys.executable, "-u", RUNNER, script.name, error_file],
            cwd=script.parent,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as process,
    ):
        try:
            how = await watch(api, lambda: process.poll() is not None, pace, stop)
            if how == "stopped" and stop and stop.gently and sys.platform != "win32":
                how = await _interrupt(process, api, pace)
            elif how == "stopped":
                # Some orders are then begun and not shipped, so the next run must not skip them.
                api.go_down(OUTAGE)
                await asyncio.sleep(OUTAGE / 2)
        finally:
            _kill(process)
        output.seek(max(0, output.seek(0, os.SEEK_END) - LAST_BYTES))
        printed = output.read().decode(errors="replace")
    how = how or ("failed" if process.returncode else "finished")
    error = error_file.read_text("utf-8") if how == "failed" and error_file.exists() else ""
    error_file.unlink(missing_ok=True)
    return ScriptExit(how, len(api.log), printed, error)


async def _interrupt(process: subprocess.Popen[bytes], api: PracticeAPI, pace: Pace) -> How:
    """Press Ctrl-C. The script may finish its open calls, but it must not go on with the job."""
    process.send_signal(signal.SIGINT)
    too_far = Stop(len(api.shop.done) + api.quota * 2, gently=False)
    try:
        async with asyncio.timeout(LOOK_EVERY):
            how = await watch(api, lambda: process.poll() is not None, pace, too_far)
    except TimeoutError:
        return "ignored Ctrl-C"
    return "ignored Ctrl-C" if how else "stopped"


def _kill(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:  # with any processes that the script has started
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
