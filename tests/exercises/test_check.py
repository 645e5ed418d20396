import asyncio
from time import sleep

import pytest

from pact_lesson import batched, pool, split_into_batches
from pact_lesson.exercises import check


@pytest.mark.parametrize("name", ["series", "batched", "throttled", "pact", "pool"])
def test_the_packages_own_functions_are_judged_by_a_reference_that_works(name):
    async def does_nothing(tasks, concurrency=1, interval=0, fail_fast=True):
        return []

    verdict = check(name, does_nothing)
    assert verdict.cause == "lost task"
    assert verdict.expected.results == ["tea", "fig", "oak", "ant", "yam", "elk", "owl"]


def test_other_styles_and_other_names_pass():
    async def recursive(jobs, n):
        if not jobs:
            return ()
        first = await asyncio.gather(*[job() for job in jobs[:n]])
        return (*first, *await recursive(jobs[n:], n))

    async def with_a_queue(tasks, workers):
        queue, results = asyncio.Queue(), [None] * len(tasks)
        for job in enumerate(tasks):
            queue.put_nowait(job)

        async def work():
            while not queue.empty():
                index, task = queue.get_nowait()
                results[index] = await task()

        await batched([work] * workers, workers)
        return results

    assert check("batched", recursive).passed
    assert check("pool", with_a_queue).passed


def test_a_wait_counted_from_the_start_is_told_in_numbers():
    async def mine(tasks, concurrency, interval):
        results = []
        for batch in split_into_batches(tasks, concurrency):
            _, *done = await asyncio.gather(asyncio.sleep(interval), *(t() for t in batch))
            results += done
        return results

    assert (
        "batch 2 started 0.30 s before batch 1's wait was over" in check("throttled", mine).message
    )


def test_a_pool_is_not_batches_nor_the_other_way_round():
    assert check("batched", pool).cause == "batches overlap"
    assert check("pool", batched).cause == "idle worker"


def test_a_bundle_is_not_the_tasks_own_error():
    async def mine(tasks):
        async with asyncio.TaskGroup() as group:
            running = [group.create_task(task()) for task in tasks]
        return [each.result() for each in running]

    assert check("all_or_nothing", mine).cause == "wrong error"


def test_a_crash_shows_the_learners_line_even_from_a_worker_that_died_unseen():
    async def mine(tasks):
        done = asyncio.Event()

        async def worker():
            await tasks[99]()
            done.set()

        running = asyncio.create_task(worker())
        await done.wait()
        return running

    verdict = check("series", mine)
    assert verdict.cause == "crash"
    assert verdict.message.endswith("await tasks[99]()")


def test_a_long_blocking_sleep_is_caught_before_it_sleeps():
    async def mine(tasks):
        sleep(3600)

    assert "sleep(3600)" in check("series", mine).message


def test_an_empty_body_is_not_attempted():
    async def dots(tasks): ...

    async def documented(tasks):
        """To do."""

    assert check("series", dots).cause == check("series", documented).cause == "not attempted"


def test_slips_in_the_call_are_explained():
    assert "async def" in check("series", lambda tasks: []).message
    with pytest.raises(ValueError, match="Did you mean 'series'"):
        check("seires", pool)
    with pytest.raises(TypeError, match="without brackets"):
        check("series", [])


def test_pythons_own_words_for_a_slip_are_translated():
    async def uncalled(tasks):
        return [await task for task in tasks]

    async def unstarred(tasks):
        return await asyncio.gather(list(tasks))

    assert "call it first" in check("series", uncalled).message
    assert "put * in front" in check("series", unstarred).message
