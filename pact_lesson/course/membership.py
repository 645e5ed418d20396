"""An attendee's place in a room, which is kept in their notes."""

import json
import sys
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ssl import SSLContext

    import httpx2

MEMBERSHIP = "room"  # the name of the note
TIMEOUT = 5  # seconds for a request


class Membership(NamedTuple):
    address: str
    secret: str
    hand: str  # a second secret, which can only ask for help, and so may stand in a notebook

    @classmethod
    def read(cls, note: str | None) -> "Membership | None":
        try:
            return cls(**json.loads(note or ""))
        except ValueError:
            return None

    @property
    def help_link(self) -> str:
        return f"{self.address}/room/hand#{self.hand}"

    def client(self, path: str = "", timeout: float = TIMEOUT) -> "httpx2.AsyncClient":
        import httpx2  # slow, and most notebooks never need it

        return httpx2.AsyncClient(
            base_url=self.address + path,
            headers={"Authorization": f"Bearer {self.secret}"},
            timeout=timeout,
            trust_env=False,  # a company's proxy can't reach a room on the local network
            verify=_certificates(),
        )


@cache
def _certificates() -> "SSLContext | bool":
    """Loaded once, because that is slow. A browser uses its own, and warns if it is given any."""
    import httpx2

    return True if sys.platform == "emscripten" else httpx2.create_ssl_context()
