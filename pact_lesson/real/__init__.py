"""Real clients, and their servers on loopback, for two electives. Needs the extra `real`."""

from .accounts import AccountsServer, accounts_server
from .s3 import s3_client, s3_server
from .sdk import firebase
from .tables import databases

__all__ = ["AccountsServer", "accounts_server", "databases", "firebase", "s3_client", "s3_server"]
