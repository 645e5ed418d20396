"""Run many async tasks against a service that limits you, and see what happened.

Pictures are in `pact_lesson.views` and the exercise checker in `pact_lesson.exercises`.
"""

from .control import (
    LearnedRate,
    Limit,
    Limiter,
    Outcome,
    Outcomes,
    Paused,
    Rate,
    Rates,
    Report,
    Retry,
    Slot,
    Unfinished,
    batched,
    find_limit,
    http_status,
    is_refusal,
    last_report,
    lines,
    pact,
    pool,
    results_so_far,
    resumable,
    retry_after,
    saved,
    series,
    split_into_batches,
    stream,
    throttle_bytes,
    throttled,
    with_limits,
)
from .i18n import speak
from .simulation.clock.session import run_virtual
from .simulation.errors import Deadlock, Endless, QuotaExceeded, Refused, ServiceError, UserNotFound
from .simulation.runs.record import last_record, record
from .simulation.runs.recording import Recording
from .simulation.runs.run import Run, Span
from .simulation.scenarios.delete_users import DeleteUsers
from .simulation.scenarios.insert_rows import InsertRows
from .simulation.scenarios.process_file import ProcessFile
from .simulation.scenarios.scenario import LogNormal, Scenario
from .simulation.scenarios.send_invoices import BadAddress, SendInvoices, Unavailable
from .simulation.scenarios.summarise import Summarise
from .simulation.simulate import across_seeds, simulate

__all__ = [
    "BadAddress", "Deadlock", "DeleteUsers", "Endless", "InsertRows", "LearnedRate", "Limit",
    "Limiter", "LogNormal", "Outcome", "Outcomes", "Paused", "ProcessFile", "QuotaExceeded", "Rate",
    "Rates", "Recording", "Refused", "Report", "Retry", "Run", "Scenario", "SendInvoices",
    "ServiceError", "Slot", "Span", "Summarise", "Unavailable", "Unfinished", "UserNotFound",
    "across_seeds", "batched", "find_limit", "http_status", "is_refusal", "last_record",
    "last_report", "lines", "pact", "pool", "record", "results_so_far", "resumable", "retry_after",
    "run_virtual", "saved", "series", "simulate", "speak", "split_into_batches", "stream",
    "throttle_bytes", "throttled", "with_limits",
]  # fmt: skip
