"""Chunks of bytes that end anywhere."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

from ..exercise import exercise
from ..parts import Case
from ..rules import outcome
from ..script import Scripted


@dataclass(frozen=True, repr=False)
class Download(Scripted):
    pieces: tuple[bytes, ...]

    @property
    def size(self) -> int:
        return len(self.pieces)

    async def chunks(self) -> AsyncIterator[bytes]:
        for number, piece in enumerate(self.pieces):
            with self.recorder.call(number):
                await asyncio.sleep(0.1)
            yield piece


async def _whole_lines(chunks: AsyncIterator[bytes]) -> list[str]:
    found = []
    rest = b""
    async for chunk in chunks:
        pieces = (rest + chunk).split(b"\n")
        rest = pieces.pop()
        found += [piece.decode() for piece in pieces]
    if rest:
        found.append(rest.decode())
    return found


DOWNLOADS = (
    (b"tea\n", b"milk\n"),
    (b"tea\nmi", b"lk\n honey \n"),
    (b"co", b"ff", b"ee\ntea\n"),
    (b"tea", b"\n", b"\nmilk", b"\n"),
    (b"tea\n", b"a", b"b\nm", b"ilk"),
    (b"t", b"ea\n", b"c", b"af\xc3", b"\xa9\n"),
    (),
)
whole_lines = exercise(
    _whole_lines,
    [Case((repr(list(each)),), Download(each), twists=not each) for each in DOWNLOADS],
    rules=(outcome.escaped, outcome.results),
    first_argument=Download.chunks,
)
