"""What `step_through` records. The widget itself is tested in the browser."""

import asyncio
import gc
import re
import sys
import time
import warnings
from contextlib import suppress

import pytest

import pact_lesson
from pact_lesson import DeleteUsers, pool
from pact_lesson.simulation import slips
from pact_lesson.simulation.clock import session, ticks
from pact_lesson.stepper import record, record_steps
from pact_lesson.stepper.journal import MOST_PRINTED, MOST_STEPS, MOST_TASKS
from pact_lesson.stepper.steps import MOST_ROWS

TEA, COFFEE = 'brew("tea", 0.3)', 'brew("coffee", 0.2)'


async def brew(drink, seconds):
    print("start", drink)
    await asyncio.sleep(seconds)
    return drink


async def fail(seconds):
    await asyncio.sleep(seconds)
    raise ValueError("no milk")


def says(texts, words, **values):
    return any(words in str(text) and values.items() <= text.values.items() for text in texts)


def says_only(texts, words):
    return len(texts) == 1 and says(texts, words)


def tells(recorded, *alternatives):
    return any(says(step.what + step.why, w) for step in recorded.steps for w in alternatives)


def step_with(recorded, words, **values):
    return next(step for step in recorded.steps if says(step.what, words, **values))


def states(step):
    return {task.name: task.state for task in step.tasks}


def task(step, name):
    return next(each for each in step.tasks if each.name == name)


def code(recorded, *lines):
    return [recorded.source[line - 1].strip() for line in lines]


def notes(recorded):
    return [each.note for step in recorded.steps for each in step.tasks if each.note]


def test_two_awaits_in_a_row_are_one_task_that_stands_inside_each_call():
    async def main():
        await brew("tea", 0.3)
        await brew("coffee", 0.2)

    recorded = record_steps(main())
    assert recorded.names == ("main()",)
    assert recorded.steps[-1].clock == "0.5 s"
    paused = task(step_with(recorded, "waits in", call=COFFEE), "main()")
    assert code(recorded, *paused.lines) == ["await asyncio.sleep(seconds)", f"await {COFFEE}"]


def test_gather_overlaps_and_its_text_form_tells_the_whole_story():
    async def main():
        return await asyncio.gather(brew("tea", 0.3), brew("coffee", 0.2))

    assert repr(record_steps(main())).splitlines() == [
        "  0 s  main() starts.",
        f"       main() makes asyncio tasks for {TEA} and {COFFEE}, but they have not started.",
        "       main() waits for the asyncio tasks given to gather.",
        "       | start tea",
        f"       {TEA} waits for its sleep to end, at 0.3 s.",
        "       | start coffee",
        f"       {COFFEE} waits for its sleep to end, at 0.2 s.",
        f"0.2 s  The clock moves to 0.2 s. {COFFEE} is ready, because the sleep is over.",
        f'       {COFFEE} returned "coffee".',
        f"0.3 s  The clock moves to 0.3 s. {TEA} is ready, because the sleep is over.",
        f'       {TEA} returned "tea".',
        "       main() is ready, because gather has its answer.",
        '       main() returned ["tea", "coffee"].',
    ]


def test_a_new_task_starts_only_after_its_maker_pauses(capsys):
    async def main():
        tea = asyncio.create_task(brew("tea", 0.3))
        print("made")
        await tea

    recorded = record_steps(main())
    made = step_with(recorded, "makes an asyncio task for", count=1)
    assert states(made) == {"main()": "running", TEA: "ready"}
    assert "create_task" in code(recorded, *task(made, "main()").lines)[0]
    assert "".join(step.printed for step in recorded.steps) == "made\nstart tea\n"
    assert capsys.readouterr().out == ""


async def drops_it():
    brew("tea", 0.3)


async def prints_it():
    tea = brew("tea", 0.3)
    print(tea)


async def returns_it():
    return brew("tea", 0.3)


async def trips_on_it():
    tea = brew("tea", 0.3)
    return tea.upper()


