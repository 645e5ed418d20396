"""What the exercises on the practice API share."""

from collections.abc import Sequence

import httpx2

from ..i18n import Message, say, say_counted
from ..practice import PracticeAPI
from .values import numbered, short_list

HOPELESS = ("ServiceError: 401", "ServiceError: 422", "ServiceError: 451")
OUTAGE = say("the service is down for a few seconds", id="case-outage")
SLOW = say("some replies take 8 s", id="case-slow-replies")
STATUS = say("the first reply has the status {status}", id="case-status")
WRONG_KEY = say("the key is wrong", id="case-wrong-key")
BAD = say("an address is not valid", id="case-bad-address")


def so_many_customers(count: int) -> Message:
    return say_counted("{count} customer", "{count} customers", id="case-customers", count=count)


def page_names(rows: Sequence[int]) -> Message:
    numbers = short_list([row + 1 for row in rows])
    return say_counted("page {rows}", "pages {rows}", count=len(rows), rows=numbers)


CUSTOMERS = numbered(say_counted("customer {rows}", "customers {rows}"))


def signed_in(api: PracticeAPI) -> httpx2.AsyncClient:
    client = api.handed_over()
    client.headers["Authorization"] = f"Bearer {PracticeAPI.key}"
    return client
