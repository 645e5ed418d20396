"""A pretend service, for a test."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from operator import attrgetter

import httpx2

from ...i18n import say
from ...simulation.inspection.coroutines import is_await_of_a_plain_value
from ..exercise import exercise
from ..parts import Case, found
from ..rules import calls, outcome
from ..running.loop import stop
from ..script import Scripted

Job = Callable[[httpx2.AsyncClient], Awaitable[list[int]]]


@dataclass(frozen=True, repr=False)
class Requests(Scripted):
    """Its job makes `count` requests, and returns the statuses that it got."""

    count: int

    @property
    def size(self) -> int:
        return self.count

    async def job(self, client: httpx2.AsyncClient) -> list[int]:
        return [await self._status(client, number) for number in range(self.count)]

    async def _status(self, client: httpx2.AsyncClient, number: int) -> int:
        with self.recorder.call(number):
            try:
                return (await client.get("/")).status_code
            except TypeError as error:
                # MockTransport awaits anything that is not a Response, which misleads here.
                if is_await_of_a_plain_value(error):
                    text = say("`service` must return an `httpx2.Response`.")
                    stop(found("wrong result", text))
                raise


async def _with_statuses(job: Job, statuses: list[int]) -> list[int]:
    coming = iter(statuses)

    def service(request: httpx2.Request) -> httpx2.Response:
        return httpx2.Response(next(coming))

    transport = httpx2.MockTransport(service)
    async with httpx2.AsyncClient(base_url="http://test", transport=transport) as client:
        return await job(client)


with_statuses = exercise(
    _with_statuses,
    [
        Case((), Requests(len(statuses)), {"statuses": statuses})
        for statuses in ([503, 200], [429, 503, 503, 201])
    ],
    rules=(outcome.escaped, calls.lost, outcome.results),
    first_argument=attrgetter("job"),
)
