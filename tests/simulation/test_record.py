import asyncio
import io
from contextlib import suppress

import pytest
from helpers import Boom, Jobs, from_list, virtual

from pact_lesson import DeleteUsers, Recording, last_record, pool, record, simulate
from pact_lesson.views import timeline


@pytest.mark.parametrize("wrap", [list, iter, from_list])
@virtual
async def test_your_own_tasks_give_a_run_timed_from_its_start(wrap):
    await asyncio.sleep(100)
    tasks = wrap(Jobs([1, 3, 1], fails=[2]).tasks)
    run = await record(pool, tasks, quota=5, refused=Boom, concurrency=2, fail_fast=False)
    assert run.spans == ((0, 0, 1, "succeeded"), (1, 0, 3, "succeeded"), (2, 1, 2, "refused"))
    assert (run.duration, run.done, run.total, run.load.limit) == (3, 2, 3, 5)


@virtual
async def test_every_task_is_accounted_for_after_a_failure():
    tasks = Jobs([1, 9, 1, 1], fails=[2]).tasks
    run = await record(pool, tasks, refused=lambda error: error.args[5] == 429, concurrency=2)
    assert isinstance(run.error, Boom)
    assert run.statuses == ("succeeded", "cancelled", "failed", "never started")


@virtual
async def test_work_that_outlives_the_strategy_is_waited_for():
    async def gather(tasks):
        await asyncio.gather(*(task() for task in tasks))

    run = await record(gather, Jobs([1, 5], fails=[0]).tasks)
    assert (run.duration, run.end, run.outlived) == (1, 5, 1)


@virtual
async def test_a_mistake_that_starts_nothing_raises():
    with pytest.raises(ValueError, match="concurrency"):
        await record(pool, Jobs([1]).tasks, concurrency=0)
    with pytest.raises(TypeError, match="coroutine"):
        await record(pool, [asyncio.sleep(1)], concurrency=1)


@virtual
async def test_the_record_survives_the_stop_button():
    with pytest.raises(TimeoutError) as caught:
        await asyncio.wait_for(record(pool, Jobs([1] * 4).tasks, concurrency=1), 2.5)
    assert "last_record()" in caught.value.__context__.__notes__[-1]
    assert last_record().statuses == ("succeeded", "succeeded", "cancelled", "never started")
    assert last_record().results[:2] == [0, 1]
    assert asyncio.get_running_loop().get_task_factory() is None


@pytest.mark.parametrize("fail_fast", [True, False])
@virtual
async def test_a_typo_is_shown_with_its_line(fail_fast):
    async def typo():
        return asyncoi  # noqa: F821

    run = await record(pool, [typo], concurrency=1, fail_fast=fail_fast)
    assert "name 'asyncoi' is not defined" in run.summary
    assert "return asyncoi" in run.summary


@virtual
async def test_a_blocking_function_stops_a_recorded_job_too():
    run = await record(pool, [int] * 3, concurrency=1, fail_fast=False)
    assert (run.never_started, type(run.error).__name__) == (2, "NotATask")


@virtual
async def test_leftover_work_is_counted_and_recorded_as_in_a_simulation():
    async def forgetful(tasks):
        async def later():
            await asyncio.sleep(5)
            await tasks[0]()

        return asyncio.create_task(later())

    unrelated = asyncio.create_task(asyncio.sleep(7))
    recorded = await record(forgetful, DeleteUsers(1).tasks())
    simulated = simulate(forgetful, DeleteUsers(1))
    assert (recorded.left_running, recorded.spans) == (1, simulated.spans)
    assert simulated.left_running == 1
    await unrelated


@virtual
async def test_any_program_can_be_recorded_with_its_own_labels():
    async def fetch(page, error=None):
        with recording.call(page):
            await asyncio.sleep(1)
            if error:
                raise error

    await asyncio.sleep(50)
    async with Recording(quota=2, per=60, refused=Boom) as recording:
        await asyncio.gather(fetch("home"), fetch("about", Boom()), return_exceptions=True)
        assert recording.run.duration == 1
        await fetch("about")
    await asyncio.sleep(9)
    run = recording.run
    assert run.spans == ((0, 0, 1, "succeeded"), (1, 0, 1, "refused"), (1, 1, 2, "succeeded"))
    assert (run.labels, run.retries, run.duration, run.complete) == (("home", "about"), 1, 2, True)
    assert (str(run.load.label), run.load.peak) == ("calls in the\nlast minute", 3)


@pytest.mark.parametrize("error", [Boom, asyncio.CancelledError])
@virtual
async def test_a_recording_survives_an_error_or_a_cancellation(error):
    with pytest.raises(error):
        async with Recording() as recording:
            with recording.call(1):
                pass
            raise error
    assert (recording.run.done, type(recording.run.error)) == (1, error)


@virtual
async def test_a_recording_is_started_once():
    recording = Recording()
    with pytest.raises(RuntimeError, match="async with"):
        recording.call(1)
    async with recording:
        with pytest.raises(RuntimeError, match="once"):
            await recording.__aenter__()


@virtual
async def test_per_is_the_quotas_and_the_strategys_if_it_has_one():
    async def mine(tasks, per):
        return per

    assert (await record(mine, [], quota=1, per=60)).results == 60
    run = await record(pool, Jobs([5, 5]).tasks, quota=1, per=10, concurrency=1)
    assert run.load.peak == 2


@virtual
async def test_a_label_is_a_retry_only_after_a_failure_of_its_own():
    async def call(label, fails=False):
        with suppress(Boom), recording.call(label):
            await asyncio.sleep(1)
            if fails:
                raise Boom

    async with Recording() as recording:
        await asyncio.gather(*(call("page", fails=number == 3) for number in range(5)))
        assert (recording.run.done, recording.run.total, recording.run.complete) == (4, 5, False)
        await call("page")
        assert (recording.run.done, recording.run.retries, recording.run.complete) == (5, 1, True)
        await call("page", fails=True)
    assert (recording.run.done, recording.run.total, recording.run.complete) == (5, 6, False)


@virtual
async def test_the_wrong_kind_of_with_is_named():
    with pytest.raises(TypeError, match="needs `async with`"), Recording():
        pass
    async with Recording() as recording:
        with pytest.raises(TypeError, match="plain `with`"):
            async with recording.call(1):
                pass
    assert recording.run.total == 0


@virtual
async def test_a_label_that_is_not_utf_8_is_drawn():
    async with Recording() as recording:
        with suppress(Boom), recording.call("caf\udce9"):
            raise Boom("no caf\udce9")
    timeline(recording.run).savefig(picture := io.BytesIO())
    assert picture.getvalue().startswith(b"\x89PNG")
    assert b"caf\\udce9" in recording.run.summary.encode()
