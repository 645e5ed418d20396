"""moto's stand-in for S3, on loopback."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def s3_server() -> Iterator[str]:
    """Serve S3 on a free port while the block lasts. Gives the endpoint's URL."""
    from moto.server import ThreadedMotoServer  # slow, and the accounts server has no use for it

    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # it logs each request
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)  # the default is every address
    server.start()
    try:
        yield "http://{}:{}".format(*server.get_host_and_port())
    finally:
        server.stop()
