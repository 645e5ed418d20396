import asyncio
import io
from random import Random

import pytest
from helpers import Boom, from_list, now, virtual

from pact_lesson import lines, throttle_bytes


def cut(data, size):
    return from_list([data[at : at + size] for at in range(0, len(data), size)])


async def read(chunks, **options):
    seen = []
    try:
        async for line in lines(chunks, **options):
            seen.append(line)
    except (ValueError, Boom) as error:
        return seen, error
    return seen, None


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", []),
        (b"\xef\xbb\xbf", []),
        (b"a\r\nb\r\n", ["a", "b"]),
        (b"a\rb\r\r\n\nc", ["a", "b", "", "", "c"]),
        ("\ufeffação 🎉\nfin".encode(), ["ação 🎉", "fin"]),
        ("a\x0cb\u2028c\n".encode(), ["a\x0cb\u2028c"]),
    ],
)
@virtual
async def test_lines_are_alike_at_any_chunk_size(data, expected):
    for size in range(1, len(data) + 2):
        assert await read(cut(data, size)) == (expected, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("seed", range(15))
@virtual
async def test_any_text_reads_as_python_reads_a_file(encoding, seed):
    dice = Random(seed)
    data = "".join(dice.choices("aç€ \r\n", k=80)).encode(encoding)
    expected = [line.removesuffix("\n") for line in io.TextIOWrapper(io.BytesIO(data), encoding)]
    assert await read(cut(data, dice.randint(1, 9)), encoding=encoding) == (expected, None)


@pytest.mark.parametrize(
    ("data", "good", "message"),
    [
        (b"a\r\nb\rS\xe3o\nd", ["a", "b"], "Line 3 is not utf-8"),
        (b"\xef\xbb\xbfa\n\xff", ["a"], "Line 2 is not utf-8"),
        (b"a\n\xc3", ["a"], "Line 2 is not utf-8"),
        (b"\xef\xbb", [], "Line 1 is not utf-8"),
        (b"12345\r\n123456\n", ["12345"], "Line 2 is longer than max_line"),
    ],
)
@virtual
async def test_a_bad_line_is_named_after_the_good_ones(data, good, message):
    for size in range(1, len(data) + 1):
        seen, error = await read(cut(data, size), max_line=5)
        assert seen == good
        assert message in str(error)


@virtual
async def test_a_line_without_end_fails_promptly_and_closes_the_source():
    log = []

    async def endless():
        try:
            while True:
                log.append("chunk")
                yield b"x" * 10
        finally:
            log.append("closed")

    _, error = await read(throttle_bytes(endless(), 10), max_line=25)
    assert "Line 1" in str(error)
    assert log == ["chunk"] * 3 + ["closed"]


@virtual
async def test_the_sources_error_arrives_and_the_partial_line_does_not():
    async def source():
        yield b"whole\npart"
        raise Boom

    seen, error = await read(source())
    assert seen == ["whole"]
    assert isinstance(error, Boom)


@virtual
async def test_each_chunk_waits_for_its_own_bytes():
    chunks = throttle_bytes(from_list([b"x" * 100, b"x" * 300, b"x" * 50]), 100)
    assert [now() async for _ in chunks] == [1, 4, 4.5]


@virtual
async def test_idle_time_earns_one_second_at_most():
    chunks = throttle_bytes(cut(b"x" * 250, 50), 100)
    await anext(chunks)
    await asyncio.sleep(59.5)
    assert [now() async for _ in chunks] == [60, 60, 60.5, 61]
