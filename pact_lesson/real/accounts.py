"""Starting and stopping the accounts server, in a process of its own so that it can be killed."""

import json
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPConnection

from ..simulation.scenarios.delete_users import DeleteUsers


@dataclass(frozen=True)
class AccountsServer:
    host: str  # "127.0.0.1:port"
    process: subprocess.Popen[bytes]

    @property
    def url(self) -> str:
        return f"http://{self.host}"

    def remaining(self) -> list[int]:
        """Ask the server which users still exist."""
        with closing(HTTPConnection(self.host, timeout=10)) as connection:
            connection.request("GET", "/users")
            return list(json.load(connection.getresponse()))

    def kill(self) -> None:
        """End the server without warning, as a crash would."""
        self.process.kill()
        self.process.wait()


@contextmanager
def accounts_server(api: DeleteUsers) -> Iterator[AccountsServer]:
    """Serve a fresh copy of `api` over HTTP, on a free loopback port, while the block lasts."""
    if not isinstance(api, DeleteUsers):
        raise TypeError(f"accounts_server serves a DeleteUsers(...), not {api!r}")
    settings = pickle.dumps(replace(api))
    command = [sys.executable, "-m", "pact_lesson.real.routes"]
    # In a session of its own, or interrupting the notebook's kernel would reach the server too.
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as process:
        assert process.stdin and process.stdout
        try:
            process.stdin.write(settings)
            process.stdin.flush()
            port = process.stdout.readline().decode().strip()
            if not port:
                raise RuntimeError("The accounts server didn't start: see its standard error")
            yield AccountsServer(f"127.0.0.1:{port}", process)
        finally:
            process.kill()
