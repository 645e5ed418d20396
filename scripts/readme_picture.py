"""Film the live view in JupyterLab, for the README."""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from lab import jupyterlab  # noqa: E402

SOURCE = """
from pact_lesson import *
from pact_lesson.views import live
api = DeleteUsers(15, quota=5, latency=(0.2, 0.4))
live({
    "Five at a time, with no pause": simulate(pact, api, concurrency=5, fail_fast=False),
    "Five, and then a pause of a second": simulate(pact, api, concurrency=5, interval=1),
}, show_service=True)"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, jupyterlab(Path(home)) as lab:
        lab.new("film.ipynb", SOURCE)
        lab.run_all()
        lab.showing("Five at a time, with no pause")
        frames = []
        for position in (1000, *range(0, 1000, 12)):
            lab.page.get_by_label("Replay").fill(str(position))
            lab.page.get_by_label("Replay").blur()
            lab.pixels()
            shot = Image.open(io.BytesIO(lab.page.locator(".pact-live").screenshot()))
            frames.append(shot.convert("RGB").quantize(64, Image.Quantize.FASTOCTREE))
    first, *rest = frames
    times = [4000] + [110] * len(rest)
    first.save(ROOT / "docs/live.gif", save_all=True, append_images=rest, duration=times, loop=0)
