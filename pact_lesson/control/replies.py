"""What a reply, or the error of an HTTP client, means: was it refused, and when to come back."""

import re
from collections.abc import Callable

from ._reply import body_of, found_at, headers_of, status_of
from ._waits import own_wait
from .arguments import whole
from .errors import DEEPEST_CAUSE, with_causes, wrapped_by

# The codes that botocore treats as throttling. AWS sends most of them with the status 400.
AWS_THROTTLING = {
    "BandwidthLimitExceeded", "EC2ThrottledException", "LimitExceededException",
    "PriorRequestNotComplete", "ProvisionedThroughputExceededException", "RequestLimitExceeded",
    "RequestThrottled", "RequestThrottledException", "SlowDown", "ThrottledException", "Throttling",
    "ThrottlingException", "TooManyRequestsException", "TransactionInProgressException",
}  # fmt: skip
# How GitHub and Google say that a 403 is about a limit, and not about permission.
A_LIMIT = re.compile(r"rate limit|[rR]ateLimitExceeded|RESOURCE_EXHAUSTED")
# A 429 of OpenAI or Anthropic that no wait will cure: the money has run out, or the request alone
# is larger than the quota.
PERMANENT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active"
    r"|_(spend|usage)_limit_(exceeded|reached)|Request too large for"
)


def is_refusal(reply: object) -> bool:
    """Whether the service said "not now": it did nothing, and will accept the call later.

    `reply` is a response or an error. An error of your own can have `is_refusal = True`.
    """
    return _it_or_its_cause(reply, _is_refusal)


def http_status(*statuses: int) -> Callable[[object], bool]:
    """For `on`: whether the error of an HTTP client or an SDK has one of these statuses."""
    if not statuses:
        raise TypeError("http_status needs at least one status, as in http_status(429, 503)")
    for status in statuses:
        whole("status", status, least=100, most=599)

    def has_one(reply: object) -> bool | None:
        return None if (status := status_of(reply)) is None else status in statuses

    def test(error: object) -> bool:
        return _it_or_its_cause(error, has_one)

    test.__name__ = f"http_status({', '.join(map(str, statuses))})"
    return test


def retry_after(reply: object) -> float:
    """The seconds for which a response, or an error, asks us to leave the service alone, or 0."""
    return max(map(own_wait, with_causes(reply) if isinstance(reply, BaseException) else [reply]))


def is_permanent_refusal(error: Exception) -> bool:
    return any(map(_is_permanent, with_causes(error)))


def _is_permanent(reply: object) -> bool:
    return status_of(reply) == 429 and bool(PERMANENT.search(body_of(reply)))


def _is_refusal(reply: object) -> bool | None:
    for said in found_at(reply, "is_refusal"):
        if isinstance(said, bool):
            return said
    if any(str(code) in AWS_THROTTLING for code in found_at(reply, "response.Error.Code")):
        return True
    if (status := status_of(reply)) == 403:
        headers = headers_of(reply)
        is_used_up = "0" in headers.get("x-ratelimit-remaining", ())
        return is_used_up or "retry-after" in headers or bool(A_LIMIT.search(body_of(reply)))
    return None if status is None else status == 429 and not _is_permanent(reply)


def _it_or_its_cause(
    reply: object, test: Callable[[object], bool | None], depth: int = DEEPEST_CAUSE
) -> bool:
    """`test` gives None for what is no reply at all. Then all that it wraps must pass instead."""
    if (answer := test(reply)) is not None:
        return answer
    wrapped = wrapped_by(reply) if depth and isinstance(reply, BaseException) else []
    return bool(wrapped) and all(_it_or_its_cause(each, test, depth - 1) for each in wrapped)
