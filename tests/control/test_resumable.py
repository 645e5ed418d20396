import asyncio
import errno
import json
import math
import os
import signal
from collections import OrderedDict
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import numpy
import pytest
from helpers import Boom, come_back_in, from_list, now, virtual

from pact_lesson import Rate, Retry, last_report, resumable, run_virtual, saved

VERSION_1 = Path(__file__).with_name("results_v1.jsonl").read_bytes()
IN_VERSION_1 = [
    (1, "ñandú"),
    (("a", 3), (None, True, 2.5)),
    ({"a": Decimal("1.10"), "b": [1]}, {1: b"\xff"}),
    (UUID(int=7), math.inf),
    (Path("in/a.txt"), "<Response [200]>"),
    (date(2026, 1, 2), datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)),
    (time(3, 4), None),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "results.jsonl"


class Service:
    def __init__(self, fails=lambda item: False):
        self.calls, self.fails = [], fails

    async def __call__(self, item):
        self.calls.append(item)
        await asyncio.sleep(1)
        if self.fails(item):
            raise Boom(f"no {item}")
        return item


def ctrl_c_at(*times):
    for seconds in times:
        asyncio.get_running_loop().call_later(seconds, signal.raise_signal, signal.SIGINT)


@pytest.mark.parametrize("wrap", [list, iter, from_list])
@virtual
async def test_a_second_run_does_only_what_is_left(path, wrap):
    first, second = Service(lambda item: item % 4 == 0), Service()
    report = await resumable(first, wrap(range(10)), path, 3)
    assert (report.done, report.failed, report.complete) == (7, 3, False)
    assert str(report).startswith("7 done, 3 failed.\n  3 x Boom: no 0\n")
    assert [(item, str(error)) for item, error in report.errors] == [
        (item, f"no {item}") for item in (0, 4, 8)
    ]
    report = await resumable(second, wrap(range(10)), str(path), 3)
    assert (second.calls, report.complete, str(report)) == ([0, 4, 8], True, "All 10 done.")
    assert dict(saved(path)) == {item: item for item in range(10)}


@virtual
async def test_items_of_any_ordinary_kind_come_back_as_they_were(path):
    items = [item for item, _ in IN_VERSION_1]
    items += ["1", 1.5, [1], (1,), {"$tuple": [1]}, {1: 2, "1": 3}, "\udcff\u2028\n", None, b"1"]
    await resumable(Service(), items, path, 1)
    assert list(saved(path)) == [(item, item) for item in items]
    assert (await resumable(again := Service(), items, path, 1)).done == len(items)
    assert again.calls == []
    assert all(json.loads(line) for line in path.read_text("utf-8").split("\n")[:-1])


@virtual
async def test_equal_items_are_one_item(path):
    items = [{"a": 1, "b": 2}, OrderedDict(b=2, a=1), 5, numpy.int64(5), 5]
    report = await resumable(service := Service(), items, path, 9)
    assert (len(service.calls), report.done, report.complete) == (2, 2, True)


@virtual
async def test_an_item_is_saved_as_it_was_before_its_call(path):
    async def spoils(item):
        return item.pop("id")

    await resumable(spoils, [{"id": 1}], path, 1)
    assert list(saved(path)) == [({"id": 1}, 1)]


@virtual
async def test_an_item_that_cannot_be_saved_is_refused_before_its_call(path):
    with pytest.raises(TypeError, match="type object can't be saved"):
        await resumable(service := Service(), [1, (2, object()), 3], path, 5)
    assert service.calls == list(dict(saved(path))) == [1]


class Odd:
    def __repr__(self):
        return "<odd>"


class OddService(Service):
    async def __call__(self, item):
        return Odd() if await super().__call__(item) == 3 else item


@pytest.mark.parametrize(
    ("choice", "calls", "result"), [("redo", [3], 3), ("accept", [], "<odd>")], ids=str
)
@virtual
async def test_a_result_that_cannot_be_saved_stops_the_job_and_is_told_until_it_is_settled(
    path, choice, calls, result
):
    report = await resumable(service := OddService(), range(9), path, 2)
    assert (report.done, report.unsaved, report.complete) == (3, 1, False)
    assert "type Odd can't be saved" in str(report)
    for items in (range(9), [0]):
        report = await resumable(service, items, path, 2)
        assert (report.unsaved, report.complete, f'"{choice}"' in str(report)) == (1, False, True)
    assert (service.calls, 3 in dict(saved(path))) == (list(range(9)), False)
    for options in ({"unsaved": choice}, {}):
        report = await resumable(service := Service(), range(9), path, 2, **options)
        assert (str(report), service.calls) == ("All 9 done.", calls if options else [])
    assert list(saved(path, [3])) == [(3, result)]


