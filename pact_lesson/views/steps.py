"""A widget that steps through the user's own code, forward and back."""

from collections.abc import Coroutine
from dataclasses import asdict
from typing import Any

import anywidget
import traitlets

from ..simulation.steps import Steps, record_steps
from . import javascript


class Stepper(anywidget.AnyWidget):
    _esm = javascript.module("steps.js")
    _css = javascript.source("steps.css")
    recording = traitlets.Dict().tag(sync=True)  # all of it, so that stepping needs no kernel

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        super().__init__(recording=asdict(steps))

    def __repr__(self) -> str:
        return repr(self.steps)


def step_through(coroutine: Coroutine[Any, Any, object]) -> Stepper:
    """Run `coroutine` on the virtual clock, and show what each task does, one step at a time.

    Write `step_through(main())`, with no `await`. An error in the code is shown as a step.
    """
    return Stepper(record_steps(coroutine))
