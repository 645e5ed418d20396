import gc
from functools import partial

import ipywidgets
import pytest
from helpers import cells

from pact_lesson import DeleteUsers, InsertRows, Rate, Run, Summarise, pact, pool, series, simulate
from pact_lesson.views import console, explore, live
from pact_lesson.views.stories import STORIES, STRATEGIES
from pact_lesson.views.talk import PRESETS


def values(widget):
    return {name: control.value for name, control in widget.controls.items()}


def test_it_opens_at_the_talks_requirements_with_the_controls_that_apply():
    assert values(explore(pact)) == {"concurrency": 10, "interval": 1, "fail_fast": False}
    assert values(explore(series)) == {}
    assert values(explore(pool, rate=Rate(10), timeout=2.0)).keys() == {
        "concurrency",
        "timeout",
        "fail_fast",
    }


def test_a_move_shows_that_run_and_moving_back_shows_the_same_picture():
    widget = explore(pact)
    first = widget.view.scene
    widget.controls["concurrency"].value = 20
    assert widget.runs == [simulate(pact, concurrency=20, interval=1.0, fail_fast=False)]
    assert (widget.runs[0].refused, widget.summary) == (50, widget.runs[0].summary)
    assert widget.view.scene != first
    widget.controls["concurrency"].value = 10
    assert widget.view.scene == first
    widget.new_seed.click()
    assert widget.view.scene != first


def test_starting_values_are_never_clamped():
    widget = explore(pool, InsertRows(50), concurrency=500, max_open=7)
    assert (values(widget)["concurrency"], widget.runs[0].load.limit) == (500, 7)
    own = ipywidgets.IntSlider(3, min=3, max=4)
    assert explore(pact, concurrency=own).controls["concurrency"] is own


def test_a_scenarios_settings_get_controls_too():
    widget = explore({"talk": pact, "series": series}, latency=0.225, window="sliding")
    assert widget.runs[1].spans == simulate(series).spans
    widget.controls["latency"].value = 0.02
    assert [run.complete for run in widget.runs] == [True, False]


def test_an_error_shows_as_text_and_the_next_move_recovers():
    async def mine(tasks, size=2):
        if size == 3:
            raise ValueError("<script>")

    widget = explore(mine)
    widget.controls["size"].value = 3
    assert 'raise ValueError("<script>")' in widget.summary
    assert "picture" not in widget.view.scene
    widget.controls["size"].value = 4
    assert "picture" in widget.view.scene


def test_a_misspelt_or_missing_setting_is_named():
    async def needy(tasks, size):
        pass

    with pytest.raises(TypeError, match="concurency"):
        explore(pact, concurency=3)
    with pytest.raises(TypeError, match="starting value for size"):
        explore(needy)


def test_a_thousand_moves_leave_nothing_behind():
    widget = explore(pact, DeleteUsers(12))

    def census(moves):
        for move in range(moves):
            widget.controls["concurrency"].value = 1 + move % 50
        gc.collect()
        things = gc.get_objects()
        kinds = (Run, ipywidgets.Widget)
        return [sum(issubclass(type(thing), kind) for thing in things) for kind in kinds], len(
            things
        )

    (before, objects_before), (after, objects_after) = census(100), census(1000)
    assert after == before
    assert objects_after - objects_before < 1000


@pytest.mark.parametrize("preset", PRESETS)
def test_the_consoles_line_reproduces_each_preset_in_its_notebook(preset):
    widget, names = console(), {}
    widget.presets[preset].click()
    exec(cells("instructor")[0], names)
    assert eval(widget.code, names).runs == widget.runs
    assert widget.runs[0].summary != widget.runs[1].summary


@pytest.mark.parametrize("story", STORIES)
def test_every_strategy_runs_in_every_story(story):
    widget = console()
    widget.story.value = story
    for label, strategy in widget.controls["left"].options:
        widget.controls["left"].value = strategy
        assert widget.runs[0].name == f"left: {label}"
        assert widget.runs[0].total == STORIES[story].scenario.size


