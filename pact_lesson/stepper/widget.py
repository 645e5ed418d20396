"""A widget that steps through the user's own code, forward and back."""

from collections.abc import Coroutine
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ..i18n import paragraph, say
from ..i18n.templates import template
from ..views import javascript
from . import Step, Steps, record_steps

JS = Path(__file__).with_name("js")
LABELS = {
    "title": say("Your code, one step at a time"),
    "running": say("running"),
    "ready": say("ready"),
    "waiting": say("waiting", id="state"),
    "done": say("done", id="state"),
    "no_tasks": say("none"),
    "no_source": say("There is no source to show for this code."),
    "here": say("← here"),
    "printed": say("printed"),
    "no_output": say("nothing"),
    "back": say("← Back"),
    "back_name": say("Previous step"),
    "next": say("Next →"),
    "next_name": say("Next step"),
    "step": say("Step"),
    "position": say("Step {step} of {steps}"),
    "clock": say("clock"),
    "key_task": say("an asyncio task is at this line"),
    "key_caller": say("it is inside the call on this line"),
    "key_ran": say("this line has just run"),
    "keys": say("The ← and → keys also step."),
}


class Stepper(anywidget.AnyWidget):
    _esm = javascript.module(JS / "steps.js")
    _css = javascript.source(JS / "steps.css")
    recording = traitlets.Dict().tag(sync=True)  # every step, so stepping needs no kernel
    _ipython_display_ = None  # ipywidgets 7 has one, which would hide `_repr_mimebundle_`

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        words = {name: template(text) for name, text in LABELS.items()}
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
