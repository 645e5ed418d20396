"""The same strategy in the simulation and over HTTP against the local server."""

import asyncio
from functools import partial

import aiohttp

from pact_lesson import DeleteUsers, Rate, pact, pool, record, simulate
from pact_lesson.real import accounts_server

API = DeleteUsers()


async def over_http(strategy):
    with accounts_server(API) as server:
        async with aiohttp.ClientSession(server.url, raise_for_status=True) as session:

            async def delete(user):
                async with session.delete(f"/users/{user}") as reply:
                    await reply.read()

            tasks = [partial(delete, user) for user in range(API.users)]
            return await record(strategy, tasks, refused=lambda error: error.status == 429)


def measure():
    strategies = {
        "batches of 10": partial(pact, concurrency=10, fail_fast=False),
        "pact(10, 1)": partial(pact, concurrency=10, interval=1, fail_fast=False),
        "pool, Rate(10)": partial(pool, concurrency=10, rate=Rate(10), fail_fast=False),
    }
    print("\nSimulated and real, 100 users")
    for name, strategy in strategies.items():
        simulated, real = simulate(strategy, API), asyncio.run(over_http(strategy))
        gap = real.duration / simulated.duration - 1
        print(
            f"  {name:15} {simulated.duration:5.2f} s and {real.duration:5.2f} s ({gap:+.1%}), "
            f"refused {simulated.refused} and {real.refused}"
        )
        same_verdict = bool(simulated.refused) == bool(real.refused)
        yield f"{name}: real within 5%, same verdict", abs(gap) <= 0.05 and same_verdict
