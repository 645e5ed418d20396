"""Firebase's own SDK, connected to the local accounts server."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from ..simulation.scenarios.delete_users import DeleteUsers
from .accounts import AccountsServer, accounts_server


@contextmanager
def firebase(api: DeleteUsers) -> Iterator[tuple[Any, AccountsServer]]:
    """Gives the SDK's client, and its server. It reads none of the user's credentials."""
    import firebase_admin
    from firebase_admin import auth
    from google.auth.credentials import AnonymousCredentials

    with (
        accounts_server(api) as server,
        # A company's proxy must not get our local calls.
        patch.dict(os.environ, FIREBASE_AUTH_EMULATOR_HOST=server.host, no_proxy="127.0.0.1"),
    ):
        options = {"projectId": "demo-workshop"}
        app = firebase_admin.initialize_app(AnonymousCredentials(), options, uuid.uuid4().hex)
        try:
            yield auth.Client(app), server
        finally:
            firebase_admin.delete_app(app)
