"""What the errors of HTTP clients say: their status, and when to come back."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from .arguments import whole


def http_status(*statuses: int) -> Callable[[BaseException], bool]:
    """For `on`: whether an error of httpx, aiohttp or requests has one of these statuses."""
    if not statuses:
        raise TypeError("http_status needs at least one status, as in http_status(429, 503)")
    for status in statuses:
        whole("status", status, least=100, most=599)

    def test(error: BaseException) -> bool:
        names = ("status_code", "status")
        return any(getattr(reply, n, None) in statuses for reply in _replies(error) for n in names)

    test.__name__ = f"http_status({', '.join(map(str, statuses))})"
    return test


def _replies(error: BaseException) -> tuple[Any, Any]:
    return error, getattr(error, "response", None)  # aiohttp; httpx and requests


def retry_after(error: BaseException) -> float:
    """The seconds for which the service asked to be left alone, or 0."""
    value = getattr(error, "retry_after", None)
    for reply in _replies(error):
        headers: Any = getattr(reply, "headers", None)
        if value is None and hasattr(headers, "items"):
            value = {str(k).lower(): text for k, text in headers.items()}.get("retry-after")
    if value is None:
        return 0
    if isinstance(value, timedelta):
        return value.total_seconds()
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value)
    with suppress(ValueError):
        return float(text)
    with suppress(ValueError, OverflowError):
        date = value if isinstance(value, datetime) else parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    return 0
