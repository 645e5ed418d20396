"""Key press to new picture, in real JupyterLab: `explore` against `interact` with pyplot."""

import tempfile
from pathlib import Path
from statistics import mean, median

from lab import jupyterlab

SETUP = """
import matplotlib.pyplot as plt
from ipywidgets import interact
from pact_lesson import DeleteUsers, pact, simulate
from pact_lesson.views import explore
from pact_lesson.views.shapes import steps
api = DeleteUsers({users})
"""
USUAL = """
@interact(concurrency=(1, 50))
def draw(concurrency=10):
    run = simulate(pact, api, concurrency=concurrency, interval=1, fail_fast=False)
    figure, (top, bottom) = plt.subplots(2, figsize=(10, 5.6), dpi=90, sharex=True)
    top.barh(
        [s.task for s in run.spans],
        [s.end - s.start for s in run.spans],
        left=[s.start for s in run.spans],
        color=["C0" if s.status == "succeeded" else "C1" for s in run.spans],
    )
    top.set_title(run.headline)
    bottom.plot(*steps(run.load, run.end))
    plt.show()
"""
# Timed in the page: from the key's event to the load of a new image.
STOPWATCH = """() => { window.timed = new Promise(resolve => {
    let pressed;
    const once = {capture: true, once: true};
    document.addEventListener("keydown", e => { pressed = e.timeStamp }, once);
    document.addEventListener("load", function loaded(e) {
        if (e.target.tagName !== "IMG" || !pressed) return;
        document.removeEventListener("load", loaded, true);
        resolve(performance.now() - pressed);
    }, true);
})}"""


def presses(lab, name, users, source, keys):
    lab.new(f"{name}-{users}.ipynb", SETUP.format(users=users), source)
    lab.run_all()
    lab.page.locator(".jp-OutputArea img").wait_for()
    lab.page.locator(".noUi-handle").first.focus()
    times = []
    for key in keys:
        lab.page.wait_for_timeout(300)
        lab.wait_until_idle()
        lab.page.evaluate(STOPWATCH)
        lab.page.keyboard.press(key)
        times.append(lab.page.evaluate("() => window.timed"))
    return times


def measure():
    print("\nKey press to new picture, ms (concurrency up from 10, then back)")
    with tempfile.TemporaryDirectory() as home, jupyterlab(Path(home)) as lab:
        for users, steps, target in ((100, 15, 0.4), (10_000, 4, 0.1)):
            keys = ["ArrowRight"] * steps + ["ArrowLeft"] * steps
            usual = presses(lab, "usual", users, USUAL, keys)
            ours = presses(lab, "ours", users, "explore(pact, api)", keys)
            for average in (median, mean):
                ratio = average(ours) / average(usual)
                print(
                    f"  {users:>6,} tasks, {average.__name__:6}  explore {average(ours):5.0f}  "
                    f"interact {average(usual):5.0f}  {ratio:.2f} x"
                )
                yield f"sliders, {users:,} tasks, {average.__name__}", ratio <= target
