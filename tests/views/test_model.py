"""What a picture shows, before either painter has it."""

import asyncio
from contextlib import suppress
from functools import partial
from math import inf

import numpy as np
import pytest

from pact_lesson import (
    DeleteUsers,
    InsertRows,
    ProcessFile,
    QuotaExceeded,
    Rate,
    Recording,
    Retry,
    Summarise,
    batched,
    lines,
    pact,
    pool,
    record,
    run_virtual,
    simulate,
)
from pact_lesson.views import live, timeline
from pact_lesson.views.model.parts import shown_at
from pact_lesson.views.model.picture import picture
from pact_lesson.views.model.style import STYLES


def panel_of(*arguments, **options):
    return picture([simulate(*arguments, **options)]).panels[0]


def counts(words, time):
    return {text.template: text.values["count"] for text in shown_at(words, time)}


def bars(chart, style):
    (found,) = (each for each in chart.bars if each.style == style)
    return np.array([found.row, found.start, found.end]).T.round(3).tolist()


def at_times(*times):
    async def strategy(tasks):
        async def call(task, time):
            await asyncio.sleep(time)
            return await task()

        await asyncio.gather(*map(call, tasks, times), return_exceptions=True)

    return strategy


@pytest.mark.parametrize("by", ["task", "worker"])
def test_both_painters_get_the_same_bars(by):
    api, retry = (
        DeleteUsers(12, quota=3, failing=[1], transit=0.1),
        Retry(QuotaExceeded, attempts=2),
    )
    run = simulate(pool, api, concurrency=5, rate=Rate(5), retry=retry, fail_fast=False)
    figure, scene = timeline(run, by=by, until=99), live(run, by=by).scene["picture"]["panels"][0]
    drawn = {
        patch.get_gid(): [
            (round(box[:, 1].min() + np.ptp(box[:, 1]) / 2), box[:, 0].min(), box[:, 0].max())
            for box in patch.get_path().vertices.reshape(-1, 5, 2)
        ]
        for axes in figure.axes
        for patch in axes.patches
        if patch.get_gid()
    }
    sent = {
        each["style"]: list(
            zip(*(np.frombuffer(each[k]) for k in ("row", "start", "end")), strict=True)
        )
        for chart in scene["above"][by] + scene["below"]
        for each in chart["bars"]
    }
    assert drawn == sent
    assert sum(len(sent[status]) for status in run.counts) == len(run.spans)
    assert all(sent[style] for style in ("refused", "failed", "waiting", "slot in use"))


def test_waits_run_from_being_taken_and_between_attempts():
    api = DeleteUsers(4, quota=1, latency=0.5)
    chart = panel_of(pool, api, concurrency=1, rate=Rate(1)).charts("task")[0]
    assert bars(chart, "waiting")[:2] == [[1, 0.5, 1.5], [2, 2, 3]]
    assert bars(panel_of(pact, api, interval=1).charts("task")[0], "waiting") == []
    calls = panel_of(pool, api, concurrency=2, retry=Retry(QuotaExceeded, attempts=9)).calls
    second = calls.task == 1
    assert calls.attempt[second].tolist() == list(range(1, second.sum() + 1)) != [1]
    assert calls.ready[second][1:].tolist() == calls.end[second][:-1].tolist()


@pytest.mark.parametrize(("strategy", "gaps"), [(batched, True), (pool, False)])
def test_a_pools_lanes_are_solid_and_a_batchs_have_gaps(strategy, gaps):
    calls = panel_of(strategy, InsertRows(30), concurrency=5).calls
    assert set(calls.worker) == set(range(5))
    for lane in (calls.worker == worker for worker in range(5)):
        between = calls.start[lane][1:] - calls.end[lane][:-1]
        assert between.min() >= 0
        assert (between.max() > 1e-6) == gaps


@pytest.mark.parametrize(
    ("window", "why", "quota", "since", "count"),
    [
        ("sliding", "since 0.80 s", "2 in any second", 0.8, 2),
        ("fixed", "since 0.00 s", "2 in each", 0, 0),
        ("token-bucket", "No token was left", "2 each second", 0.8, 2),
    ],
)
def test_each_kind_of_window_says_why_it_refused(window, why, quota, since, count):
    panel = panel_of(at_times(0.8, 0.85, 0.9), DeleteUsers(3, quota=2, window=window))
    task, reason = (panel.refusal.why.values[name] for name in ("task", "why"))
    assert (task.values["task"], why in str(reason), quota in str(reason)) == (2, True, True)
    assert (reason.values["nth"], reason.values["since"]) == (3, since)
    assert panel.refusal.arrived == panel.band.rest == 0.9
    assert [panel.band.count.at(time).values["count"] for time in (1.2, 1.9)] == [count, 0]


