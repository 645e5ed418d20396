"""The counts above a picture, each as it stood at any moment."""

import numpy as np

from ...simulation.errors import from_service
from ...simulation.runs.run import (
    CANCELLED,
    FAILED,
    NEVER_STARTED,
    OUTLIVED,
    RAISED,
    REFUSED,
    RETRIED,
    TOLERANCE,
    Run,
)
from ...words import Text, filled, say_counted
from .calls import Calls
from .parts import Series, Words

IN_TIME = say_counted(
    "view-in-time",
    "{count:,} cancelled, with no effect",
    "{count:,} cancelled, with no effect",
    count=0,
)
FLYING = say_counted(
    "view-flying",
    "{count:,} cancelled, but still on the way",
    "{count:,} cancelled, but still on the way",
    count=0,
)


def tallies(run: Run, calls: Calls) -> list[Words]:
    def ended(text: Text, status: str, which: np.ndarray, time: np.ndarray = calls.end) -> Words:
        return Words(text, Series.counting(time[which]), style=status)

    cancelled = calls.having("cancelled")
    too_late = cancelled[~np.isnan(calls.done[cancelled])]
    in_time = IN_TIME if len(too_late) else CANCELLED
    known = np.fmax(calls.end, np.fmax(calls.arrived, calls.done))
    flying = known > calls.end
    unheard = calls.done < calls.end
    on_its_way = Series.counting(calls.done[unheard], calls.end[unheard])
    outlived = calls.end > run.duration + TOLERANCE
    raised = [Words.after(run.duration, filled(RAISED, error=type(run.error).__name__))]
    return [
        ended(REFUSED, "refused", calls.having("refused")),
        ended(FAILED, "failed", calls.having("failed")),
        ended(in_time, "cancelled", np.setdiff1d(cancelled, too_late), known),
        ended(run.wording.too_late, "cancelled", too_late, known),
        Words(FLYING, Series.counting(calls.end[flying], known[flying]), style="cancelled"),
        Words(RETRIED, Series.counting(calls.start[calls.attempt > 1])),
        Words(OUTLIVED, Series.counting(calls.end[outlived])),
        Words(run.wording.unanswered, on_its_way, style="open"),
        Words.after(run.end, NEVER_STARTED, run.never_started),
        *(raised if run.error is not None and not from_service(run.error) else []),
    ]
