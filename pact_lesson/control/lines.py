"""Streams of bytes: cut into lines, or slowed down."""

import asyncio
import codecs
import re
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import aclosing

from ._source import close
from .arguments import positive, whole

# Not str.splitlines, which also cuts at form feeds and other characters that data contains.
LINE_END = re.compile(r"\r\n|\r|\n")
PIECE = 2**16  # bytes decoded at a time, however large a chunk is
BAD = "\udcff"  # in no real text, so it can mark where bytes didn't decode
codecs.register_error("pact-mark", lambda error: (BAD, error.end))


async def lines(
    chunks: AsyncIterable[bytes], *, encoding: str = "utf-8-sig", max_line: int = 2**20
) -> AsyncGenerator[str, None]:
    """Yield the lines in `chunks`, without their ends (LF, CRLF or CR).

    Bytes that don't decode, or a line of more than `max_line` characters, raise a
    ValueError with the line's number, after the lines before it.
    """
    whole("max_line", max_line)
    number, line, after_cr = 1, "", False
    async with aclosing(_decode(chunks, encoding)) as texts:
        async for text in texts:
            # The two halves of a CRLF can arrive in different chunks.
            pieces = LINE_END.split(text.removeprefix("\n") if after_cr else text)
            after_cr = text.endswith("\r") if text else after_cr
            for position, piece in enumerate(pieces, start=1):
                line += piece
                if BAD in piece:
                    raise ValueError(
                        f"Line {number} is not {encoding} text. Save the file as UTF-8, or name "
                        "the encoding it was saved in. A wrong guess can misread it silently."
                    )
                if len(line) > max_line:
                    raise ValueError(
                        f"Line {number} is longer than max_line, {max_line} characters"
                    )
                if position < len(pieces):
                    yield line
                    number, line = number + 1, ""
    if line:
        yield line


async def _decode(chunks: AsyncIterable[bytes], encoding: str) -> AsyncGenerator[str, None]:
    decoder = codecs.getincrementaldecoder(encoding)("pact-mark")
    try:
        async for chunk in chunks:
            if isinstance(chunk, str):
                raise TypeError("lines needs chunks of bytes, not str: read in binary mode")
            for start in range(0, len(chunk), PIECE):
                yield decoder.decode(chunk[start : start + PIECE])
    finally:
        await close(chunks)
    # utf-8-sig reports no error if the input ends inside a byte-order mark, so check for that.
    yield decoder.decode(b"", final=True) + (BAD if decoder.getstate()[0] else "")


async def throttle_bytes(
    chunks: AsyncIterable[bytes], bytes_per_second: float
) -> AsyncGenerator[bytes, None]:
    """Delay chunks to average `bytes_per_second`, with bursts of at most one second's worth."""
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