@pytest.mark.parametrize("window", ["sliding", "fixed", "token-bucket"])
@pytest.mark.parametrize("seed", range(5))
def test_a_call_is_refused_exactly_when_the_band_is_full(window, seed):
    api = DeleteUsers(60, window=window, transit=0.2, rival=3, seed=seed)
    panel = panel_of(pool, api, concurrency=6, fail_fast=False)
    counted = panel.band.count.n.at(panel.calls.arrived - 1e-8)
    assert (counted == 10).tolist() == (panel.calls.nth > 10).tolist()
    assert 0 < (counted == 10).sum() < 60


@pytest.mark.parametrize("window", ["sliding", "fixed", "token-bucket"])
@pytest.mark.parametrize("concurrency", [1, 3, 6])
def test_the_load_reaches_its_limit_at_each_refusal_and_never_passes_it_without(
    window, concurrency
):
    panel = panel_of(pool, DeleteUsers(15, window=window), concurrency=concurrency, fail_fast=False)
    load = panel.below[-1].curves[0].series
    refusals = panel.calls.arrived[panel.calls.having("refused")]
    assert (load.at(refusals) >= 10).all()
    assert len(refusals) or load.value.max() <= 10
    assert len(refusals) or concurrency < 6


def test_the_refusal_that_is_explained_is_one_that_is_drawn():
    panel = panel_of(pact, concurrency=100)
    (task,) = panel.calls.task[panel.calls.having("refused")]
    assert panel.refusal.why.values["task"].values == {"task": task}


def test_a_refusal_without_a_quotas_window_is_explained_by_its_error():
    run = simulate(pool, InsertRows(5, max_open=3), concurrency=5, fail_fast=False)
    why = picture([run]).panels[0].refusal.why
    assert why.values["message"] == "TOO_MANY_STATEMENTS : At most 3 can be open."
    assert str(why) in [text.get_text() for text in timeline(run).texts]


@pytest.mark.parametrize(
    ("users", "transit", "dots"), [(12, 0.1, True), (12, 0.001, False), (100, 0.3, False)]
)
def test_the_legend_lists_arrivals_only_where_they_are_drawn(users, transit, dots):
    (legend,) = timeline(simulate(pact, DeleteUsers(users, transit=transit))).legends
    assert (
        str(STYLES["arrives"].label) in [text.get_text() for text in legend.get_texts()]
    ) == dots


def test_runs_of_one_name_are_told_apart_by_their_scenarios():
    def names(*scenarios):
        return [run.name for run in live(simulate(pact, each) for each in scenarios).runs]

    assert names(DeleteUsers(3), DeleteUsers(3, quota=2)) == ["pact on quota=10", "pact on quota=2"]
    assert names(DeleteUsers(3), InsertRows(3)) == ["pact on DeleteUsers", "pact on InsertRows"]
    assert names(DeleteUsers(3), DeleteUsers(3)) == ["pact", "pact"]


def test_cancelled_calls_are_split_by_whether_the_work_was_done():
    tallies = counts(panel_of(pact, concurrency=100).tallies, inf)
    assert tallies == {
        "{count:,} refused": 1,
        "{count:,} cancelled, with no effect": 89,
        "{count:,} cancelled, and deleted anyway": 9,
    }


def test_a_recorded_run_that_gave_up_names_its_error():
    async def fails():
        raise ValueError("no milk")

    (panel,) = picture([run_virtual(record(pool, [fails], concurrency=1))]).panels
    failed, raised = shown_at(panel.tallies, inf)
    assert (failed.template, raised.values["error"]) == ("{count:,} failed", "ValueError")


def test_a_call_that_is_done_but_not_yet_answered_is_counted_as_such():
    panel = panel_of(pact, DeleteUsers(3, latency=1), concurrency=3)
    assert panel.score.at(0.5).values == {"count": 3, "total": 3}
    assert [counts(panel.tallies, t) for t in (0.5, 1)] == [
        {"{count:,} deleted, awaiting the reply": 3},
        {},
    ]


def test_charts_side_by_side_are_level_though_only_one_run_has_a_rate():
    runs = [simulate(pool, concurrency=5, rate=Rate(10)), simulate(at_times(0), DeleteUsers(1))]
    left, right = (panel.charts("task") for panel in picture(runs).panels)
    assert [chart.weight for chart in left] == [chart.weight for chart in right]
    assert [bool(chart.label) for chart in right] == [True, False, True]


def test_the_score_is_the_services_count_at_every_moment():
    panel = panel_of(pact, DeleteUsers(failing=[22]), concurrency=10, interval=1)
    assert panel.score.at(1).values == {"count": 10, "total": 100}
    assert panel.score.at(panel.end) == panel.headline.values["score"]
    assert counts(panel.tallies, 1) == {}
    assert counts(panel.tallies, inf) == {
        "{count:,} failed": 1,
        "{count:,} cancelled, and deleted anyway": 7,
        "{count:,} never started": 70,
    }


