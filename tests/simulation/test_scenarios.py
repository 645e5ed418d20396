import asyncio
from dataclasses import dataclass
from functools import cached_property, partial

import pytest
from helpers import virtual

from pact_lesson import (
    DeleteUsers,
    InsertRows,
    ProcessFile,
    QuotaExceeded,
    Scenario,
    SendInvoices,
    ServiceError,
    Summarise,
    UserNotFound,
    find_limit,
    lines,
    pact,
    pool,
    run_virtual,
    simulate,
    throttle_bytes,
)


@pytest.mark.parametrize(
    ("window", "accepted"),
    [("sliding", [0, 1, 5]), ("fixed", [0, 1, 3, 4]), ("token-bucket", [0, 1, 4, 5])],
)
@pytest.mark.parametrize("per", [1, 60])
def test_each_kind_of_window_counts_in_its_own_way(window, accepted, per):
    async def at_set_times(api):
        async def call(user, time):
            await asyncio.sleep(time * per)
            return await api.delete_user(user)

        times = [0.8, 0.8, 0.9, 1.1, 1.3, 1.8]
        await asyncio.gather(*map(call, range(6), times), return_exceptions=True)

    run = simulate(at_set_times, DeleteUsers(6, quota=2, per=per, window=window))
    assert [span.task for span in run.spans if span.status == "succeeded"] == accepted


def test_the_api_works_on_the_real_clock_and_then_on_the_virtual_one():
    api = DeleteUsers(3, quota=1, latency=0)

    async def two_at_once():
        return await asyncio.gather(api.delete_user(0), api.delete_user(1), return_exceptions=True)

    first, second = asyncio.run(two_at_once())
    assert first == 0
    assert isinstance(second, QuotaExceeded)
    assert str(second) == "QUOTA_EXCEEDED : Exceeded quota for deleting accounts."
    assert run_virtual(api.delete_user(1)) == 1
    assert api.remaining == [2]


@virtual
async def test_a_call_cancelled_in_transit_still_deletes():
    api = DeleteUsers(2, transit=1)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(api.delete_user(0), 1e-6)
    assert api.remaining == [0, 1]
    await asyncio.sleep(1)
    with pytest.raises(UserNotFound):
        await api.delete_user(0)


@pytest.mark.parametrize(
    ("scenario", "setting"),
    [
        (DeleteUsers, {"users": -1}),
        (DeleteUsers, {"quota": 0}),
        (DeleteUsers, {"window": "leaky"}),
        (DeleteUsers, {"latency": (0.4, 0.1)}),
        (DeleteUsers, {"failing": [100]}),
        (DeleteUsers, {"failing": 3}),
        (DeleteUsers, {"stalls": 2}),
        (DeleteUsers, {"per": 0}),
        (DeleteUsers, {"change": (5, 0)}),
        (Summarise, {"tokens": 100}),
        (SendInvoices, {"count": -1}),
        (InsertRows, {"max_open": 0}),
        (ProcessFile, {"line_length": 5}),
    ],
)
def test_a_bad_setting_is_named(scenario, setting):
    with pytest.raises((ValueError, TypeError), match=next(iter(setting))):
        scenario(**setting)


@virtual
async def test_the_database_wants_its_steps_in_order():
    db = InsertRows(3)
    with pytest.raises(ServiceError, match="NOT_CONNECTED"):
        await db.insert(0)
    await db.connect()
    with pytest.raises(ServiceError, match="NO_SUCH_TABLE"):
        await db.insert(0)
    await db.create_table()
    assert await db.insert(0) == 0


def test_the_database_slows_and_then_refuses():
    runs = {n: simulate(pool, InsertRows(2000), concurrency=n) for n in (10, 25, 100, 101)}
    assert runs[25].duration < runs[10].duration < runs[100].duration
    assert (runs[100].refused, runs[101].refused) == (0, 1)
    assert not runs[101].facts["connected"]


async def throttled(file, speed):
    work = [
        asyncio.create_task(file.process(line))
        async for line in lines(throttle_bytes(file.chunks(), speed))
    ]
    await asyncio.gather(*work)


@virtual
async def test_the_files_limit_is_where_the_lesson_says():
    async def probe(kb):
        return simulate(throttled, ProcessFile(), speed=kb * 1000).complete

    found = await find_limit(probe, 2, 20, precision=0.1)
    assert [value for value, _ in found.probes[:4]] == [11, 6.5, 8.75, 7.625]
    assert found.best == pytest.approx(8.2, abs=0.1)


def test_a_list_of_tasks_holds_the_whole_file_and_a_stream_does_not():
    whole = simulate(pool, ProcessFile(100), concurrency=5)
    assert whole.facts["memory"] == 8000
    assert 0 <= whole.facts["billed_ms"] - whole.duration * 1000 < 1
    assert simulate(throttled, ProcessFile(100), speed=1000).facts["memory"] < 1500


def test_a_retried_line_frees_its_memory_once():
    async def twice(file):
        async for line in lines(file.chunks()):
            await file.process(line)
            await file.process(line)
        await file.read()

    assert simulate(twice, ProcessFile(10)).facts["memory"] == 800


@pytest.mark.parametrize(
    ("limit", "name"), [({"requests": 5}, "requests"), ({"tokens": 5000}, "tokens")]
)
def test_the_text_api_refuses_on_either_limit(limit, name):
    run = simulate(pool, Summarise(30, **limit), concurrency=30, fail_fast=False)
    accepted = [result.tokens for result in run.results if not isinstance(result, Exception)]
    assert {"requests": len(accepted), "tokens": sum(accepted)}[name] <= limit[name]
    assert run.refused == 30 - len(accepted) > 0
    assert all(name in error for error in run.details.error if error)


@pytest.mark.parametrize(("key", "twice"), [(None, True), ("same", False)])
def test_an_invoice_is_sent_twice_unless_its_key_is_repeated(key, twice):
    async def repeats(api):
        await asyncio.gather(*(api.send(0, key) for _ in range(5)), return_exceptions=True)

    assert bool(simulate(repeats, SendInvoices(1, seed=1)).facts["twice"]) == twice


def test_a_scenarios_total_is_the_tasks_that_it_began_with():
    @dataclass(frozen=True)
    class Inbox(Scenario):
        @cached_property
        def unread(self):
            return {0, 1, 2}

        async def read(self, letter):
            with self.recorder.call(letter):
                self.unread.remove(letter)

        def tasks(self):
            return [partial(self.read, letter) for letter in self.unread]

    assert simulate(pact, Inbox()).headline.startswith("3 of 3 done")
