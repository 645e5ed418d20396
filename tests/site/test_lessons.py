"""Each notebook gives in the browser what it gives on the desktop."""

import configparser
import re

import pytest
from helpers import NOTEBOOKS, ROOT, cells

from pact_lesson.course.files import Course

pytestmark = pytest.mark.site

NAMES = [path.name for path in NOTEBOOKS if cells(path.name)]
MASKS = configparser.ConfigParser(interpolation=None)
MASKS.read(ROOT / "tests/nbval.cfg")
WIDGET = "application/vnd.jupyter.widget-view+json"


def is_picture(output):
    data = output.get("data", {})
    return WIDGET in data or "image/png" in data or "<svg" in "".join(data.get("text/html", ""))


def is_figure(output):
    return is_picture(output) and "".join(output["data"]["text/plain"]).startswith("<")


def text_of(outputs, with_pictures):
    text = ""
    for output in outputs:
        if output["output_type"] == "error":
            text += "\n".join(output["traceback"])
        elif with_pictures or not is_picture(output):
            text += "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
    for name in MASKS.sections():
        text = re.sub(MASKS[name]["regex"], MASKS[name]["replace"], text)
    return text


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_gives_the_desktops_text_and_paints_its_pictures(lite, name):
    saved = Course().notebook(name)["cells"]
    lite.open(name)
    lite.run_all()
    different = []
    for index, (desktop, here) in enumerate(zip(saved, lite.cells(), strict=True)):
        if "needs-sockets" in desktop["metadata"].get("tags", []):
            texts = ("".join(output.get("text", "")).strip() for output in desktop["outputs"])
            assert here["cell_type"] == "markdown"
            assert all(text in here["source"] for text in texts)
            continue
        assert here["source"] == "".join(desktop["source"])
        if here["cell_type"] != "code":
            continue
        assert desktop["execution_count"], f"{name} has no saved outputs to compare with"
        assert here["execution_count"], different
        assert all(output["output_type"] != "error" for output in here["outputs"]), here["outputs"]
        # A live view that stands in for a figure has other alt text.
        figures = any(map(is_figure, desktop["outputs"]))
        expected, got = (text_of(cell["outputs"], not figures) for cell in (desktop, here))
        if got != expected and "nbval-ignore-output" not in desktop["metadata"].get("tags", []):
            different.append((here["source"], expected, got))
        pictures = sum(map(is_picture, here["outputs"]))
        assert pictures >= sum(map(is_picture, desktop["outputs"])), here["source"]
        if pictures:
            lite.reveal(index).locator(
                "[role=img][aria-label], .pact-steps, .widget-upload"
            ).first.wait_for()
    assert not different, different
