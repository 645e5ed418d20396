"""The headers that services send, and errors that are awkward to look at."""

import os
import time
from datetime import datetime, timedelta
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from helpers import virtual

from pact_lesson import Retry, http_status, pool, record, retry_after

THEN = 1_700_000_000  # the service's time, which is years from ours
DATE = {"Date": formatdate(THEN, usegmt=True)}
LATER = formatdate(THEN + 37, usegmt=True)
EMPTY = {"X-RateLimit-Remaining": "0"}


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, 0),
        ({"Retry-After": "5"}, 5),
        ({"Retry-After": "5, 5"}, 5),
        ({"Retry-After": "2", "retry-after": "5"}, 5),
        ({b"retry-after": b"5"}, 5),
        ({"Retry-After": LATER}, 37),
        ({"Retry-After": f"{LATER}, {LATER}"}, 37),
        ({"Retry-After": "Tuesday, 14-Nov-23 22:13:57 GMT"}, 37),
        ({"Retry-After": formatdate(THEN - 9, usegmt=True)}, 0),
        ({"retry-after-ms": "7000", "retry-after": "8"}, 7),
        ({"retry-after-ms": "soon", "retry-after": "8"}, 8),
        ({"x-ms-retry-after-ms": "250"}, 0.25),
        ({"x-amz-retry-after": "1500"}, 1.5),
        ({**EMPTY, "x-ratelimit-reset": str(THEN + 600)}, 600),
        ({**EMPTY, "x-ratelimit-reset": str(THEN + 600), "retry-after": "60"}, 60),
        ({**EMPTY, "x-ratelimit-reset": str(1000 * (THEN + 600))}, 600),
        ({**EMPTY, "x-ratelimit-reset": "30"}, 30),
        ({**EMPTY, "x-ratelimit-reset": "never"}, 0),
        ({"x-ratelimit-remaining": "1", "x-ratelimit-reset": str(THEN + 600)}, 0),
        ({**EMPTY, "X-RateLimit-Reset": str(THEN + 3), "X-RateLimit-Reset-After": "2.25"}, 2.25),
        ({"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "6m0s"}, 360),
        ({"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "1h2m3.5s"}, 3723.5),
        ({"x-ratelimit-remaining-tokens": "-1", "x-ratelimit-reset-tokens": "9"}, 0),
        (
            {
                "x-ratelimit-remaining-requests": "0",
                "x-ratelimit-reset-requests": "120ms",
                "x-ratelimit-remaining-tokens": "149984",
                "x-ratelimit-reset-tokens": "6m0s",
            },
            0.12,
        ),
        (
            {
                "anthropic-ratelimit-requests-remaining": "0",
                "anthropic-ratelimit-requests-reset": "2023-11-14T22:13:21Z",
                "anthropic-ratelimit-input-tokens-remaining": "0",
                "anthropic-ratelimit-input-tokens-reset": "2023-11-14T22:13:57Z",
            },
            37,
        ),
        ({"RateLimit": "name;r=0;t=30"}, 30),
        ({"RateLimit": '"hour";r=9;t=900, "minute"; t=30; r=0'}, 30),
        ({"RateLimit-Remaining": "0", "RateLimit-Reset": "30"}, 30),
    ],
)
def test_what_services_send(headers, seconds):
    assert retry_after(SimpleNamespace(headers={**DATE, **headers})) == pytest.approx(seconds)


def test_without_a_date_a_moment_counts_from_our_clock():
    reply = SimpleNamespace(headers={**EMPTY, "x-ratelimit-reset": str(time.time() + 600)})
    assert retry_after(reply) == pytest.approx(600, abs=30)


@pytest.mark.skipif(os.name != "posix", reason="sets the time zone")
@pytest.mark.parametrize("zone", ["CET-1", "CLT+3"])
def test_a_datetime_without_a_zone_is_local(zone):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            error = SimpleNamespace(retry_after=datetime.now() + timedelta(seconds=60))
            assert retry_after(error) == pytest.approx(60, abs=30)
    finally:
        time.tzset()


class LikeADict(Exception):
    def __getattr__(self, name):
        raise KeyError(name)


class Mute(Exception):
    def __str__(self):
        raise ValueError("no words")

    __repr__ = __str__


@pytest.mark.parametrize("kind", [LikeADict, Mute])
@pytest.mark.parametrize("fail_fast", [True, False])
@virtual
async def test_an_awkward_error_stays_the_tasks_own(kind, fail_fast):
    async def fails():
        raise kind

    limits = {"concurrency": 2, "retry": Retry(http_status(429)), "fail_fast": fail_fast}
    run = await record(pool, [fails, fails], **limits)
    assert type(run.results[0]) is kind
    assert kind.__name__ in run.summary
