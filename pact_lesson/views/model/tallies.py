"""The counts above a picture, each as it stood at any moment."""

import numpy as np

from ...simulation.errors import from_service
from ...simulation.runs.run import TOLERANCE, Run
from .calls import Calls
from .parts import Series, Words


def tallies(run: Run, calls: Calls) -> list[Words]:
    def ended(text: str, status: str, which: np.ndarray, time: np.ndarray = calls.end) -> Words:
        return Words(text, Series.counting(time[which]), style=status)

    cancelled = calls.having("cancelled")
    too_late = cancelled[~np.isnan(calls.done[cancelled])]
    in_time = ", with no effect" if len(too_late) else ""
    known = np.fmax(calls.end, np.fmax(calls.arrived, calls.done))
    flying = known > calls.end
    unheard = calls.done < calls.end
    on_its_way = Series.counting(calls.done[unheard], calls.end[unheard])
    outlived = calls.end > run.duration + TOLERANCE
    never = [Words.after(run.end, f"{run.never_started:,} never started")]
    raised = [Words.after(run.duration, f"raised {type(run.error).__name__}")]
    return [
        ended("{n} refused", "refused", calls.having("refused")),
        ended("{n} failed", "failed", calls.having("failed")),
        ended("{n} cancelled" + in_time, "cancelled", np.setdiff1d(cancelled, too_late), known),
        ended(f"{{n}} cancelled, and {run.verb} anyway", "cancelled", too_late, known),
        Words(
            "{n} cancelled, but still on the way",
            Series.counting(calls.end[flying], known[flying]),
            style="cancelled",
        ),
        Words("{n} retried", Series.counting(calls.start[calls.attempt > 1])),
        Words("{n} ran on afterwards", Series.counting(calls.end[outlived])),
        Words(f"{{n}} {run.verb}, awaiting the reply", on_its_way, style="open"),
        *(never if run.never_started else []),
        *(raised if run.error is not None and not from_service(run.error) else []),
    ]
