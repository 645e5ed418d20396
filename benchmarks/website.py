"""The static site's size, and its time to a first result against a local JupyterLab's."""

import tempfile
import time
from pathlib import Path
from statistics import median

from lab import jupyterlab
from lite import Lite, served

from pact_lesson.course.files import Course
from pact_lesson.site.build import build_site

ROUNDS = 3


def first_result(attendee):
    """Seconds from opening the start page to its first picture."""
    started = time.perf_counter()
    attendee.open("start.ipynb")
    attendee.select(1)
    attendee.command("notebook:run-cell")
    attendee.showing("5 of 15")
    return time.perf_counter() - started


def first_slider(attendee):
    """Seconds from opening the first page until its slider has changed the picture."""
    started = time.perf_counter()
    attendee.page.goto(attendee.url)
    attendee.page.get_by_role("slider", name="interval").fill("1")
    attendee.showing("15 of 15")
    return time.perf_counter() - started


def measure():
    local, site, first = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        size = build_site(folder := Path(scratch, "site"), Course(), lambda _: None) / 1e6
        for number in range(ROUNDS):
            with jupyterlab(Path(scratch, str(number))) as lab, served(folder) as url:
                local.append(first_result(lab))
                lab.page.goto("about:blank")
                site.append(first_result(Lite(lab.page.context.browser, url)))
                first.append(first_slider(Lite(lab.page.context.browser, url)))
    print(f"\nThe site: {size:.1f} MB. Seconds to a first result")
    for name, times in (("local JupyterLab", local), ("the site", site), ("the first page", first)):
        print(f"  {name:17} median {median(times):.2f}, from {min(times):.2f} to {max(times):.2f}")
    print(f"  {median(site) / median(local):.1f} x")
    yield "the site is at most 60 MB", size <= 60
    yield "the first page takes at most a tenth of that time", median(first) <= median(site) / 10
