"""The live view in real JupyterLab: sliders against `interact`, replay against an empty page."""

import tempfile
from pathlib import Path
from statistics import mean, median

from lab import WINDOW, Lab, jupyterlab

SETUP = """
import matplotlib.pyplot as plt
from ipywidgets import interact
from pact_lesson import DeleteUsers, pact, simulate
from pact_lesson.views import explore, live
from pact_lesson.views.model.parts import Series
from pact_lesson.views.outlines import steps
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
    bottom.plot(*steps(Series.counting(run.load.rises, run.load.falls), run.end))
    plt.show()
"""
# Timed in the page: from the key's event to the load of a new image, or a new painting's label.
STOPWATCH = """() => { window.timed = new Promise(resolve => {
    let pressed;
    const done = () => pressed && resolve(performance.now() - pressed);
    const once = {capture: true, once: true};
    document.addEventListener("keydown", e => { pressed = e.timeStamp }, once);
    document.addEventListener("load", e => e.target.tagName === "IMG" && done(), true);
    const stage = document.querySelector(".pact-stage");
    if (stage) new MutationObserver(done).observe(stage, {attributeFilter: ["aria-label"]});
})}"""
FRAME_RATE = """async () => {
    let frames = 0;
    const began = await new Promise(requestAnimationFrame);
    while (await new Promise(requestAnimationFrame) - began < 5000) frames++;
    return frames / 5;
}"""


def open_slider(lab, name, users, source):
    lab.new(f"{name}-{users}.ipynb", SETUP.format(users=users), source)
    lab.run_all()
    lab.page.locator(".jp-OutputArea img, .pact-stage[role=img]").wait_for()
    lab.page.locator(".noUi-handle").first.focus()


def press(lab, key):
    lab.page.evaluate(STOPWATCH)
    lab.page.keyboard.press(key)
    time = lab.page.evaluate("() => window.timed")
    lab.wait_until_idle()
    lab.page.wait_for_timeout(300)
    return time


def presses(lab, users, keys):
    """In turns, so that a busy moment of the machine falls on both."""
    other = Lab(lab.page.context.browser.new_page(viewport=WINDOW), lab.folder, lab.server)
    open_slider(other, "usual", users, USUAL)
    open_slider(lab, "ours", users, "explore(pact, api)")
    times = [(press(other, key), press(lab, key)) for key in keys]
    other.page.context.close()
    return zip(*times, strict=True)


def open_live(lab, users):
    source = "live(simulate(pact, api, concurrency=11, interval=1, fail_fast=False))"
    lab.new(f"live-{users}.ipynb", SETUP.format(users=users), source)
    lab.run_all()
    lab.showing(f"of {users:,}").focus()


def replay_and_zoom(lab):
    lab.page.goto("about:blank")
    empty = lab.page.evaluate(FRAME_RATE)
    open_live(lab, 10_000)
    lab.page.keyboard.press("Space")
    lab.page.wait_for_timeout(6000)  # the second half has the most to draw
    playing = lab.page.evaluate(FRAME_RATE)
    assert lab.page.locator(".pact-headline").inner_text().startswith("At ")
    print(
        f"  Replay of 10,000: {playing:.1f} frames a second, {playing / empty:.2f} x an empty page"
    )
    yield "replay at 0.9 x an empty page", playing >= 0.9 * empty

    open_live(lab, 100_000)
    whole = lab.pixels()
    for _ in range(11):
        lab.page.keyboard.press("+")
    yield "100,000 tasks open and zoom", lab.pixels() != whole


def measure():
    print("\nKey press to new picture, ms (concurrency up from 10, then back)")
    with tempfile.TemporaryDirectory() as home, jupyterlab(Path(home)) as lab:
        for users, steps, target in ((100, 15, 0.25), (10_000, 4, 0.05)):
            keys = ["ArrowRight"] * steps + ["ArrowLeft"] * steps
            usual, ours = presses(lab, users, keys)
            for average in (median, mean):
                ratio = average(ours) / average(usual)
                print(
                    f"  {users:>6,} tasks, {average.__name__:6}  explore {average(ours):5.0f}  "
                    f"interact {average(usual):5.0f}  {ratio:.3f} x"
                )
                yield f"sliders, {users:,} tasks, {average.__name__}", ratio <= target
        yield from replay_and_zoom(lab)
