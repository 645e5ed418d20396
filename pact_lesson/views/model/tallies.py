"""The counts above a picture, each as it stood at any moment."""

import numpy as np

from ...i18n import Message, filled, say_counted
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
from .calls import Calls
from .parts import CountLabel, Series

IN_TIME = say_counted("{count:,} cancelled, with no effect", count=0)
FLYING = say_counted("{count:,} cancelled, but still on the way", count=0)


def tallies(run: Run, calls: Calls) -> list[CountLabel]:
    def ended(
        text: Message, status: str, which: np.ndarray, time: np.ndarray = calls.end
    ) -> CountLabel:
        return CountLabel(text, Series.counting(time[which]), style=status)

    cancelled = calls.having("cancelled")
    too_late = cancelled[~np.isnan(calls.done[cancelled])]
    in_time = IN_TIME if len(too_late) else CANCELLED
    known = np.fmax(calls.end, np.fmax(calls.arrived, calls.done))
    flying = known > calls.end
    unheard = calls.done < calls.end
    on_its_way = Series.counting(calls.done[unheard], calls.end[unheard])
    outlived = calls.end > run.duration + TOLERANCE
    raised = [CountLabel.after(run.duration, filled(RAISED, error=type(run.error).__name__))]
    return [
        ended(REFUSED, "refused", calls.having("refused")),
        ended(FAILED, "failed", calls.having("failed")),
        ended(in_time, "cancelled", np.setdiff1d(cancelled, too_late), known),
        ended(run.wording.too_late, "cancelled", too_late, known),
        CountLabel(FLYING, Series.counting(calls.end[flying], known[flying]), style="cancelled"),
        CountLabel(RETRIED, Series.counting(calls.start[calls.attempt > 1])),
        CountLabel(OUTLIVED, Series.counting(calls.end[outlived])),
        CountLabel(run.wording.unanswered, on_its_way, style="open"),
        CountLabel.after(run.end, NEVER_STARTED, run.never_started),
        *(raised if run.error is not None and not from_service(run.error) else []),
    ]
