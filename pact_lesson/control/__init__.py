"""Running many async tasks against a service that limits you. Standard library only.

The names are in reading order. A task is a function of no arguments that returns an awaitable.
"""

# isort: off
from .batches import series, split_into_batches, batched, throttled, pact
from .pool import pool
from .rate import Rate, Rates, Slot
from .retry import Retry
from .replies import is_refusal, http_status, retry_after
from .limits import with_limits, Limiter
from .learned import LearnedRate
from .stream import stream, Outcome, Outcomes
from .resumable import resumable, last_report
from ._ledger import saved
from .report import Report
from .errors import Paused, Unfinished, results_so_far
from .lines import lines, throttle_bytes
from .search import find_limit, Limit

__all__ = [
    "LearnedRate", "Limit", "Limiter", "Outcome", "Outcomes", "Paused", "Rate", "Rates", "Report",
    "Retry", "Slot", "Unfinished", "batched", "find_limit", "http_status", "is_refusal",
    "last_report", "lines", "pact", "pool", "results_so_far", "resumable", "retry_after", "saved",
    "series", "split_into_batches", "stream", "throttle_bytes", "throttled", "with_limits",
]  # fmt: skip
