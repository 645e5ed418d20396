"""What `resumable` saves can be given back, for the values that people really have."""

import asyncio
import enum
import ipaddress
import math
import subprocess
import sys
from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

import numpy
import pandas
import pydantic
import pytest

from pact_lesson import resumable, run_virtual, saved


@pytest.fixture
def run(tmp_path):
    def run(function, items):
        calls = []

        async def call(item):
            calls.append(item)
            return function(item)

        report = run_virtual(resumable(call, items, tmp_path / "results", 1))
        return report, len(calls), [result for _, result in saved(tmp_path / "results", items)]

    return run


class Mood(enum.Enum):
    GLAD = "glad"


class Size(enum.StrEnum):
    LARGE = "L"


class Point(NamedTuple):
    x: int
    y: float


@dataclass(frozen=True, slots=True)
class Row:
    id: int
    text: str = ""


class Usage(pydantic.BaseModel, extra="allow"):
    tokens: int = pydantic.Field(alias="totalTokens")


class Answer(pydantic.BaseModel):
    mood: Mood
    when: datetime
    usage: list[Usage]
    link: pydantic.HttpUrl
    host: ipaddress.IPv4Address
    raw: bytes
    tags: set[str]
    score: float = math.inf
    hidden: str = pydantic.Field("", exclude=True)


ANSWER = Answer(
    mood="glad",
    when=datetime(2026, 1, 2, tzinfo=UTC),
    usage=[{"totalTokens": 5, "cached": 2}],
    link="https://example.org/a",
    host="127.0.0.1",
    raw=b"\xff",
    tags={"a", "b"},
    hidden="kept",
)


@pytest.mark.parametrize(
    "value",
    [
        {1: "a", 10: "b", 2: "c"},
        {"b": 1, "a": 2},
        {"$set": {"sent": True}},
        {"$tuple": [1], "as": "set"},
        {1, (2, 3), "4"},
        {frozenset([1]): frozenset([2])},
        timedelta(days=-1, microseconds=1),
        [0.5] * 20 + [math.inf],
    ],
    ids=repr,
)
def test_a_built_in_value_comes_back_as_itself(run, value):
    _, _, (back,) = run(lambda _: value, [0])
    assert (type(back), back) == (type(value), value)
    assert not isinstance(value, dict) or list(back) == list(value)


@pytest.mark.parametrize(
    ("value", "make"),
    [
        (ANSWER, Answer.model_validate),
        (ANSWER, lambda data: Answer(**data)),
        (pydantic.RootModel[list[int]]([1]), pydantic.RootModel[list[int]]),
        (Row(1, "a"), lambda data: Row(**data)),
        ({Row(1), Row(2)}, lambda rows: {Row(**row) for row in rows}),
        (Mood.GLAD, Mood),
        ({Size.LARGE: 1}, dict),
        (Point(1, 2.5), Point._make),
        (deque([1]), deque),
        (1 + 2j, complex),
        (Fraction(1, 3), Fraction),
        (numpy.float32(0.1), numpy.float32),
        (numpy.longdouble(1) / 3, numpy.longdouble),
        (numpy.bool_(True), numpy.bool_),
        (numpy.datetime64("2026-01-02T03:04:05.123456789"), numpy.datetime64),
        (numpy.timedelta64(5000, "ns"), numpy.timedelta64),
        (pandas.Timestamp("2026-01-02 03:04", tz="Europe/Madrid"), pandas.Timestamp),
        (pandas.Timestamp("2026-01-02 03:04:05.123456789"), pandas.Timestamp),
        (pandas.Timedelta(1001, "ns"), pandas.Timedelta),
        (pandas.Period("2026Q1"), pandas.Period),
    ],
    ids=lambda each: type(each).__name__,
)
def test_an_object_is_saved_as_data_that_its_constructor_accepts_and_is_an_item_too(
    run, value, make
):
    report, calls, (back,) = run(lambda item: item, [value])
    assert (report.complete, calls, make(back)) == (True, 1, value)
    assert run(lambda item: item, [value])[1] == 0


@pytest.mark.parametrize(
    "array",
    [
        numpy.random.default_rng(0).random(1536, dtype="float32"),
        numpy.array([[1.5, math.nan], [2, 3]]),
        numpy.array(["a", "b"]),
        numpy.array(["2026-01-02", "NaT"], dtype="datetime64[ns]"),
        numpy.array(7),
    ],
    ids=lambda array: str(array.dtype),
)
def test_an_array_comes_back_whole(run, array):
    _, _, (back,) = run(lambda _: array, [0])
    numpy.testing.assert_array_equal(numpy.array(back, dtype=array.dtype), array)


TABLE = pandas.DataFrame(
    {
        "id": [3, 1, 2],
        "score": [0.5, math.nan, 1],
        "when": pandas.to_datetime(["2026-01-02", None, "2026-01-04"]),
    }
)


@pytest.mark.parametrize(
    "value",
    [TABLE, TABLE.set_index("id"), TABLE.sort_values("id"), TABLE["score"], TABLE.iloc[0]],
    ids=range(5),
)
def test_a_table_comes_back_whole(run, value):
    _, _, (back,) = run(lambda _: value, [0])
    assert type(value)(back).equals(value)


def test_what_pandas_lacks_comes_back_as_none(run):
    missing = [pandas.NaT, pandas.NA, numpy.datetime64("NaT", "ns")]
    assert run(lambda _: missing, [0])[2] == [[None] * 3]


@pytest.mark.parametrize(
    "value",
    [{Row(1): 1}, {Mood.GLAD: 1, "glad": 2}, pandas.concat([TABLE] * 2), pydantic.SecretStr("a")],
    ids=type,
)
def test_a_value_that_could_not_come_back_whole_is_not_called_saved(run, value):
    report, _, results = run(lambda _: value, [0])
    assert (report.complete, report.unsaved, results) == (False, 1, [])


def test_a_blank_cell_that_turns_the_ids_into_floats_repeats_no_call(run):
    rows = pandas.DataFrame({"id": [1, 2]}).to_dict("records")
    with_a_blank = pandas.DataFrame({"id": [1, 2, None]}).to_dict("records")
    assert [run(str, items)[1] for items in (rows, with_a_blank, with_a_blank)] == [2, 1, 0]


def test_the_order_of_keys_and_members_does_not_make_another_item(run):
    items = [{1: "a", 2: "b"}, {2: "b", 1.0: "a"}, {1, 10, 2}, {2.0, 1.0, 10.0}, [1, 2], [2, 1]]
    assert run(str, items)[1] == 4


def test_a_row_with_nat_that_version_1_saved_is_not_called_again(run, tmp_path):
    (tmp_path / "results").write_text(
        '{"format": "pact-results", "version": 1}\n'
        '{"item": {"at": {"$datetime": "0001-01-01T00:00:00"}}, "result": {"$set": [1]}}\n'
    )
    assert run(str, [{"at": pandas.NaT}])[1:] == (0, [{"$set": [1]}])


def test_a_table_in_place_of_its_rows_is_refused(tmp_path):
    with pytest.raises(TypeError, match="to_dict"):
        run_virtual(resumable(asyncio.sleep, TABLE, tmp_path / "results", 1))


def test_the_library_imports_none_of_these_packages(tmp_path):
    program = """
import asyncio, sys
from pact_lesson import resumable
print(asyncio.run(resumable(lambda item: asyncio.sleep(0, {item}), [1], sys.argv[1], 1)))
print({"numpy", "pandas", "pydantic"} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "results"])
    assert printed.decode().splitlines() == ["All 1 done.", "set()"]
