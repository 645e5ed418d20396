"""The words in the live view. `js/words.js` fills in their blanks."""

from ..i18n import say
from ..simulation.runs.wording import PAIR
from .model.charts import NAMED_TASK, TASK

LIVE = {
    "pair": PAIR,
    "task": TASK,
    "named_task": NAMED_TASK,
    "status": say("{task}: {status}"),
    "attempt": say("attempt {attempt}, worker {worker}"),
    "waited": say("attempt {attempt}, worker {worker}, after waiting {time}"),
    "sent": say("sent at {time}"),
    "arrived": say("arrived at {time}"),
    "cancelled": say("cancelled at {time}"),
    "reply": say("reply at {time}"),
    "score": say("At {time}: {score}"),
    "caption": say("{label}: {caption}"),
    "veil": say("What will happen? Press Play."),
    "veiled": say("The ending is hidden until it is played."),
    "play": say("▶ Play"),
    "pause": say("❚❚ Pause"),
    "play_name": say("Play or pause"),
    "stop": say("■ Whole run"),
    "stop_name": say("Stop, and show the whole run"),
    "replay": say("Replay"),
    "by_task": say("Rows: tasks"),
    "by_worker": say("Rows: workers"),
    "rows_name": say("Switch the rows between tasks and workers"),
    "service": say("Service"),
    "service_name": say("Show the calls on their way to the service"),
    "service_waiting": say("Waiting: {count}"),
    "service_done": say("Confirmed: {count}"),
    "service_refused": say("Refused: {count}"),
    "service_lost": say("Given up: {count}"),
    "service_open": say("Open calls: {count}"),
    "service_used": say("{count} of {places} used"),
    "service_full": say("Full: {count} of {places} used"),
    "zoom_in": say("Zoom in"),
    "zoom_out": say("Zoom out"),
    "fit": say("Fit"),
    "fit_name": say("Zoom all the way out"),
    "full_screen": say("Full screen"),
    "controls": say("Controls"),
    "keys": say("Keys"),
    "help": say(
        "Space plays. Left and Right move the cursor, and with Shift they pan. Home and End go to "
        "the start and the end. Up and Down go through the calls, and N to the next run. Plus, "
        "minus and 0 zoom, as does Ctrl with the wheel. Drag to pan. W switches the rows, and "
        "S shows the service."
    ),
}
