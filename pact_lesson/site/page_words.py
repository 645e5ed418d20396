"""What the site says. The build puts WORDS, in the course's language, beside the page's script."""

from ..i18n import say

CAPPED = say("(This cell has printed too much, so the rest is not shown.)")
FULL = say("The memory is full. Correct the cell, and then choose Kernel > Restart Kernel.")
NO_SOCKETS = say(
    "This part starts real servers, which a browser cannot do, so read it here and run it on a "
    "computer where the workshop is installed."
)
NO_THREADS = say(
    "A browser gives Python only one thread, so here `to_thread` calls the function directly, and "
    "blocks the event loop."
)
NAME = "{name}"  # the page fills it in
# JupyterLab cuts a notification off after 140 letters.
WORDS = {
    "notice": say("Saved only in this browser. File > Download keeps a copy."),
    "stop": say(
        "Only a restart can stop a cell here. Correct the cell first. Then choose Run > Run All "
        "Above Selected Cell."
    ),
    "dead": say("Python has started afresh, so the pictures of {name} are gone.", name=NAME),
    "revive": say("Bring them back"),
    "newer": say("The course has a newer {name}. This is your own copy, unchanged.", name=NAME),
    "open_newer": say("Open the newer one beside it"),
    "not_started": say(
        "Python has not started. A download has failed, or is slow. If this stays, reload."
    ),
    "not_loaded": say("{name} has not arrived. When the server is back, reload.", name=NAME),
    "reload": say("Reload"),
}
