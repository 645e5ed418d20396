"""The words of the JavaScript, as translated templates whose blanks `js/words.js` fills in."""

from dataclasses import replace
from functools import lru_cache
from gettext import NullTranslations
from typing import Any

from ..simulation.runs.wording import PAIR
from ..words import Text, filled, language, say
from .model.charts import NAMED_TASK, TASK

LIVE = {
    "pair": PAIR,
    "task": TASK,
    "named_task": NAMED_TASK,
    "status": say("js-status", "{task}: {status}"),
    "attempt": say("js-attempt", "attempt {attempt}, worker {worker}"),
    "waited": say("js-waited", "attempt {attempt}, worker {worker}, after waiting {time}"),
    "sent": say("js-sent", "sent at {time}"),
    "arrived": say("js-arrived", "arrived at {time}"),
    "cancelled": say("js-cancelled", "cancelled at {time}"),
    "reply": say("js-reply", "reply at {time}"),
    "score": say("js-score", "At {time}: {score}"),
    "caption": say("js-caption", "{label}: {caption}"),
    "veil": say("js-veil", "What will happen? Press Play."),
    "veiled": say("js-veiled", "The ending is hidden until it is played."),
    "play": say("js-play", "▶ Play"),
    "pause": say("js-pause", "❚❚ Pause"),
    "play_name": say("js-play-name", "Play or pause"),
    "stop": say("js-stop", "■ Whole run"),
    "stop_name": say("js-stop-name", "Stop, and show the whole run"),
    "replay": say("js-replay", "Replay"),
    "by_task": say("js-by-task", "Rows: tasks"),
    "by_worker": say("js-by-worker", "Rows: workers"),
    "rows_name": say("js-rows-name", "Switch the rows between tasks and workers"),
    "zoom_in": say("js-zoom-in", "Zoom in"),
    "zoom_out": say("js-zoom-out", "Zoom out"),
    "fit": say("js-fit", "Fit"),
    "fit_name": say("js-fit-name", "Zoom all the way out"),
    "full_screen": say("js-full-screen", "Full screen"),
    "controls": say("js-controls", "Controls"),
    "keys": say("js-keys", "Keys"),
    "help": say(
        "js-help",
        "Space plays. Left and Right move the cursor, and with Shift they pan. Home and End go to "
        "the start and the end. Up and Down go through the calls, and N to the next run. Plus, "
        "minus and 0 zoom, as does Ctrl with the wheel. Drag to pan. W switches the rows.",
    ),
}
STEPS = {
    "title": say("js-steps-title", "Your code, one step at a time"),
    "running": say("js-running", "running"),
    "ready": say("js-ready", "ready"),
    "waiting": say("js-waiting", "waiting"),
    "done": say("js-done", "done"),
    "no_tasks": say("js-no-tasks", "none"),
    "no_source": say("js-no-source", "There is no source to show for this code."),
    "here": say("js-here", "← here"),
    "printed": say("js-printed", "printed"),
    "no_output": say("js-no-output", "nothing"),
    "back": say("js-back", "← Back"),
    "back_name": say("js-back-name", "Previous step"),
    "next": say("js-next", "Next →"),
    "next_name": say("js-next-name", "Next step"),
    "step": say("js-step", "Step"),
    "position": say("js-position", "Step {step} of {steps}"),
    "clock": say("js-clock", "clock"),
    "key_task": say("js-key-task", "an asyncio task is at this line"),
    "key_caller": say("js-key-caller", "it is inside the call on this line"),
    "key_ran": say("js-key-ran", "this line has just run"),
    "keys": say("js-step-keys", "The ← and → keys also step."),
}


class _Blank(int):
    """A value that prints as its own placeholder. As a count, it still picks a plural form."""

    name = "count"

    def __format__(self, layout: str) -> str:
        return f"{{{self.name}:{layout}}}" if layout else f"{{{self.name}}}"


class _WithBlanks(dict[str, Any]):
    def __missing__(self, name: str) -> _Blank:
        blank = _Blank()
        blank.name = name
        return blank


def template(text: Text) -> str:
    """The words, with a placeholder left for each value that `text` lacks."""
    return str(replace(text, values=_WithBlanks(text.values)))


def for_any_count(text: Text) -> str | dict[str, object]:
    """A template whose `count` the browser gives, with all of its plural forms."""
    if not text.plural:
        return template(text)
    examples, picks = _plurals(language(), text.id, text.template, text.plural)
    return {"forms": [template(filled(text, count=_Blank(n))) for n in examples], "picks": picks}


@lru_cache(maxsize=256)
def _plurals(catalogue: NullTranslations, id: str, one: str, many: str) -> tuple[list[int], str]:
    """An example count for each plural form, and a digit for each count to 199 naming its form.

    From 100 on, gettext's plural rules depend only on a count's last two digits.
    """
    found = [catalogue.npgettext(id, one, many, count) for count in range(200)]
    forms = list(dict.fromkeys(found))
    return [found.index(form) for form in forms], "".join(str(forms.index(f)) for f in found)