@pytest.mark.parametrize("choice", ["redo", "accept"])
@virtual
async def test_a_repr_that_version_1_saved_is_told_until_it_is_settled(path, choice, caplog):
    path.write_bytes(VERSION_1)
    item, text = IN_VERSION_1[4]
    report = await resumable(service := Service(), [item], path, 1)
    assert (report.done, report.unsaved, report.complete, service.calls) == (0, 1, False, [])
    assert (dict(saved(path, [item])), "only the repr" in caplog.text) == ({item: text}, True)
    assert (await resumable(service, [item], path, 1, unsaved=choice)).complete
    results = [result for each, result in saved(path) if each == item]
    assert results == [item if choice == "redo" else text]


@pytest.mark.parametrize("first", [None, VERSION_1])
@pytest.mark.parametrize("other", [None, "Translate", ("Summarise", 1)])
@virtual
async def test_a_file_adopts_a_version_and_then_refuses_any_other(path, first, other):
    if first:
        path.write_bytes(first)
    for items in ([7], [7, 8]):
        await resumable(service := Service(), items, path, 1, version="Summarise")
    path.write_bytes(before := path.read_bytes() + b'{"ite')
    with pytest.raises(
        ValueError, match=r"version .Summarise., and this run has .*name a new file"
    ) as caught:
        await resumable(service, [9], path, 1, version=other)
    assert (path.read_bytes(), service.calls) == (before, [8])
    line = 11 if first else 1
    assert f"from line {line}." in str(caught.value)
    path.write_bytes(before.replace(b', "job": "Summarise"', b""))
    assert (await resumable(service, [7, 9], path, 1, version=other)).done == 2


@virtual
async def test_saved_gives_the_items_that_are_asked_for_in_their_order(path):
    await resumable(Service(lambda item: item == 2), range(6), path, 3)
    assert list(saved(path, iter([5, 2, 1.0, 99, 5]))) == [(5, 5), (1.0, 1), (5, 5)]


@pytest.mark.parametrize("result", ["sent", Odd()], ids=type)
@virtual
async def test_rows_that_the_function_has_changed_are_still_the_same_rows(path, result):
    rows, calls = [{"id": 1}, {"id": 2, "sent": False}], []

    async def send(row):
        calls.append(row["id"])
        await asyncio.sleep(1)
        row["sent"] = True
        return result

    await resumable(send, rows, path, 2)
    result, calls_so_far = "sent", 4 if isinstance(result, Odd) else 2
    for again in (rows, rows * 2, [{"id": 1}, {"id": 2, "sent": False}]):
        assert str(await resumable(send, again, path, 2, unsaved="redo")) == "All 2 done."
        assert list(saved(path, again)) == [(row, "sent") for row in again]
    assert len(calls) == calls_so_far


@virtual
async def test_an_item_is_not_skipped_because_another_was_changed_into_its_equal(path):
    async def next_page(cursor):
        cursor["page"] += 1
        return cursor["page"]

    await resumable(next_page, [{"page": 1}], path, 1)
    assert (await resumable(next_page, [{"page": 1}, {"page": 2}], path, 1)).done == 2
    assert list(saved(path, [{"page": 1}, {"page": 2}])) == [({"page": 1}, 2), ({"page": 2}, 3)]