@pytest.mark.parametrize("main", [drops_it, prints_it, returns_it, trips_on_it])
def test_a_forgotten_await_is_one_step_at_its_line_and_no_warning(main, recwarn):
    recorded = record_steps(main())
    gc.collect()
    assert not recwarn.list
    [step] = [
        step
        for step in recorded.steps
        if says(step.what, "never runs, because nothing awaits it", call=TEA)
    ]
    assert slips.NEVER_AWAITED in step.why
    assert code(recorded, step.blamed)[0].endswith(TEA)
    assert "0x" not in repr(recorded)


def test_time_sleep_moves_the_clock_while_a_task_that_is_due_cannot_run():
    async def block():
        time.sleep(1)

    async def main():
        await asyncio.gather(brew("tea", 0.3), block())

    recorded = record_steps(main())
    step = step_with(recorded, "cannot run", tasks=f"`{TEA}`")
    assert step.why == (slips.BLOCKING_SLEEP,)
    assert (step.clock, code(recorded, step.blamed)) == ("1 s", ["time.sleep(1)"])
    assert states(step) == {"main()": "waiting", TEA: "ready", "block()": "running"}
    assert step_with(recorded, "continues", time="0.7 s").clock == "1 s"


def test_a_cancellation_is_asked_for_then_delivered_and_finally_runs():
    async def kettle():
        try:
            await asyncio.sleep(5)
        finally:
            print("off")

    async def main():
        boiling = asyncio.create_task(kettle())
        await asyncio.sleep(1)
        boiling.cancel()
        await asyncio.sleep(1)

    recorded = record_steps(main())
    kinds = ["asks to cancel", "at its `await", "goes into its", "was cancelled"]
    asked, delivered, cleaning, ended = story = [step_with(recorded, each) for each in kinds]
    assert story == sorted(story, key=recorded.steps.index)
    assert states(asked) == {"main()": "running", "kettle()": "ready"}
    assert code(recorded, *task(delivered, "kettle()").lines) == ["await asyncio.sleep(5)"]
    assert code(recorded, *task(cleaning, "kettle()").lines) == ['print("off")']
    assert ended.printed == "off\n"


def test_a_task_group_cancels_the_others_and_the_error_is_the_last_step():
    async def main():
        async with asyncio.TaskGroup() as group:
            group.create_task(brew("tea", 0.3))
            group.create_task(fail(0.1))

    recorded = record_steps(main())
    assert (
        str(task(step_with(recorded, "so the `TaskGroup` asks"), TEA).note)
        == "will get `CancelledError`"
    )
    assert says(recorded.steps[-1].what, "failed with", error="ExceptionGroup: ValueError: no milk")
    assert code(recorded, recorded.steps[-1].blamed) == ['raise ValueError("no milk")']


def test_a_timeout_shows_its_limit_and_cancels_when_it_passes():
    async def main():
        try:
            async with asyncio.timeout(0.1):
                await brew("tea", 0.3)
        except TimeoutError:
            return "late"

    recorded = record_steps(main())
    assert says(notes(recorded), "with a time limit at", time="0.1 s")
    assert (
        step_with(
            recorded, "The time limit has passed, so the timeout asks", tasks="`main()`"
        ).clock
        == "0.1 s"
    )
    assert says(
        step_with(recorded, "goes into its").why,
        "so the asyncio task goes on from here",
        error="TimeoutError",
    )


def test_each_wait_says_what_it_is_for_and_a_deadlock_is_the_last_step():
    async def main():
        waits = asyncio.Semaphore(0).acquire(), asyncio.Queue().get(), asyncio.Event().wait()
        await asyncio.gather(*waits)

    last = record_steps(main()).steps[-1]
    assert last.what == (slips.DEADLOCK,)
    assert [str(each.note) for each in last.tasks[1:]] == [
        "for a slot in the semaphore",
        "for an item from the queue",
        "for the event to be set",
    ]


def test_a_task_that_wakes_another_keeps_running():
    async def main():
        queue = asyncio.Queue()
        reader = asyncio.create_task(queue.get(), name="reader")
        await asyncio.sleep(0)
        queue.put_nowait(1)
        await reader

    step = step_with(record_steps(main()), "an item was put in the queue")
    assert states(step) == {"main()": "running", "reader": "ready"}


