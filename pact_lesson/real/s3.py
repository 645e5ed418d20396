"""moto's stand-in for S3, on loopback."""

import logging
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from unittest.mock import patch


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


@asynccontextmanager
async def s3_client() -> AsyncIterator[Any]:
    """A client of a local S3. The user's AWS settings are hidden, so it can't reach an account."""
    import aiobotocore.session

    environment = {key: value for key, value in os.environ.items() if not key.startswith("AWS_")}
    environment["AWS_CONFIG_FILE"] = environment["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
    environment |= {"AWS_EC2_METADATA_DISABLED": "true", "no_proxy": "127.0.0.1"}
    with patch.dict(os.environ, environment, clear=True), s3_server() as url:
        async with aiobotocore.session.get_session().create_client(
            "s3",
            endpoint_url=url,
            region_name="us-east-1",
            aws_access_key_id="dummy",
            aws_secret_access_key="dummy",
        ) as client:
            yield client
