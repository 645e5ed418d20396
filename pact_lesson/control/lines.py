"""Streams of bytes: cut into lines, or slowed down."""

import asyncio
import codecs
import re
from collections.abc import AsyncGenerator, AsyncIterable, Iterator
from contextlib import aclosing

from .arguments import positive, whole
from .sources import close

# Not str.splitlines, which also cuts at form feeds and other characters that data contains.
LINE_END = re.compile(r"\r\n|\r|\n")
PIECE = 2**16  # bytes decoded at a time, however large a chunk is


async def lines(
    chunks: AsyncIterable[bytes], *, encoding: str = "utf-8-sig", max_line: int = 2**20
) -> AsyncGenerator[str, None]:
    """Yield the lines in `chunks`, without their ends (LF, CRLF or CR).

    Bytes that don't decode, or a line of more than `max_line` characters, raise a
    ValueError with the line's number, after the lines before it.
    """
    whole("max_line", max_line)
    number, length = 1, 0
    parts: list[str] = []  # the line so far
    after_cr = False
    try:
        async with aclosing(_decode(chunks, encoding)) as texts:
            async for text in texts:
                # The two halves of a CRLF can arrive in different chunks.
                pieces = LINE_END.split(text.removeprefix("\n") if after_cr else text)
                after_cr = text.endswith("\r")
                for position, piece in enumerate(pieces, start=1):
                    parts.append(piece)
                    length += len(piece)
                    if length > max_line:
                        raise ValueError(
                            f"Line {number} is longer than max_line, {max_line} characters"
                        )
                    if position < len(pieces):
                        yield "".join(parts)
                        number, length, parts = number + 1, 0, []
    except _Undecodable as error:
        raise ValueError(
            f"Line {number} is not {encoding} text. If it was saved in another encoding, "
            'name it: encoding="cp1252" or "utf-16", for example.'
        ) from error.__cause__
    if length:
        yield "".join(parts)


class _Undecodable(Exception):
    """Keeps our decoder's errors apart from any that the source raises."""


async def _decode(chunks: AsyncIterable[bytes], encoding: str) -> AsyncGenerator[str, None]:
    decoder = codecs.getincrementaldecoder(encoding)()

    def decode(data: bytes, final: bool = False) -> Iterator[str]:
        state = decoder.getstate()
        try:
            yield decoder.decode(data, final)
        except UnicodeError as error:
            if len(data) <= 1:
                raise _Undecodable from error
            # Go over it again byte by byte, so that the good lines still come out.
            decoder.setstate(state)
            for at in range(len(data)):
                yield from decode(data[at : at + 1])

    try:
        async for chunk in chunks:
            if isinstance(chunk, str):
                raise TypeError("lines needs chunks of bytes, not str: read in binary mode")
            for start in range(0, len(chunk), PIECE):
                for text in filter(None, decode(chunk[start : start + PIECE])):
                    yield text
    finally:
        await close(chunks)
    for text in filter(None, decode(b"", final=True)):
        yield text
    if decoder.getstate()[0]:  # utf-8-sig keeps quiet about half a byte-order mark
        raise _Undecodable


async def throttle_bytes(
    chunks: AsyncIterable[bytes], bytes_per_second: float
) -> AsyncGenerator[bytes, None]:
    """Yield each chunk once its bytes are paid for. Idle time earns one second's worth at most."""
    positive("bytes_per_second", bytes_per_second)
    now = asyncio.get_running_loop().time
    paid_until = now()
    try:
        async for chunk in chunks:
            paid_until = max(paid_until, now() - 1) + len(chunk) / bytes_per_second
            await asyncio.sleep(paid_until - now())
            yield chunk
    finally:
        await close(chunks)