def test_workers_of_a_pool_are_told_apart_and_wait_for_the_service():
    async def my_pool(api, size):
        users = iter(api.remaining)

        async def worker():
            for user in users:
                await api.delete_user(user)

        await asyncio.gather(*(worker() for _ in range(size)))

    api = DeleteUsers(users=4, latency=0.2)
    recorded = record_steps(my_pool(api, 2))
    assert recorded.names == ("my_pool(api, 2)", "worker()", "worker() #2")
    assert step_with(recorded, "reply, at 0.4 s").clock == "0.2 s"
    assert sum("def worker" in line for line in recorded.source) == 1
    assert api.remaining == []


def test_a_task_of_the_librarys_pool_stands_in_the_users_code():
    recorded = record_steps(pool([lambda: brew("tea", 0.3)], concurrency=1))
    paused = step_with(recorded, "waits in", call=TEA)
    lines = {line for each in paused.tasks for line in each.lines}
    assert code(recorded, *lines) == ["await asyncio.sleep(seconds)"]


def test_a_task_stands_inside_the_async_generator_that_it_reads():
    async def numbers():
        await asyncio.sleep(1)
        yield 1

    async def main():
        async for _ in numbers():
            pass

    recorded = record_steps(main())
    lines = task(step_with(recorded, "waits in"), "main()").lines
    assert code(recorded, *lines) == ["await asyncio.sleep(1)", "async for _ in numbers():"]


def test_tasks_left_at_the_end_are_named():
    async def main():
        asyncio.gather(brew("tea", 0.3))

    assert says(record_steps(main()).steps[-1].what, "Nothing waited for", tasks=f"`{TEA}`")


async def takes_turns(turns):
    try:
        for turn in range(turns):
            print("turn", turn)
            await asyncio.sleep(0)
        print("finished")
    finally:
        await asyncio.sleep(0.01)
        print("cleaned")


@pytest.mark.parametrize("pauses", range(3))
@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("start", [asyncio.create_task, asyncio.gather])
def test_tasks_left_at_the_end_print_what_they_do_under_asyncio_run(capsys, start, turns, pauses):
    async def main():
        start(takes_turns(turns))
        for _ in range(pauses):
            await asyncio.sleep(0)
        print("done")

    asyncio.run(main())
    assert "".join(step.printed for step in record_steps(main()).steps) == capsys.readouterr().out


@pytest.mark.parametrize("awaited", [False, True])
def test_an_error_that_nothing_saw_is_no_clean_end(awaited):
    async def main():
        failing = asyncio.create_task(fail(1))
        await asyncio.sleep(2)
        if awaited:
            await asyncio.gather(failing, return_exceptions=True)

    last = record_steps(main()).steps[-1]
    assert (
        (last.kind == "problem")
        == says(last.what, "Nothing saw the error of", tasks="`fail(1)`")
        != awaited
    )


def test_an_await_before_time_sleep_is_explained():
    async def main():
        await time.sleep(1)

    assert record_steps(main()).steps[-1].why == (slips.NOT_AWAITABLE,)


def test_an_error_that_only_reads_like_a_slip_is_not_explained_as_one():
    async def imitates():
        raise TypeError("object int can't be used in 'await' expression")

    async def main():
        await imitates()

    assert says_only(record_steps(main()).steps[-1].why, "so the program ends with it")


def test_closing_an_async_generator_does_not_read_as_running_it_again():
    async def numbers():
        yield 1

    async def main():
        async for _ in numbers():
            break
        await asyncio.sleep(1)

    recorded = record_steps(main())
    assert recorded.names == ("main()", "numbers().aclose()")
    assert says_only(step_with(recorded, "The event loop makes").why, "async generator")


def test_the_text_form_of_a_printed_task_is_the_same_on_every_run():
    async def main():
        print(asyncio.create_task(brew("tea", 0.3)))

    assert "| <Task pending coro=<brew()>>" in repr(record_steps(main()))


