"""Run many async tasks against a service that limits you, and see what happened.

Pictures are in `pact_lesson.views` and the exercise checker in `pact_lesson.exercises`.
"""

from .control.lines import lines, throttle_bytes
from .control.pool import Outcome, pool, stream
from .control.rate import Rate
from .control.retry import Retry
from .control.search import Limit, find_limit
from .control.talk import batched, pact, series, split_into_batches, throttled
from .simulation.clock import run_virtual
from .simulation.delete_users import DeleteUsers
from .simulation.errors import Deadlock, Endless, QuotaExceeded, Refused, ServiceError, UserNotFound
from .simulation.insert_rows import InsertRows
from .simulation.process_file import ProcessFile
from .simulation.record import record
from .simulation.run import Run, Span
from .simulation.scenario import LogNormal
from .simulation.simulate import across_seeds, simulate

__all__ = [
    "Deadlock", "DeleteUsers", "Endless", "InsertRows", "Limit", "LogNormal", "Outcome",
    "ProcessFile", "QuotaExceeded", "Rate", "Refused", "Retry", "Run", "ServiceError", "Span",
    "UserNotFound", "across_seeds", "batched", "find_limit", "lines", "pact", "pool", "record",
    "run_virtual", "series", "simulate", "split_into_batches", "stream", "throttle_bytes",
    "throttled",
]  # fmt: skip
