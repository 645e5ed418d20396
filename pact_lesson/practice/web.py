"""Tornado in front of the model. A browser's Python has no sockets, and never imports this."""

from collections.abc import Iterator
from contextlib import contextmanager

from tornado.web import RequestHandler

from .listening import LOOPBACK, listening
from .shop import Request
from .transport import Answer


class ApiHandler(RequestHandler):
    """Passes any request on. The route's one group is the path that the model sees."""

    def initialize(self, answer: Answer) -> None:
        self._answer = answer

    async def get(self, path: str) -> None:
        query = {name: self.get_query_argument(name) for name in self.request.query_arguments}
        sent = self.request
        reply = await self._answer(Request(sent.method or "", path, query, sent.headers, sent.body))
        self.set_status(reply.status)
        for name, value in reply.headers.items():
            self.set_header(name, value)
        self.write(reply.body)

    post = put = patch = delete = get


class FixedTextHandler(RequestHandler):
    def initialize(self, text: str, content_type: str = "text/html; charset=utf-8") -> None:
        self._text, self._type = text, content_type

    def get(self) -> None:
        self.set_header("Content-Type", self._type)
        self.write(self._text)


@contextmanager
def serving(answer: Answer, port: int = 0, documentation: str | None = None) -> Iterator[str]:
    """Serve the API on loopback while the block lasts. Gives its address."""
    page = [("/", FixedTextHandler, {"text": documentation})] if documentation else []
    with listening([*page, ("(/.*)", ApiHandler, {"answer": answer})], port) as bound:
        yield f"http://{LOOPBACK}:{bound}"
