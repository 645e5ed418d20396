"""Real servers on loopback, for notebook 11. Needs the extra `real`."""

from .accounts import AccountsServer, accounts_server
from .s3 import s3_server

__all__ = ["AccountsServer", "accounts_server", "s3_server"]
