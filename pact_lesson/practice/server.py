"""A practice server for a notebook, with a client that is connected to it."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

import httpx2

from .model import PracticeAPI

HAS_SOCKETS = sys.platform != "emscripten"
USUAL = PracticeAPI()


@asynccontextmanager
async def connect(api: PracticeAPI = USUAL) -> AsyncIterator[httpx2.AsyncClient]:
    """Serve a fresh copy of `api` on loopback while the block lasts, and give a client for it.

    In a browser there are no sockets, so there the client's calls go straight to the model.
    """
    if not isinstance(api, PracticeAPI):
        raise TypeError(f"connect serves a PracticeAPI(...), not {api!r}")
    api = replace(api)
    if not HAS_SOCKETS:
        async with api.handed_over() as client:
            yield client
        return

    from .web import serving

    with serving(api.answer) as address:
        # Without trust_env, a company's proxy is not sent our local calls.
        async with httpx2.AsyncClient(base_url=address, trust_env=False) as client:
            yield client
