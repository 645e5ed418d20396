"""What a reply, or the error of an HTTP client, says: its status, and when to come back."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from .arguments import whole

# Where clients keep a reply's status, and its headers. The first that is there counts.
STATUSES = (
    "status_code",  # openai, anthropic, azure-core; a response of httpx or requests
    "status",  # aiohttp, urllib
    "response.status_code",  # httpx, requests
    "response.status",
    "response.ResponseMetadata.HTTPStatusCode",  # botocore
    "http_response.status_code",  # firebase_admin
    "http_status",  # stripe
    "code",  # google-genai, google-api-core
)
HEADERS = (
    "headers",  # aiohttp, urllib, stripe; any response
    "response.headers",
    "response.ResponseMetadata.HTTPHeaders",  # botocore
    "http_response.headers",  # firebase_admin
)
# Headers that give the wait itself, and their unit in seconds. The first that is there counts.
WAITS = {
    "retry-after-ms": 0.001,  # OpenAI, Azure
    "x-ms-retry-after-ms": 0.001,  # Azure
    "x-amz-retry-after": 0.001,  # AWS
    "retry-after": 1,
}
# Headers that say how much of a quota remains, and those that say when it is reset.
RESETS = {
    r"x-ratelimit-remaining": ("x-ratelimit-reset-after", "x-ratelimit-reset"),  # Discord; GitHub
    r"x-ratelimit-remaining-(.+)": (r"x-ratelimit-reset-\1",),  # OpenAI, Azure
    r"(anthropic-ratelimit-.+)-remaining": (r"\1-reset",),
    r"ratelimit-remaining": ("ratelimit-reset",),  # earlier IETF drafts
}
UNITS = {"h": 3600, "ms": 0.001, "m": 60, "s": 1}
AMOUNT = re.compile(rf"(\d+\.?\d*)({'|'.join(UNITS)})")  # 6m0s has two
EPOCH = 10**9  # no wait is 30 years long, so a larger reset is a moment, counted from 1970
# Clients join a repeated header with commas, and a date has a comma of its own.
BETWEEN_VALUES = re.compile(r"(?<!Mon|Tue|Wed|Thu|Fri|Sat|Sun|day),")


def http_status(*statuses: int) -> Callable[[object], bool]:
    """For `on`: whether the error of an HTTP client or an SDK has one of these statuses."""
    if not statuses:
        raise TypeError("http_status needs at least one status, as in http_status(429, 503)")
    for status in statuses:
        whole("status", status, least=100, most=599)

    def test(error: object) -> bool:
        return status_of(error) in statuses

    test.__name__ = f"http_status({', '.join(map(str, statuses))})"
    return test


def status_of(reply: object) -> int | None:
    return next((int(each) for each in _found(reply, *STATUSES) if isinstance(each, int)), None)


def retry_after(reply: object) -> float:
    """The seconds for which a response, or an error, asks us to leave the service alone, or 0."""
    with suppress(Exception):  # failing to parse a reply must not hide the task's error
        return next((max(0.0, wait) for wait in _waits(reply) if wait is not None), 0.0)
    return 0.0


def _waits(reply: object) -> Iterator[float | None]:
    """What each place that may give a wait says, from the most explicit to the least."""
    for given in _found(reply, "retry_after"):
        if isinstance(given, datetime):
            yield given.timestamp() - time.time()
        yield given.total_seconds() if isinstance(given, timedelta) else _seconds(_text(given))
    headers = _headers(reply)
    # Our own clock may be wrong, so measure dates from the reply's Date header.
    now = next(filter(None, map(_moment, headers.get("date", []))), None)
    for name, unit in WAITS.items():
        waits = (_seconds(text, now, unit) for text in headers.get(name, []))
        yield max((wait for wait in waits if wait is not None), default=None)
    yield max((_until_reset(text, now) for text in _resets_of_empty_quotas(headers)), default=None)


def _resets_of_empty_quotas(headers: Mapping[str, list[str]]) -> Iterator[str]:
    for name, values in headers.items():
        for pattern, resets in RESETS.items():
            if (match := re.fullmatch(pattern, name)) and 0 in map(_seconds, values):
                yield from next(filter(None, (headers.get(match.expand(r)) for r in resets)), [])
    for quota in headers.get("ratelimit", []):  # the IETF draft's `name;r=0;t=30`
        numbers = dict(re.findall(r";\s*([rt])=(\d+)", quota))
        if numbers.get("r") == "0":
            yield numbers.get("t", "0")


def _until_reset(text: str, now: float | None) -> float:
    """Under the same names, services send a wait, or seconds or milliseconds since 1970."""
    number = _seconds(text, now) or 0
    if number < EPOCH:
        return number
    return (number if number < 1000 * EPOCH else number / 1000) - (now or time.time())


def _seconds(text: str, now: float | None = None, unit: float = 1) -> float | None:
    """Parse as seconds: a number of `unit`s, a duration such as 6m0s, or a date minus `now`."""
    with suppress(ValueError):
        return float(text) * unit
    if text and not AMOUNT.sub("", text):
        return sum(float(number) * UNITS[name] for number, name in AMOUNT.findall(text))
    moment = _moment(text)
    return None if moment is None else moment - (now or time.time())


def _moment(text: str) -> float | None:
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            date = parse(text)
            return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return None


def _headers(reply: object) -> dict[str, list[str]]:
    headers: dict[str, list[str]] = defaultdict(list)
    for found in _found(reply, *HEADERS):
        for name, value in found.items() if hasattr(found, "items") else ():
            headers[_text(name).lower()] += map(str.strip, BETWEEN_VALUES.split(_text(value)))
        if headers:
            break
    return headers


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _found(reply: object, *paths: str) -> Iterator[Any]:
    """What is at each of these paths of attributes and keys, where there is something."""
    for path in paths:
        value: Any = reply
        try:
            for name in path.split("."):
                value = value[name] if isinstance(value, dict) else getattr(value, name)
        except Exception:  # not only AttributeError: a `__getattr__` may raise anything
            continue
        if value is not None:
            yield value