@virtual
async def test_the_first_error_of_each_kind_has_its_traceback(path):
    def helper(item):
        return item + "one"

    async def buggy(item):
        return helper(item) if item % 2 else len(item)

    text = str(await resumable(buggy, range(6), path, 1))
    assert (text.count("3 x TypeError"), text.count("in buggy"), text.count("File ")) == (2, 2, 3)
    assert 'return item + "one"' in text


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", ""])
@virtual
async def test_a_file_in_another_encoding_is_named_as_that_and_stays_as_it_was(path, encoding, end):
    text = "\n".join(VERSION_1.decode().splitlines()[:2]) + end
    path.write_bytes(text.encode(encoding))
    with pytest.raises(ValueError, match=r"UTF-16 or Windows-1252.*Save it as UTF-8"):
        await resumable(Service(), [1], path, 1)
    assert path.read_bytes() == text.encode(encoding)


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EINVAL])
@virtual
async def test_a_job_runs_on_a_file_system_without_locks(path, monkeypatch, code):
    def no_locks(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock" if os.name == "posix" else "msvcrt.locking", no_locks)
    assert (await resumable(Service(), range(3), path, 1)).complete


@virtual
async def test_a_job_runs_where_an_empty_file_has_another_identity(path, monkeypatch):
    def as_on_fat(descriptor, usual=os.fstat):
        mode, inode, *others = details = usual(descriptor)
        return details if details.st_size else os.stat_result((mode, inode + 1, *others))

    monkeypatch.setattr("os.fstat", as_on_fat)
    assert (await resumable(Service(), range(3), path, 1)).complete


@pytest.mark.parametrize(
    "text",
    [
        b'{"my": "settings"}',
        b'{"item": 1, "result": 2}\n',
        b"notes\nwithout an end",
        b"[1]\n",
        b"\x89PNG\0\xff",
        VERSION_1.replace(b'"version": 1', b'"version": 3'),
        VERSION_1 + b"my note",
        VERSION_1.replace(b'"error": "Time', b"\n"),
    ],
)
@virtual
async def test_a_file_that_is_not_ours_stays_as_it_was(path, text):
    path.write_bytes(text)
    with pytest.raises(ValueError, match=r"results\.jsonl"):
        await resumable(service := Service(), [99], path, 1)
    with pytest.raises(ValueError, match=r"results\.jsonl"):
        list(saved(path))
    assert (path.read_bytes(), service.calls) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        VERSION_1,
        VERSION_1.rstrip(),
        b"\xef\xbb\xbf" + VERSION_1.replace(b"\n", b"\r\n"),
        b"\n" + VERSION_1.replace(b"\n", b"\n \n"),
        VERSION_1 + b'{"ite',
        VERSION_1 + b'{"item": 2, "result": "\xc3',
        VERSION_1 + b"\0" * 99,
    ],
)
@virtual
async def test_version_1_opens_whole_however_it_was_last_saved(path, text):
    path.write_bytes(text)
    assert list(saved(path)) == IN_VERSION_1
    await resumable(Service(), [2, *(item for item, _ in IN_VERSION_1)], path, 1)
    assert list(saved(path)) == [*IN_VERSION_1, (2, 2)]


@virtual
async def test_a_file_in_use_is_refused_to_a_second_job_but_can_be_read(path):
    first = asyncio.create_task(resumable(Service(), range(3), path, 1))
    await asyncio.sleep(1.5)
    with pytest.raises(ValueError, match="Another job"):
        await resumable(Service(), range(3), path, 1)
    assert list(saved(path)) == [(0, 0)]
    assert (await first).complete


def test_ctrl_c_finishes_what_is_open_in_every_job_and_then_ends_the_program(path, caplog):
    usual, services = signal.getsignal(signal.SIGINT), [Service(), Service()]
    other, went_on = path.parent / "new" / "other", []

    async def then_more(job):
        went_on.append(await job)

    async def main():
        ctrl_c_at(1.5)
        await asyncio.gather(
            then_more(resumable(services[0], iter(range(60)), path, 10)),
            then_more(resumable(services[1], range(60), other, 10, rate=Rate(5, per=9))),
        )

    with pytest.raises(KeyboardInterrupt):
        run_virtual(main())
    reports = last_report(path), last_report(other)
    assert [(report.done, report.complete) for report in reports] == [(20, False), (5, False)]
    assert "20 done, 0 failed. Stopped early: it was interrupted" in caplog.text
    assert (went_on, services[0].calls) == ([], list(dict(saved(path))))
    assert signal.getsignal(signal.SIGINT) is usual
    run_virtual(resumable(Service(), [], path, 1))
    with pytest.raises(LookupError):
        last_report(path)


def test_at_ctrl_c_sessions_are_closed_and_saved(path):
    rate, sessions = Rate(5), set()

    async def with_a_session(item):
        async with rate.slot():
            sessions.add(item)
        try:
            await asyncio.sleep(3)
        finally:
            async with rate.slot():
                sessions.remove(item)

    async def main():
        ctrl_c_at(1.5)
        await resumable(with_a_session, range(99), path, 10)

    with pytest.raises(KeyboardInterrupt):
        run_virtual(main())
    assert (sessions, len(list(saved(path)))) == (set(), 10)


def test_at_ctrl_c_a_job_inside_a_task_goes_on_as_a_part_of_that_task(path):
    async def outer(name):
        return (await resumable(Service(), range(5), path.with_name(name), 1)).done

    async def main():
        ctrl_c_at(1.5)
        await resumable(outer, ["a", "b"], path, 1)

    with pytest.raises(KeyboardInterrupt):
        run_virtual(main())
    assert list(saved(path)) == [("a", 5)]