@pytest.mark.parametrize(
    "scenario",
    [
        DeleteUsers(30, latency=(0.2, 0.6), failing=(3, 4)),
        DeleteUsers(30, latency=0.001),
        *(story.scenario for story in STORIES.values()),
    ],
    ids=repr,
)
def test_the_console_opens_a_scenario_exactly_as_it_was_given(scenario):
    widget = console(scenario)
    options = {"concurrency": widget.controls["concurrency"].value, "fail_fast": False}
    assert widget.runs[1].spans == simulate(pool, scenario, **options).spans


def test_the_latency_dial_scales_the_scenarios_own_range():
    widget = console(DeleteUsers(30, latency=(0.2, 0.6)))
    widget.controls["latency"].value = 0.2
    assert "latency=(0.1, 0.3)" in widget.code


def test_a_limit_on_open_calls_is_not_offered_as_a_quota_or_a_rate():
    widget = console()

    def offered():
        return widget.controls["quota"].description, tuple(
            name for _, name in widget.controls["left"].options
        )

    widget.presets["Too many open"].click()
    assert offered()[0] == "max open"
    assert not any("Rate" in name for name in offered()[1])
    widget.presets["Past batches"].click()
    assert offered() == ("quota", tuple(STRATEGIES))
    assert widget.runs[1].name == "right: pool and Rate, transit known"


def test_a_locked_axis_never_shrinks_and_never_hides_anything():
    widget = console()
    widget.lock.value = True
    for latency, until in ((0.05, 25), (0.9, 100), (0.225, 25)):
        widget.controls["latency"].value = latency
        assert widget.view.scene["picture"]["until"] == until
    widget.controls["latency"].value = 0.05
    widget.lock.value = False
    assert widget.view.scene["picture"]["until"] == 12


def test_a_dial_that_does_nothing_is_disabled_and_the_preset_is_marked():
    widget = console()

    def state():
        off = [name for name, control in widget.controls.items() if control.disabled]
        return off, [name for name, button in widget.presets.items() if button.button_style]

    widget.presets["All at once"].click()
    assert state() == (["concurrency", "interval"], ["All at once"])
    widget.controls["right"].value = "batches"
    assert state() == (["interval"], [])


def test_a_speed_cannot_be_moved_to_zero():
    async def throttled(tasks, speed=7.6):
        return 1 / speed

    widget = explore(throttled)
    widget.controls["speed"].value = 0
    assert widget.runs


def test_a_widget_has_a_picture_for_a_notebook_that_is_not_run():
    for widget in (explore(pact), console(), live(simulate(pact))):
        data, _ = widget._repr_mimebundle_()
        assert data.keys() == {
            "text/plain",
            "image/png",
            "application/vnd.jupyter.widget-view+json",
        }
        assert data["text/plain"] == widget.summary


def test_named_strategies_keep_their_own_settings():
    widget = explore({f"{n}": partial(pool, concurrency=n, rate=Rate(n)) for n in (5, 50)})
    assert [run.complete for run in widget.runs] == [True, False]
    assert list(widget.controls) == ["fail_fast"]


@pytest.mark.parametrize(
    ("scenario", "name", "least"),
    [(Summarise(3, tokens=5000), "tokens", 3000), (DeleteUsers(30, failing=[22]), "users", 23)],
)
def test_a_scenarios_slider_stops_at_the_least_that_it_accepts(scenario, name, least):
    widget = explore(pact, scenario, **{name: getattr(scenario, name)})
    widget.controls[name].value = 0
    assert widget.controls[name].value == least
    assert widget.runs


def test_a_strategys_own_tokens_get_a_slider_of_their_own_size():
    async def bucket(tasks, tokens=10):
        return await pact(tasks, tokens, fail_fast=False)

    slider = explore(bucket).controls["tokens"]
    assert (slider.min, slider.max, slider.step) == (1, 40, 1)
