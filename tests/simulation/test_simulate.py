import asyncio
import gc
import re
import subprocess
import sys

import pytest

from pact_lesson import (
    Deadlock,
    DeleteUsers,
    InsertRows,
    ProcessFile,
    QuotaExceeded,
    Rate,
    Retry,
    across_seeds,
    pact,
    pool,
    simulate,
)
from pact_lesson.simulation.runs.recorder import Call


async def gather(tasks):
    return await asyncio.gather(*(task() for task in tasks))


def test_the_same_arguments_give_the_same_run():
    api = DeleteUsers(transit=0.1, rival=3, failing=[4])
    options = {
        "concurrency": 9,
        "rate": Rate(10),
        "retry": Retry(QuotaExceeded),
        "fail_fast": False,
    }
    assert simulate(pool, api, **options) == simulate(pool, api, **options)
    assert simulate(gather, DeleteUsers(seed=1)) != simulate(gather)
    assert len(api.remaining) == 100


def test_the_talks_requirements_on_the_default_service():
    run = simulate(pact, concurrency=10, interval=1)
    assert run.summary == (
        "pact(concurrency=10, interval=1): 100 of 100 deleted in 12.7 s, 0 refused, 0 failed"
    )
    assert run.results == list(range(100))


def test_what_gather_leaves_running_is_recorded():
    run = simulate(gather, DeleteUsers(10, failing=[1]))
    assert "User 1" in str(run.error)
    late = [span for span in run.spans if span.end > run.duration]
    assert {span.status for span in late} == {"succeeded"}
    assert run.outlived == run.left_running == len(late)
    assert not run.complete


def test_a_task_groups_bundle_of_service_errors_is_the_runs_error():
    async def grouped(tasks):
        async with asyncio.TaskGroup() as group:
            for task in tasks:
                group.create_task(task())

    run = simulate(grouped)
    assert isinstance(run.error, ExceptionGroup)
    assert (run.refused, run.outlived) == (1, 0)
    assert run.cancelled == 99 - run.counts["succeeded"] > 90


def test_a_bug_raises_with_its_traceback():
    async def buggy(tasks):
        return tasks[1000]

    with pytest.raises(IndexError) as caught:
        simulate(buggy)
    assert caught.traceback[-1].name == "buggy"


def test_a_forgotten_ticker_is_not_endless_but_a_stuck_strategy_is_stuck():
    async def tick():
        while True:
            await asyncio.sleep(0.1)

    async def forgetful(tasks):
        ticker = asyncio.create_task(tick())
        return await tasks[0](), ticker.done()

    async def stuck(tasks):
        await asyncio.Event().wait()

    assert simulate(forgetful).left_running == 1
    with pytest.raises(Deadlock):
        simulate(stuck)


def test_common_slips_in_the_call_are_explained():
    with pytest.raises(TypeError, match="options go by name"):
        simulate(pact, 10)
    with pytest.raises(TypeError, match="async def"):
        simulate(lambda tasks: [])


def test_a_mean_time_is_given_only_if_every_seed_finished():
    lucky = across_seeds(pact, concurrency=2)
    assert 0 < lucky.complete < 20
    assert " s " not in repr(lucky)
    assert " s " in repr(across_seeds(pact, concurrency=10, interval=1))


def test_a_hundred_thousand_tasks():
    run = simulate(pact, DeleteUsers(100_000), concurrency=10, interval=1)
    assert (run.done, run.refused) == (100_000, 0)


def test_importing_the_package_loads_only_the_standard_library():
    script = """
import asyncio, sys
before, run = set(sys.modules), asyncio.run
import pact_lesson
assert asyncio.run is run
print({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "{'pact_lesson'}\n"


def test_a_parameter_with_the_wrong_name_is_told_the_right_one():
    async def with_client(client):
        await client.delete_user(0)

    async def with_api(api):
        return [await task() for task in api]

    with pytest.raises(AttributeError, match="rename its first parameter to `api`"):
        simulate(with_client)
    with pytest.raises(TypeError, match="from `api` to `tasks`"):
        simulate(with_api)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: DeleteUsers(10**9), "5,000,000"),
        (lambda: InsertRows(10**9), "5,000,000"),
        (lambda: ProcessFile(10**6, line_length=10**6), "1,000,000,000"),
        (lambda: ProcessFile(calls_per_line=10**9), "15,000,000"),
        (lambda: DeleteUsers(rival=1e12), "10,000"),
        (lambda: across_seeds(pact, seeds=10**9), "100,000"),
        (lambda: Rate(1, per=10**400), "1e+100"),
        (lambda: simulate(pact, interval=-(10**400)), "1e+100"),
    ],
)
def test_a_size_beyond_the_limit_is_refused_with_the_limit(make, limit):
    with pytest.raises(ValueError, match=re.escape(f"at most {limit}")):
        make()


def test_a_runs_name_holds_no_address():
    class Mine:
        pass

    async def strategy(tasks, rate, test):
        pass

    assert simulate(strategy, rate=Mine(), test=gather).name == "strategy(rate=Mine, test=gather)"


def test_a_simulation_frees_its_calls_without_the_garbage_collector():
    def calls_alive():
        return sum(type(thing) is Call for thing in gc.get_objects())

    gc.collect()
    before = calls_alive()
    gc.disable()
    try:
        simulate(pact, DeleteUsers(200), concurrency=11, interval=1, fail_fast=False)
        assert calls_alive() == before
    finally:
        gc.enable()


def test_the_garbage_collector_is_left_as_it_was_even_after_a_nested_bug():
    async def outer(tasks):
        simulate(pact, concurrency=0)

    before = gc.get_threshold()
    with pytest.raises(ValueError, match="concurrency"):
        simulate(outer)
    assert gc.get_threshold() == before
