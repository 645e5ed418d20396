"""A file that lists the work that is done."""

import asyncio
import io
from dataclasses import dataclass
from functools import cached_property

from ...i18n import say
from ...simulation.errors import ServiceError
from ..cases import SEVEN
from ..exercise import exercise
from ..parts import Case, CaseResult, Finding, found
from ..rules import ALL_DONE, outcome
from ..script import Scripted
from ..shop_cases import CUSTOMERS, so_many_customers
from ..values import short_repr


class BufferedFile(io.StringIO):
    on_disk = ""

    def flush(self) -> None:
        self.on_disk = self.getvalue()


@dataclass(frozen=True, repr=False)
class Campaign(Scripted):
    count: int
    failing: int | None = None

    handle = "job"

    @property
    def size(self) -> int:
        return self.count

    @property
    def customers(self) -> list[int]:
        return list(range(self.count))

    @cached_property
    def file(self) -> BufferedFile:
        return BufferedFile()

    @cached_property
    def looks(self) -> list[Finding | None]:
        """What was wrong with the file when each call began."""
        return []

    async def email(self, customer: int) -> None:
        self.looks.append(self.untruth())
        with self.recorder.call(customer):
            await asyncio.sleep(SEVEN[customer % len(SEVEN)])
            if customer == self.failing:
                raise ServiceError("The email was not sent.")

    def untruth(self) -> Finding | None:
        """What would be wrong with the file if the job were killed now."""
        sent = sorted(map(str, self.recorder.succeeded))
        written = sorted(self.file.getvalue().split())
        if written == sent == sorted(self.file.on_disk.split()):
            return None
        if written == sent:
            text = say(
                "The right lines were written, but they were still in memory. If the job were "
                "killed then, the next run would send those emails again."
            )
            return found("not flushed", text, in_picture=False)
        text = say(
            "At one moment the file had the lines `{written}`, while the emails that had been "
            "sent were `{sent}`.",
            written=short_repr(self.file.getvalue().splitlines()),
            sent=short_repr(sent),
        )
        return found("wrong file", text, in_picture=False)


async def _email_and_note(job: Campaign) -> None:
    for customer in job.customers:
        await job.email(customer)
        print(customer, file=job.file, flush=True)


def _always_true(trial: CaseResult) -> Finding | None:
    job: Campaign = trial.given
    return next(filter(None, job.looks), job.untruth())


email_and_note = exercise(
    _email_and_note,
    [
        *(Case((so_many_customers(count),), Campaign(count), twists=count < 2) for count in (3, 1)),
        Case((so_many_customers(3), say("the last email fails")), Campaign(3, 2), twists=1),
    ],
    rules=(*ALL_DONE, _always_true, outcome.swallowed),
    row_names=CUSTOMERS,
)
