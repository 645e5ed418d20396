"""The headers that services send, and errors that are awkward to look at."""

import os
import time
from datetime import datetime, timedelta
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from helpers import Boom, flaky, virtual

from pact_lesson import (
    QuotaExceeded,
    Retry,
    ServiceError,
    http_status,
    is_refusal,
    pool,
    record,
    retry_after,
)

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


def reply(status, text="", **headers):
    error = Boom()
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    error.response = SimpleNamespace(status_code=status, text=text, headers={**DATE, **headers})
    return error


QUOTA_LEFT = {"x_ratelimit_remaining": "4000", "x_ratelimit_reset": THEN + 3000}
FEW_TOKENS = {
    "x_ratelimit_remaining_requests": "499",
    "x_ratelimit_reset_requests": "2m",
    "x_ratelimit_remaining_tokens": "37",
    "x_ratelimit_reset_tokens": "41s",
}
SECONDARY = '{"message": "You have exceeded a secondary rate limit."}'


@pytest.mark.parametrize(
    ("error", "refused", "seconds"),
    [
        (reply(429), True, 0),
        (reply(429, **QUOTA_LEFT), True, 0),
        (reply(429, **FEW_TOKENS), True, 41),
        (reply(200, **FEW_TOKENS), False, 0),
        (reply(429, "Please try again in 1m2.5s. Visit", **FEW_TOKENS), True, 62.5),
        (reply(429, "Please try again in 120ms.", retry_after=1), True, 1),
        (reply(429, '{"retryDelay": "37.5s"}'), True, 37.5),
        (reply(429, '{"code": "insufficient_quota"}'), False, 0),
        (reply(429, '{"code": "project_spend_limit_exceeded"}'), False, 0),
        (reply(429, "Request too large for gpt-4o in organization"), False, 0),
        (reply(403, SECONDARY, **QUOTA_LEFT), True, 60),
        (reply(429, SECONDARY, **QUOTA_LEFT), True, 60),
        (reply(403, SECONDARY, retry_after=5), True, 5),
        (reply(403, x_ratelimit_remaining=0, x_ratelimit_reset=THEN + 9), True, 9),
        (reply(403, '{"reason": "userRateLimitExceeded"}'), True, 0),
        (reply(403, '{"message": "Resource not accessible"}', **QUOTA_LEFT), False, 0),
        (reply(200, SECONDARY + '{"retryDelay": "37s"}'), False, 0),
        (reply(503, retry_after=5), False, 5),
        (QuotaExceeded(retry_after=2), True, 2),
        (ServiceError(), False, 0),
        (TimeoutError(), False, 0),
    ],
)
def test_what_is_a_refusal_and_how_long_it_asks_for(error, refused, seconds):
    wrapper = KeyError()
    wrapper.__cause__ = error
    for each in (error, wrapper, ExceptionGroup("", [wrapper]), getattr(error, "response", error)):
        assert (is_refusal(each), retry_after(each)) == (refused, seconds)


def test_an_error_that_only_came_beside_a_refusal_is_none():
    later, cycle = TimeoutError(), KeyError()
    later.__context__, cycle.__cause__ = reply(429), cycle
    together = ExceptionGroup("", [reply(429), TimeoutError()])
    for test in (is_refusal, http_status(429)):
        assert [test(error) for error in (later, together, cycle)] == [False] * 3


@pytest.mark.parametrize("on", [is_refusal, http_status(429), Boom])
@virtual
async def test_a_429_for_lack_of_credit_is_never_retried(on):
    starts, error = [], reply(429, '{"type": "insufficient_quota"}')
    retry = Retry(on, attempts=10)
    assert await pool([flaky(starts, error)], 1, retry=retry, fail_fast=False) == [error]
    assert starts == [0]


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
