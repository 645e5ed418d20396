import subprocess
import sys

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from pact_lesson import (
    DeleteUsers,
    InsertRows,
    Limit,
    ProcessFile,
    QuotaExceeded,
    Rate,
    pact,
    pool,
    simulate,
)
from pact_lesson.views import bracket, compare, timeline
from pact_lesson.views.model.parts import Series
from pact_lesson.views.model.style import STYLES
from pact_lesson.views.outlines import steps


def legend(figure):
    styles = {str(style.label): name for name, style in STYLES.items()}
    return [styles[text.get_text()] for text in figure.legends[0].get_texts()]


def shows(figure, status, axes=0):
    """Whether that chart has pixels of that outcome's colour."""
    figure.agg.draw()
    left, bottom, right, top = map(int, figure.axes[axes].bbox.extents)
    pixels = np.asarray(figure.agg.buffer_rgba())[::-1][bottom:top, left:right, :3] / 255
    return (np.abs(pixels - to_rgb(STYLES[status].light)).sum(axis=2) < 0.1).any()


def test_every_outcome_is_told_apart():
    figure = timeline(simulate(pact, DeleteUsers(20, failing=[1]), concurrency=10))
    assert isinstance(figure, Figure)
    assert legend(figure)[:4] == ["succeeded", "failed", "cancelled", "never started"]
    assert all(shows(figure, status) for status in ("succeeded", "failed", "cancelled"))
    assert not shows(figure, "refused")


def test_one_failure_in_a_hundred_thousand_can_be_seen():
    figure = timeline(simulate(pool, InsertRows(failing=[54_321]), concurrency=25, fail_fast=False))
    assert shows(figure, "failed")
    assert shows(figure, "succeeded")


@pytest.mark.parametrize("users", [0, 1, 5])
def test_tiny_and_instant_runs_draw(users):
    run = simulate(pact, DeleteUsers(users, latency=0))
    assert run.headline in timeline(run)._repr_mimebundle_()[0]["text/html"]


def test_a_crowded_load_keeps_its_peak():
    rises = np.array([*np.arange(0, 100, 0.01), *[50.001] * 7])
    load = Series.counting(rises, rises + 0.005)
    assert steps(load, 100)[1].max() == 8


def test_a_spike_far_under_a_pixel_wide_can_be_seen():
    flood = simulate(pact, InsertRows(2000), concurrency=2000, fail_fast=False)
    assert shows(timeline(flood, until=200), "over", axes=-1)


def test_a_still_picture_says_why_the_first_call_was_refused_or_what_is_counted():
    run = simulate(pact, DeleteUsers(12, quota=4), concurrency=5, interval=1, fail_fast=False)
    assert "arrival number 5 since 0.00\xa0s" in timeline(run).texts[-1].get_text()
    assert "At 1.20\xa0s: 0 of 4 accepted" in timeline(run, window_at=1.2).texts[-1].get_text()


def test_an_image_has_two_pixels_for_each_of_the_pages():
    figure = timeline(simulate(pact, DeleteUsers(3)))
    _, metadata = figure._repr_mimebundle_()
    assert figure.agg.get_width_height()[0] == 2 * metadata["image/png"]["width"]


def test_matplotlib_is_loaded_only_for_a_figure_and_the_live_view_stands_in_for_it():
    script = """
import sys
import pact_lesson.exercises
from pact_lesson import pact, simulate
assert "matplotlib" not in sys.modules
sys.modules["matplotlib"] = None
sys.modules["pact_lesson.views.timeline"].display = lambda view: print(type(view).__name__)
simulate(pact)._ipython_display_()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("Live\n")


def test_a_run_that_gave_up_is_never_the_fastest():
    board = compare(
        quitter=simulate(pact, concurrency=100),
        lossy=simulate(pact, concurrency=10, fail_fast=False),
        slow=simulate(pact),
        quick=simulate(pact, concurrency=10, interval=1),
    )
    rows = {line.split()[0]: line for line in board.table.splitlines()}
    assert [name for name in rows if "fastest" in rows[name]] == ["quick"]
    assert "gave up" in rows["quitter"]
    assert rows["lossy"].split()[1:6] == ["-", "40", "of", "100", "60"]
    assert len({axes.get_xlim() for axes in board.figure.axes}) == 1


def test_a_name_stays_text():
    name = r"$\oops{$ <b>"
    bundle, _ = compare({name: simulate(pact)}).figure._repr_mimebundle_()
    assert "&lt;b&gt;" in bundle["text/html"]


def test_what_is_not_a_run_is_refused():
    for wrong in (lambda: timeline(pact), lambda: compare(pact), lambda: compare(a=1)):
        with pytest.raises(TypeError, match="simulate"):
            wrong()


def test_the_bracket_shrinks_and_the_cost_adds_up():
    figure = bracket(Limit(6.5, [(11, False), (6.5, True), (8.75, False)]), 2, 20, [1, 2, 3])
    assert [(b.get_x(), b.get_width()) for b in figure.axes[0].patches] == [
        (2, 18),
        (2, 9),
        (6.5, 4.5),
    ]
    assert "3 probes that cost 6 s" in figure.alt


def test_a_run_that_timed_out_on_every_call_is_not_the_fastest():
    options = {"concurrency": 10, "rate": Rate(10), "fail_fast": False}
    board = compare(simulate(pool, timeout=0.01, **options), simulate(pool, **options))
    _, hasty, patient = board.table.splitlines()
    assert hasty.endswith("100 calls were cancelled")
    assert patient.endswith("fastest")


def test_a_strategy_that_requeues_on_its_own_list_can_be_drawn():
    async def requeue(tasks):
        for task in tasks:
            try:
                await task()
            except QuotaExceeded:
                tasks.append(task)

    assert "retry" in legend(timeline(simulate(requeue, DeleteUsers(30, latency=0.05))))


def test_calls_beyond_the_axis_are_left_out():
    run = simulate(pact, DeleteUsers(1000, failing=[900]), fail_fast=False)
    assert shows(timeline(run), "failed")
    assert not shows(timeline(run, until=5), "failed")


def test_without_matplotlib_timeline_and_bracket_still_show(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    view = timeline(simulate(pact, DeleteUsers(3)), until=9, by="worker", window_at=0.5)
    sent = view.scene["picture"]
    assert (view.by, sent["until"], sent["panels"][0]["band"]["rest"]) == ("worker", 9, 0.5)
    svg = bracket(Limit(6.5, [(11, False), (6.5, True)]), 2, 20, [1, 2], unit="<b>")._repr_html_()
    assert "11 fails" in svg and "6.5 works" in svg and "<b>" not in svg


@pytest.mark.parametrize(("users", "named"), [(6, True), (3, False)])
def test_only_jobs_of_one_size_have_a_fastest(users, named):
    runs = simulate(pact, DeleteUsers(6)), simulate(pact, DeleteUsers(users), concurrency=3)
    assert ("fastest" in compare(runs).table) == named


def test_a_table_of_different_jobs_has_a_neutral_heading_and_lists_what_differs():
    jobs = {"users": DeleteUsers(3), "file": ProcessFile(3), "long": ProcessFile(3, line_length=99)}
    runs = {name: simulate(pact, job) for name, job in jobs.items()}
    assert compare(runs).table.split()[2] == "done"
    assert "\nlong: held 0.3 KB" in compare(runs).table
    assert "held" not in compare(runs["file"], runs["file"]).table
