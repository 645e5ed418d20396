"""A widget that steps through the user's own code, forward and back."""

from collections.abc import Coroutine
from typing import Any

import anywidget
import traitlets

from ..simulation.steps import Step, Steps, record_steps
from ..words import paragraph
from . import javascript
from .templates import STEPS, template


class Stepper(anywidget.AnyWidget):
    _esm = javascript.module("steps.js")
    _css = javascript.source("steps.css")
    recording = traitlets.Dict().tag(sync=True)  # every step, so stepping needs no kernel

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        words = {name: template(text) for name, text in STEPS.items()}
        told = [_in_words(step) for step in steps.steps]
        super().__init__(recording={**vars(steps), "steps": told, "words": words})

    def __repr__(self) -> str:
        return repr(self.steps)


def _in_words(step: Step) -> dict[str, Any]:
    tasks = [{**vars(task), "note": str(task.note or "")} for task in step.tasks]
    return {**vars(step), "what": paragraph(step.what), "why": paragraph(step.why), "tasks": tasks}


def step_through(coroutine: Coroutine[Any, Any, object]) -> Stepper:
    """Run `coroutine` on the virtual clock, and show what each task does, one step at a time.

    Write `step_through(main())`, with no `await`. An error in the code is shown as a step.
    """
    return Stepper(record_steps(coroutine))