def test_a_rates_slots_are_drawn_wherever_it_was_made():
    async def limited(tasks):
        await pool(tasks, 3, rate=Rate(2))

    chart = panel_of(limited, DeleteUsers(3, latency=0.25)).below[0]
    assert bars(chart, "slot in use") == [[0, 0, 0.25], [1, 0, 0.25], [0, 1.25, 1.5]]
    assert counts(chart.caption, 1.3) == {
        "{count:,} in use": 1,
        "{count:,} coming back": 0,
        "{count:,} free": 1,
    }


def test_backpressure_looks_different_from_its_absence():
    async def streamed(file):
        await pool((partial(file.process, line) async for line in lines(file.chunks())), 5)

    whole = panel_of(pool, ProcessFile(100), concurrency=5).below[0]
    little = panel_of(streamed, ProcessFile(100)).below[0]
    assert counts(whole.caption, 0.1) == {
        "{count:,} read": 8,
        "{count:,} freed": 0,
        "at most {count:,} in memory": 8,
    }
    assert counts(little.caption, inf) == {
        "{count:,} read": 8,
        "{count:,} freed": 8,
        "at most {count:,} in memory": 0.9,
    }


def test_rows_are_by_task_or_by_worker():
    with pytest.raises(ValueError, match='"task" or "worker"'):
        live(simulate(pact), by="user")


def test_a_quota_of_any_period_is_drawn_and_worded_and_may_change():
    api = DeleteUsers(6, quota=2, per=60, change=(100, 1))
    panel = panel_of(at_times(0, 10, 20, 200, 210), api)
    assert (panel.band.width, counts([panel.band.count], 30)) == (
        60,
        {"{count:,} accepted in the last minute": 2},
    )
    before, after = (panel.calls.explain(call).values["quota"] for call in (2, 4))
    assert before.template == after.template == "{calls:,} in any minute"
    assert (before.values["calls"], after.values["calls"]) == (2, 1)
    (limit,) = (curve for curve in panel.below[-1].curves if curve.style == "limit")
    assert limit.series.at([99, 101]).tolist() == [2, 1]
    (over,) = (curve for curve in panel.below[-1].curves if curve.style == "over")
    assert over.over.at([99, 101]).tolist() == [2, 1]


def test_a_replay_does_not_depend_on_what_happens_later():
    stopping, going_on = (panel_of(pact, concurrency=100, fail_fast=on) for on in (True, False))
    assert counts(stopping.tallies, 0.04) == counts(going_on.tallies, 0.04)
    assert counts(stopping.tallies, 0.04) == {"{count:,} deleted, awaiting the reply": 10}


def test_calls_that_outlive_the_strategy_are_counted():
    async def leaves(tasks):
        asyncio.gather(*(task() for task in tasks))

    assert counts(panel_of(leaves, DeleteUsers(3)).tallies, inf) == {
        "{count:,} ran on afterwards": 3
    }


def test_everyones_calls_include_the_rivals_refused_ones():
    run = simulate(at_times(0, 0.99), DeleteUsers(2, quota=1, rival=20))
    assert len(run.load.everyone.rises) - 2 == run.facts["rival_refused"] > 0


def test_a_replay_goes_on_until_a_cancelled_call_has_arrived():
    run = simulate(pool, DeleteUsers(8, transit=1), concurrency=8, timeout=1e-3, fail_fast=False)
    shown = picture([run])
    (panel,) = shown.panels
    assert run.end < panel.end == max(run.details.arrived) <= shown.until
    assert counts(panel.tallies, run.end) == {"{count:,} cancelled, but still on the way": 8}
    assert counts(panel.tallies, panel.end) == {"{count:,} cancelled, and deleted anyway": 8}


def test_tokens_and_calls_do_not_share_a_scale():
    runs = [simulate(pool, job, concurrency=2) for job in (Summarise(9), DeleteUsers(9))]
    tokens, calls = (panel.below[-1].top for panel in picture(runs).panels)
    assert tokens > 90_000 and calls < 20


def test_a_recordings_rows_and_its_refusal_go_by_their_labels():
    async def main():
        async with Recording(refused=KeyError) as recording:
            for page in ("orders", "prices"):
                with suppress(KeyError), recording.call(f"https://example.org/shop/{page}"):
                    raise KeyError("busy")
        return recording.run

    (panel,) = picture([run_virtual(main())]).panels
    assert panel.charts("task")[0].row_names == [
        "…example.org/shop/orders",
        "…example.org/shop/prices",
    ]
    why = panel.refusal.why.values
    assert why["task"].values == {"task": 0, "label": "https://example.org/shop/orders"}
    assert why["message"] == "'busy'"


def test_workers_beyond_the_number_of_tasks_are_not_idle_ones():
    assert simulate(pool, DeleteUsers(1), concurrency=10).idle == 0


def test_a_run_that_takes_no_time_gets_an_axis_of_a_second():
    assert picture([simulate(pact, DeleteUsers(3, latency=0))]).until == 1
