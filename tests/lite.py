"""Serves a built site and drives it in Chromium, for the site's tests and its benchmark."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from lab import TIMEOUT, Lab

# A name that isn't localhost makes the page insecure, as it is in a room: no service worker.
ROOM = "room.test"
# No other name or address can be reached, even by a worker.
ONLY_OURS = f"--host-resolver-rules=MAP {ROOM} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Quiet(SimpleHTTPRequestHandler):
    broken = None  # a part of the name of a file whose download fails

    def do_GET(self):
        return (
            self.send_error(503) if self.broken and self.broken in self.path else super().do_GET()
        )

    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Yield the folder's address, which has its name as a sub-path."""
    handler = partial(Quiet, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()


class Lite(Lab):
    """One attendee, in a browser that has never seen the site."""

    def __init__(self, browser, url):
        self.url, self.requests = url, []
        context = browser.new_context(viewport={"width": 1400, "height": 1000})
        context.on("request", lambda request: self.requests.append(request.url))
        self.page = context.new_page()
        self.page.set_default_timeout(TIMEOUT)
        self.page.on("dialog", lambda dialog: dialog.accept())  # "leave without saving?"

    def open(self, name=None):
        self.visit(f"{self.url}lab/index.html?path={name}" if name else f"{self.url}lab/")