async def sleeps_forever():
    while True:
        await asyncio.sleep(1)


async def blocks_forever():
    while True:
        time.sleep(1)


@pytest.mark.parametrize("main", [sleeps_forever, blocks_forever])
def test_endless_code_stops_at_a_stated_number_of_steps(main):
    recorded = record_steps(main())
    assert len(recorded.steps) == MOST_STEPS
    assert len(repr(recorded).splitlines()) == MOST_ROWS
    assert says(
        recorded.steps[-1].what, "here, because `step_through` shows at most", count=MOST_STEPS
    )


def test_too_many_tasks_stop_at_a_stated_number():
    async def main():
        await asyncio.gather(*(brew("tea", n) for n in range(1000)))

    recorded = record_steps(main())
    assert len(recorded.names) == MOST_TASKS
    assert says(
        recorded.steps[-1].what, "here, because `step_through` shows at most", count=MOST_TASKS
    )


@pytest.mark.parametrize("start_ticks", [ticks.start_ticks, ticks.by_tracing])
def test_code_that_never_pauses_is_stopped_and_its_output_is_cut(monkeypatch, start_ticks):
    monkeypatch.setattr(record, "PATIENCE", 0.3)
    monkeypatch.setattr(session, "start_ticks", start_ticks)

    async def main():
        while True:
            print("again")

    last = record_steps(main()).steps[-1]
    assert says_only(last.what, "ran for a long time without pausing")
    assert f"{MOST_PRINTED:,}" in last.printed.splitlines()[-1]


def test_a_socket_is_refused_at_its_line():
    async def main():
        await asyncio.open_connection("127.0.0.1", 9)

    recorded = record_steps(main())
    assert recorded.steps[-1].why == (slips.REAL_WAIT,)
    assert "open_connection" in code(recorded, recorded.steps[-1].blamed)[0]


def test_a_thread_is_waited_for():
    async def main():
        await asyncio.to_thread(time.sleep, 2)

    recorded = record_steps(main())
    assert says(step_with(recorded, "for its thread").what, "at 2 s")
    assert recorded.steps[-1].clock == "2 s"


def test_code_without_source_still_has_steps():
    names = {"asyncio": asyncio}
    exec(compile("async def main():\n await asyncio.sleep(2)", "<lost>", "exec"), names)
    recorded = record_steps(names["main"]())
    assert recorded.source == ()
    assert (recorded.steps[-1].clock, says_only(recorded.steps[-1].what, "finished")) == (
        "2 s",
        True,
    )


def test_anything_but_a_new_coroutine_gets_advice():
    with pytest.raises(TypeError, match=r"step_through\(drops_it\(\)\)"):
        record_steps(drops_it)
    with pytest.raises(TypeError, match="not 3"):
        record_steps(3)
    record_steps(used := brew("tea", 0.3))
    with pytest.raises(ValueError, match="already run"):
        record_steps(used)


def test_it_works_under_a_running_loop_and_leaves_python_as_it_was():
    def hooks():
        depth = sys.get_coroutine_origin_tracking_depth()
        return sys.gettrace(), sys.stdout, warnings._warn_unawaited_coroutine, depth

    async def cell():
        with pytest.raises(TypeError, match="notebook's own loop"):
            record_steps(asyncio.gather())
        return record_steps(brew("tea", 0.3))

    before = hooks()
    assert asyncio.run(cell()).steps[-1].clock == "0.3 s"
    assert hooks() == before


def test_what_is_printed_before_time_sleep_has_the_time_before_it():
    async def main():
        print("start")
        time.sleep(3)
        print("ready")

    printed = [(step.clock, step.printed) for step in record_steps(main()).steps if step.printed]
    assert printed == [("0 s", "start\n"), ("3 s", "ready\n")]