def test_a_second_ctrl_c_ends_it_at_once_and_frees_the_file(path):
    @virtual
    async def job(*presses):
        ctrl_c_at(*presses)
        await resumable(Service(), range(3), path, 1)

    with pytest.raises(KeyboardInterrupt):
        job(1.2, 1.4)
    assert list(saved(path)) == [(0, 0)]
    job()
    assert len(list(saved(path))) == 3


@virtual
async def test_a_run_of_failures_stops_it_but_never_at_the_same_items_twice(path):
    service = Service(lambda item: 10 <= item < 40)
    report = await resumable(service, range(100), path, 1)
    assert (report.done, report.failed, report.complete) == (10, 20, False)
    assert "20 tasks in a row" in str(report)
    report = await resumable(service, range(100), path, 1)
    assert (report.done, report.failed, report.stopped) == (70, 30, "")


@virtual
async def test_a_job_that_is_still_broken_pays_for_no_more_calls_than_the_first_time(path):
    for version in ("typo", "another typo", None):  # a file without results takes any version
        service = Service(lambda _: True)
        report = await resumable(service, range(300), path, 1, version=version)
        assert (len(service.calls), "put right" in str(report)) == (20, True)
    assert (await resumable(Service(), range(300), path, 9)).complete


@virtual
async def test_a_broken_source_or_a_very_long_wait_gives_a_report_with_the_error(path):
    def source():
        yield 1
        raise OSError("the list broke")

    async def banned(item):
        raise come_back_in(7200)

    report = await resumable(Service(), source(), path, 5)
    assert (report.done, report.complete, type(report.error)) == (1, False, OSError)
    assert "the list broke" in str(report)
    report = await resumable(banned, range(9), path, 1)
    assert (report.failed, report.complete, type(report.error)) == (1, False, Boom)
    assert "Stopped early: the service wants no calls for 7,200 s" in str(report)


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@virtual
async def test_a_full_disk_stops_it_and_leaves_a_sound_file(path):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        report = await resumable(service := Service(), range(99), path, 2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (report.complete, type(report.error)) == (False, OSError)
    assert len(service.calls) - 2 <= report.done == len(list(saved(path)))
    assert path.read_bytes().endswith(b"}\n")


@virtual
async def test_limits_apply_and_progress_hears_of_each_outcome_once_it_is_saved(path):
    seen = []

    def progress(report):
        seen.append((now(), report.done, report.failed, len(list(saved(path)))))

    limits = {"rate": Rate(1), "retry": Retry(TimeoutError, backoff=0), "timeout": 2}
    await resumable(asyncio.sleep, [1, 5], path, 1, progress=progress, **limits)
    assert seen == [(1, 1, 0, 1), (10, 1, 1, 1), (10, 1, 1, 1)]
    await resumable(asyncio.sleep, [1], path, 1, progress=progress)
    assert seen[3:] == [(10, 1, 0, 1)]


@pytest.mark.parametrize(
    "wrong",
    [
        {"function": 1},
        {"items": "users.txt"},
        {"path": 10},
        {"concurrency": 0},
        {"failures_in_a_row": 0},
        {"progress": True},
        {"rate": 10},
        {"version": object()},
        {"unsaved": "ignore"},
    ],
)
@virtual
async def test_a_bad_argument_is_named_before_the_file_is_made(path, wrong):
    arguments = {"function": Service(), "items": [1], "path": path, "concurrency": 1}
    with pytest.raises((TypeError, ValueError), match=next(iter(wrong))):
        await resumable(**arguments | wrong)
    assert not path.exists()


@virtual
async def test_a_blocking_function_is_an_error_at_its_first_call(path):
    with pytest.raises(TypeError, match="async def"):
        await resumable((calls := []).append, range(9), path, 5)
    assert calls == [0]


@pytest.mark.skipif(os.name != "posix", reason="Windows doesn't let an open file be replaced")
@pytest.mark.parametrize("how", ["replaced", "rewritten", "deleted"])
@virtual
async def test_a_file_that_is_changed_during_the_run_stops_it_and_gets_the_open_calls(path, how):
    def edit():
        header, _, *others = path.read_bytes().splitlines(keepends=True)
        if how != "rewritten":
            path.unlink()
        if how != "deleted":
            path.write_bytes(b"".join([header, *others]))

    asyncio.get_running_loop().call_later(2.5, edit)
    report = await resumable(Service(), range(20), path, 2)
    assert (report.complete, "was changed" in str(report)) == (False, True)
    assert {4, 5} <= dict(saved(path)).keys()
    assert (await resumable(Service(), range(20), path, 2)).complete
    assert sorted(dict(saved(path))) == list(range(20))
