"""How long a reply asks us to leave the service alone, in each form that services use."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from ._reply import as_text, body_of, found_at, headers_of, status_of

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
WAITS_IN_A_BODY = (
    re.compile(r"""retryDelay['"]: *['"]([\d.]+s)"""),  # Google's RetryInfo, as JSON
    re.compile(r"retry_delay {\s*seconds: (\d+)"),  # the same, from gRPC
    re.compile(r"Please try again in ((?:\d+(?:\.\d+)?(?:h|ms|m|s))+)\b"),  # OpenAI
)
SECONDARY_LIMIT = 60  # seconds, which GitHub's docs ask for when a reply gives no wait
UNITS = {"h": 3600, "ms": 0.001, "m": 60, "s": 1}
AMOUNT = re.compile(rf"(\d+\.?\d*)({'|'.join(UNITS)})")  # 6m0s has two
EPOCH = 10**9  # no wait is 30 years long, so a larger reset is a moment, counted from 1970


def own_wait(reply: object) -> float:
    """What this response or error asks for, or 0. The errors that it wraps aren't read."""
    with suppress(Exception):  # failing to parse a reply must not hide the task's error
        return next((max(0.0, wait) for wait in _waits(reply) if wait is not None), 0.0)
    return 0.0


def _waits(reply: object) -> Iterator[float | None]:
    """What each place that may give a wait says, from the most explicit to the least."""
    for given in found_at(reply, "retry_after"):
        if isinstance(given, datetime):
            yield given.timestamp() - time.time()
        yield given.total_seconds() if isinstance(given, timedelta) else _seconds(as_text(given))
    headers = headers_of(reply)
    # Our own clock may be wrong, so measure dates from the reply's Date header.
    now = next(filter(None, map(_moment, headers.get("date", []))), None)
    for name, unit in WAITS.items():
        waits = (_seconds(text, now, unit) for text in headers.get(name, []))
        yield max((wait for wait in waits if wait is not None), default=None)
    status = status_of(reply)
    body = body_of(reply) if status in (403, 429, 503) else ""
    for pattern in WAITS_IN_A_BODY:
        if match := pattern.search(body):
            yield _seconds(match[1])
    quotas = [(name, left, _until_reset(reset, now)) for name, left, reset in _quotas(headers)]
    yield max((wait for _, left, wait in quotas if left == 0), default=None)
    if "secondary rate limit" in body:
        yield SECONDARY_LIMIT
    if status == 429:  # a call may need more tokens than remain, but never more than one request
        yield max((wait for name, left, wait in quotas if "token" in name and left > 0), default=0)


def _quotas(headers: Mapping[str, list[str]]) -> Iterator[tuple[str, float, str]]:
    """Each quota's name, how much of it remains, and when it is reset."""
    for name, values in headers.items():
        for pattern, resets in RESETS.items():
            if match := re.fullmatch(pattern, name):
                amounts = [left for left in map(_seconds, values) if left is not None]
                given = filter(None, (headers.get(match.expand(each)) for each in resets))
                yield from ((name, left, reset) for reset in next(given, []) for left in amounts)
    for quota in headers.get("ratelimit", []):  # the IETF draft's `name;r=0;t=30`
        numbers = dict(re.findall(r";\s*([rt])=(\d+)", quota))
        if "r" in numbers:
            yield quota.partition(";")[0], int(numbers["r"]), numbers.get("t", "0")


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
