"""The console as the talk, and the picture of the service."""

import asyncio
import textwrap
from functools import partial

import pytest

from pact_lesson import (
    DeleteUsers,
    InsertRows,
    QuotaExceeded,
    Rate,
    Retry,
    Summarise,
    is_refusal,
    pact,
    pool,
    simulate,
    split_into_batches,
)
from pact_lesson.views import console
from pact_lesson.views.model.picture import picture
from pact_lesson.views.stories import STORIES
from pact_lesson.views.talk import PRESETS, TALK

NAMES = {"gather": asyncio.gather, "sleep": asyncio.sleep, "Semaphore": asyncio.Semaphore}
NAMES |= {
    each.__name__: each for each in (pact, pool, Rate, Retry, QuotaExceeded, split_into_batches)
}


def in_full_screen():
    widget = console()
    widget.view.full_screen = True
    return widget


def test_the_keys_go_from_the_opening_through_every_scene_to_the_close():
    widget, seen = in_full_screen(), []
    for _ in range(len(TALK) + 2):
        seen.append(widget.view.scene["question"])
        widget._hear({"move": 1})
    titles = [str(each.question if name in PRESETS else each.title) for name, each in TALK.items()]
    assert seen == [*titles, *titles[-1:] * 2]
    widget._hear({"move": -1})
    assert (widget.view.scene["question"], bool(widget.view.scene["veil"])) == (titles[-2], True)
    assert widget.runs[0].refused > 3 * widget.runs[0].total > widget.runs[1].refused == 0


def test_a_slider_keeps_the_question_and_changes_the_code_and_the_facts():
    widget = in_full_screen()
    widget.presets["Throttled"].click()
    widget.controls["interval"].value, widget.controls["quota"].value = 0.5, 7
    scene = widget.view.scene
    assert scene["question"] == str(PRESETS["Throttled"].question)
    assert ("sleep(0.5)" in scene["code"][1], "7 calls a second" in scene["facts"]) == (True, True)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_code_on_the_screen_starts_each_call_when_the_picture_says(preset):
    async def quietly(task):
        await asyncio.gather(task(), return_exceptions=True)

    widget = in_full_screen()
    widget.presets[preset].click()
    values = {name: control.value for name, control in widget.controls.items()}
    scenario = STORIES[widget.story.value].for_the_projector().adjusted(values)
    for side, code, run in zip(
        ("left", "right"), widget.view.scene["code"], widget.runs, strict=True
    ):
        is_plain = not code.startswith(("await pact", "await pool"))
        exec(f"async def shown(tasks):\n{textwrap.indent(code, '    ')}", names := dict(NAMES))

        async def strategy(tasks, shown=names["shown"], is_plain=is_plain):
            await shown([partial(quietly, task) for task in tasks] if is_plain else tasks)

        starts = [
            [(s.task, round(s.start, 6)) for s in sorted(each.spans)]
            for each in (simulate(strategy, scenario), run)
        ]
        assert starts[0] == starts[1], side


def service_in(run):
    return picture([run]).panels[0].service


def test_an_accepted_call_fills_a_place_of_the_quota_for_a_second():
    service = service_in(simulate(pact, DeleteUsers(30), concurrency=10, fail_fast=False))
    assert (service.places, sorted(service.place[:10]), service.drains) == (10, [*range(10)], True)
    assert service.freed - service.taken == pytest.approx(1)


def test_a_limit_on_open_calls_has_a_place_for_each_until_its_reply():
    run = simulate(pool, InsertRows(20, max_open=5), concurrency=8, fail_fast=False)
    service = service_in(run)
    assert (service.places, service.drains, len(service.taken)) == (5, False, 20 - run.refused)


def test_other_limits_have_no_places_and_a_large_job_has_no_such_picture():
    assert service_in(simulate(pool, Summarise(9), concurrency=3)).places == 0
    assert service_in(simulate(pact, DeleteUsers(51))) is None


def test_the_service_counts_a_task_when_its_call_is_seen_to_arrive_and_never_after_the_reply():
    at_arrival = service_in(simulate(pact, DeleteUsers(3, latency=1.0), concurrency=3))
    assert list(at_arrival.done.at([0, at_arrival.journey])) == [0, 3]
    run = simulate(pool, InsertRows(6), concurrency=2)
    assert list(service_in(run).done.time) == sorted(span.end for span in run.spans)


def test_the_last_pile_is_named_refused_only_if_it_has_every_refusal_and_nothing_else():
    def loses_only_refusals(api, **options):
        run = simulate(pool, api, concurrency=20, fail_fast=False, **options)
        return service_in(run).loses_only_refusals

    assert loses_only_refusals(DeleteUsers(20))
    assert not loses_only_refusals(DeleteUsers(20, failing=[0]))
    assert not loses_only_refusals(DeleteUsers(20), retry=Retry(is_refusal))


def test_a_slider_gets_its_new_range_and_its_new_value_in_one_message(monkeypatch):
    widget, sent = console(), []
    latency = widget.controls["latency"]
    monkeypatch.setattr(latency.comm, "send", lambda data, **_: sent.append(data["state"]))
    widget.presets["Await"].click()
    assert [state for state in sent if state.keys() & {"max", "value"}] == [{"max": 2, "value": 1}]
