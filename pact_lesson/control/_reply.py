"""The status, headers and body of a reply, wherever an HTTP client or an SDK keeps them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

# Where clients keep a reply's status, and its headers. The first that is there counts.
STATUSES = (
    "status_code",  # openai, anthropic, azure-core; a response of httpx or requests
    "status",  # aiohttp, urllib, PyGithub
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
# Where they keep its body, or a part of it. All of these are searched.
BODIES = (
    "text",  # a response of httpx or requests
    "response.text",
    "http_response.text",  # firebase_admin
    "body",  # openai, anthropic
    "details",  # google-genai, google-api-core
    "data",  # PyGithub
    "message",  # aiohttp, if it is given one
)
# Clients join a repeated header with commas, and a date has a comma of its own.
BETWEEN_VALUES = re.compile(r"(?<!Mon|Tue|Wed|Thu|Fri|Sat|Sun|day),")


def status_of(reply: object) -> int | None:
    return next((int(each) for each in found_at(reply, *STATUSES) if isinstance(each, int)), None)


def body_of(reply: object) -> str:
    """As text to search. Clients keep it as text, as JSON or as objects of their own."""
    parts = []
    for part in found_at(reply, *BODIES):
        with suppress(Exception):  # a reply that can't be read must not hide the task's error
            parts.append("" if callable(part) else as_text(part))
    return "\n".join(parts)


def headers_of(reply: object) -> dict[str, list[str]]:
    headers: dict[str, list[str]] = defaultdict(list)
    for found in found_at(reply, *HEADERS):
        for name, value in found.items() if hasattr(found, "items") else ():
            headers[as_text(name).lower()] += map(str.strip, BETWEEN_VALUES.split(as_text(value)))
        if headers:
            break
    return headers


def as_text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def found_at(reply: object, *paths: str) -> Iterator[Any]:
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
