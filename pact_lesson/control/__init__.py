"""Running many async tasks against a service that limits you. Standard library only.

The names are in reading order. A task is a function of no arguments that returns an awaitable.
"""

# isort: off
from .batches import series, split_into_batches, batched, throttled, pact
from .pool import pool
from .rate import Rate, Rates
from .retry import Retry
from .replies import http_status, retry_after
from .limits import with_limits
from .learned import LearnedRate
from .stream import stream, Outcome
from .resumable import resumable, saved
from .report import Report
from .errors import Unfinished, results_so_far
from .lines import lines, throttle_bytes
from .search import find_limit, Limit

__all__ = [
    "LearnedRate", "Limit", "Outcome", "Rate", "Rates", "Report", "Retry", "Unfinished", "batched",
    "find_limit", "http_status", "lines", "pact", "pool", "results_so_far", "resumable",
    "retry_after", "saved", "series", "split_into_batches", "stream", "throttle_bytes",
    "throttled", "with_limits",
]  # fmt: skip