@pytest.mark.parametrize("kind", [list, tuple, iter])
def test_calls_given_to_gather_as_one_are_blamed_on_the_star_and_not_on_an_await(kind):
    async def main():
        calls = kind(brew(drink, 0.3) for drink in ("tea", "coffee"))
        await asyncio.gather(calls)

    recorded = record_steps(main())
    assert recorded.steps[-1].why == (slips.MISSING_STAR,)
    assert not tells(recorded, "never runs")


def test_a_worker_that_was_cancelled_on_purpose_is_no_mistake():
    async def main():
        worker = asyncio.create_task(brew("tea", 0.3))
        await asyncio.sleep(0.1)
        worker.cancel()

    last = record_steps(main()).steps[-1]
    assert last.kind == "event"
    assert not says(last.what, "Nothing waited for")


async def drops_a_gather():
    asyncio.gather(brew("tea", 0.3))


@pytest.mark.parametrize("main", [drops_it, prints_it, drops_a_gather])
def test_the_last_step_is_not_a_clean_end_after_a_forgotten_await(main):
    last = record_steps(main()).steps[-1]
    assert last.kind == "problem"
    assert any(f"`{TEA}`" in text.values.values() for text in last.what + last.why)


@pytest.mark.parametrize("limit", [0.1, 1])
def test_wait_for_says_whether_the_time_limit_ended_the_work(limit):
    async def main():
        with suppress(TimeoutError):
            await asyncio.wait_for(brew("tea", 0.3), limit)

    recorded = record_steps(main())
    # Before Python 3.12, `wait_for` has a timer of its own and no `asyncio.timeout`.
    timed_out = tells(recorded, "because the time limit has passed", "the timeout asks")
    assert timed_out == tells(recorded, "asks to cancel") == (limit < 0.3)
    assert not any(says(step.what, "asks to cancel", task="`main()`") for step in recorded.steps)


@pytest.mark.parametrize("kept", [False, True])
def test_an_async_generator_is_closed_at_the_end_as_under_asyncio_run(capsys, kept):
    async def numbers():
        try:
            yield 1
        finally:
            print("closed")

    async def main(generators):
        generators.append(numbers())
        await anext(generators[0] if kept else generators.pop())
        print("bye")

    held = [], []
    asyncio.run(main(held[0]))
    printed = "".join(step.printed for step in record_steps(main(held[1])).steps)
    assert printed == capsys.readouterr().out == "bye\nclosed\n"


def test_what_a_callback_prints_has_the_callbacks_time():
    async def main():
        for delay in (1, 2):
            asyncio.get_running_loop().call_later(delay, print, delay)
        await asyncio.sleep(5)

    printed = [(step.clock, step.printed) for step in record_steps(main()).steps if step.printed]
    assert printed == [("1 s", "1\n"), ("2 s", "2\n")]


def told(coroutine):
    steps = record_steps(coroutine).steps
    return " ".join(str(text) for step in steps for text in (*step.what, *step.why))


def test_a_call_keeps_the_arguments_that_it_was_made_with():
    async def countdown(n):
        while n:
            n -= 1
            await asyncio.sleep(1)

    async def main():
        await countdown(3)

    assert set(re.findall(r"countdown\(\d\)", told(main()))) == {"countdown(3)"}


@pytest.mark.parametrize("strategy", [pact_lesson.pact, pact_lesson.pool])
def test_the_librarys_tasks_are_not_said_to_end_otherwise_than_their_calls(strategy):
    async def work(seconds):
        await asyncio.sleep(seconds)
        raise KeyError(seconds)

    async def main():
        await strategy([lambda: work(1), lambda: work(2)], 2)

    text = told(main())
    assert "`library asyncio task` has ended, after `KeyError: 1`" in text
    assert "asks to cancel `library asyncio task #2`." in text
    assert not re.search("was cancelled|` finished", text)


@pytest.mark.parametrize("raises", [False, True])
def test_an_error_is_said_to_go_on_after_finally_only_if_it_led_there(raises):
    async def main():
        try:
            raise KeyError
        except KeyError:
            try:
                if raises:
                    raise ValueError from None
            finally:
                print("tidy")

    assert ("Then the error goes on" in told(main())) == raises
