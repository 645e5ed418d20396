"""An instructor's scenario, written as instructors write them."""

import asyncio
import enum
import warnings
from dataclasses import dataclass
from functools import partial

import pytest

from pact_lesson import DeleteUsers, Rate, Recording, Scenario, pact, run_virtual, series, simulate
from pact_lesson.exercises import check, exercise
from pact_lesson.views import console, explore, live, timeline
from pact_lesson.views.model.picture import picture
from pact_lesson.views.stories import ROWS
from pact_lesson.views.talk import PRESETS

Plan = enum.Enum("Plan", "FREE PAID")
KEYS = {"from 1": range(1, 25), "ids": range(900, 876, -1), "names": [f"p{n}" for n in range(24)]}


@dataclass(frozen=True)
class Pages(Scenario):
    keys: str = "from 1"
    quota: object = 30
    per: float = 1
    failing: object = ()
    transit: object = 0
    latency: object = 0.1
    plan: object = None

    async def get(self, key):
        with self.recorder.call(key):
            await asyncio.sleep(0.1)

    def tasks(self):
        return [partial(self.get, key) for key in KEYS[self.keys]]


@pytest.mark.parametrize("keys", KEYS)
def test_calls_may_be_known_by_any_key(keys):
    async def twice(tasks):
        return [[await task(), await task()][0] for task in tasks]

    async def skips_one(tasks):
        return [None, *await series(tasks[1:])]

    run = simulate(series, Pages(keys))
    assert (run.complete, run.never_started, run.retries) == (True, 0, 0)
    assert live(run).runs and timeline(run)
    own = exercise(series, Pages(keys))
    assert check(own, twice).cause == "repeated task"
    assert f"task {KEYS[keys][0]}." in check(own, skips_one).message


@pytest.mark.parametrize(
    "setting",
    [
        {"plan": Plan.FREE},
        {"plan": len},
        {"quota": None},
        {"failing": 0.1},
        {"transit": (0, 1)},
        {"latency": [0, 1]},
    ],
    ids=str,
)
def test_any_setting_gets_a_picture(setting):
    widget = console(Pages(**setting))
    widget.controls["concurrency"].value = 3
    assert len(widget.runs) == 2
    assert explore(pact, Pages(**setting), **setting).runs


def test_the_interval_reaches_the_period():
    for widget in (console(Pages(per=60)), explore(pact, Pages(per=60))):
        assert widget.controls["interval"].max >= 60


def test_two_of_one_class_are_both_offered_and_all_the_failures_fail():
    widget = console(DeleteUsers(24, quota=50), DeleteUsers(9))
    widget.controls["failures"].value = 10
    assert widget.runs[0].failed == 10
    widget.story.index = 1
    assert widget.runs[0].total == 9


def test_another_storys_ending_is_hidden_too():
    widget = console()
    widget.hide.value = True
    before = widget.view.scene["veil"]
    widget.story.value = ROWS
    assert 0 < before != widget.view.scene["veil"]


@pytest.mark.parametrize("preset", PRESETS)
def test_in_full_screen_a_preset_has_few_rows_its_question_and_the_same_point(preset):
    widget = console()
    widget.presets[preset].click()
    usual = widget.runs
    widget.view.full_screen = True
    assert widget.view.scene["question"] == str(PRESETS[preset].question)
    assert all(panel["service"]["tasks"] <= 50 for panel in widget.view.scene["picture"]["panels"])

    def point(runs):
        return [run.complete for run in runs], runs[0].duration < runs[1].duration

    assert point(widget.runs) == point(usual)
    widget.view.full_screen = False
    assert widget.runs == usual


def recorded(*labels, rates=0):
    async def main():
        async with Recording() as recording:
            for rate in [Rate(n + 1) for n in range(rates)]:
                async with rate.slot():
                    pass
            for label in labels:
                with recording.call(label):
                    await asyncio.sleep(1)
        return recording.run

    return run_virtual(main())


def test_four_rates_are_drawn_and_more_are_owned_up_to():
    notes = [str(c.note) for c in picture([recorded("a", rates=6)]).panels[0].below if c.rows]
    assert notes == ["Rate(1)", "Rate(2)", "Rate(3)", "Rate(4); not drawn: 2 more"]


def test_long_labels_fit_and_japanese_ones_are_left_to_the_browser():
    figure = timeline(recorded(name := "download the price list"))
    (label,) = figure.axes[0].get_yticklabels()
    assert (label.get_text(), label.get_window_extent().x0 >= 0) == (name, True)
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert "image/png" not in live(recorded("注文"))._repr_mimebundle_()[0]
